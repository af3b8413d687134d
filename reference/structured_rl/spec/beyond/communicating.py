"""K_Φ for a communicating φ, which Section 6 of the paper leaves open. The derivation is ours.

Only the pairs Z* that an optimal policy keeps playing are learnt for free, and a learner must walk to what it
explores. K_Φ is the least cost Σ η δ* of a flow η with Σ η KL ≥ 1 for every confusing ψ. For ergodic φ this is the
paper's constant.

Φ may hold no ergodic model at all. So for a φ that is not ergodic, a learner is uniformly good if its regret is o(T^α)
on each communicating model of Φ. As φ ≪ ψ, every confusing ψ is one.

A model that is not communicating has constants on a closed communicating class. Its other states are left out: no
alternative leads to them, and their pairs may be anything that Φ allows, with rewards of any size.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from structured_rl.exact.choices import Choices, end_components
from structured_rl.exact.distributions import Vector
from structured_rl.exact.rationals import ONE, ZERO
from structured_rl.spec.confusing import Verdict, is_admissible
from structured_rl.spec.model import MDP, Pair
from structured_rl.spec.optimality import Solution, Solver, solve
from structured_rl.spec.setting import Setting
from structured_rl.spec.structure import Linear, NextState, Predicate, Structure


@dataclass(frozen=True)
class CommunicatingClass:
    """A closed communicating class of a solved model. In a communicating model it holds every state."""

    model: MDP
    states: frozenset[int]
    solution: Solution

    @cached_property
    def pairs(self) -> tuple[Pair, ...]:
        return tuple(z for z in self.model.pairs if z[0] in self.states)

    @cached_property
    def left_out(self) -> frozenset[int]:
        return frozenset(self.model.states) - self.states

    @property
    def gain(self) -> Fraction:
        """g, which is the same throughout the class."""
        return self.solution.gain[min(self.states)]

    @cached_property
    def bias(self) -> Vector:
        """h*, with 0 as its least entry and at the states that are left out."""
        h = self.solution.bias
        lowest = min(h[x] for x in self.states)
        return Vector(h[x] - lowest if x in self.states else ZERO for x in self.model.states)

    @cached_property
    def optimal_components(self) -> list[Choices]:
        """Z*, the pairs that are recurrent under some optimal policy: the end components of those with δ* = 0."""
        optimal = {x: self.solution.optimal_actions[x] for x in sorted(self.states)}
        return sorted(end_components(self.model.supports, optimal), key=min)

    @cached_property
    def places(self) -> list[frozenset[int]]:
        """Each component of Z*, within which moving is free, and each other state alone.

        With a single place the key lemma holds and all rates are flows, so Section 4 applies as it stands.
        """
        parts = [frozenset(component) for component in self.optimal_components]
        return parts + [frozenset({x}) for x in sorted(self.states.difference(*parts))]

    def setting(self, v: Vector) -> Setting:
        """Section 4's record with a potential v for h*, Z* for O, and δ_v(z) = g + v(x) − r(z) − p(·|z)·v for δ*.

        Σ η δ_v is the same for every v when η is a flow.
        """
        phi = self.model
        free = {x: actions for component in self.optimal_components for x, actions in component.items()}
        Z_star = tuple(free.get(x, ()) for x in phi.states)
        gaps = phi.table(lambda z: self.gain + v[z[0]] - phi[z].value(v) if z[0] in self.states else ZERO)
        return Setting(phi, self.gain, v, Z_star, gaps, left_out=self.left_out)

    def balances(self, pairs: Sequence[Pair]) -> Sequence[Mapping[Pair, Fraction]]:
        """For each place, the net chance that each pair leaves it.

        Rates outside Z* extend to a flow, Σ_a η(y, a) = Σ_z η(z) p(y|z), iff Σ η · balance = 0 at each place.
        """
        place_of = {x: i for i, place in enumerate(self.places) for x in place}
        balances: list[dict[Pair, Fraction]] = [{} for _ in self.places]
        for z in pairs:
            balances[place_of[z[0]]][z] = ONE
            for y, chance in self.model[z].p.items():
                entered = balances[place_of[y]]
                entered[z] = entered.get(z, ZERO) - chance
        return balances

    @cached_property
    def stays_closed(self) -> list[Linear]:
        """The conditions that no pair of the class leads to a state that is left out."""
        phi = self.model
        left_out = sorted(self.left_out)
        return [
            Linear({NextState(z, y): ONE for y in left_out}, ZERO, f"{phi.names.pair(z)} stays in the class", True)
            for z in self.pairs
            if left_out
        ]


def is_confusing(
    communicating: CommunicatingClass, psi: MDP, structure: Structure | Predicate | None, solver: Solver = solve
) -> Verdict:
    """ψ ∈ Φ, φ ≪ ψ, ψ = φ on Z*, and g*(ψ) > g. For ergodic φ these are the paper's confusing models."""
    verdict = is_admissible(communicating.setting(communicating.bias), psi, structure)
    if not verdict:
        return verdict
    for condition in communicating.stays_closed:
        if not condition.holds(psi):
            return Verdict("structure", f"the constants of a closed class require that {condition.meaning}")
    if solver(psi).gain[min(communicating.states)] > communicating.gain:
        return Verdict()
    return Verdict("policies", "no policy earns more in ψ than the optimal gain of φ")
