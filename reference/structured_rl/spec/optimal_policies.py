"""Section 3: Π*(φ), the deterministic stationary policies whose gain is maximal in every state."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import product
from math import prod
from typing import TypeAlias

from structured_rl.exact.distributions import Distribution
from structured_rl.exact.graphs import components
from structured_rl.spec.connectivity import is_ergodic
from structured_rl.spec.kernel import Kernel
from structured_rl.spec.model import MDP
from structured_rl.spec.optimality import Solution
from structured_rl.spec.policies import StationaryPolicy, evaluate

_Choices: TypeAlias = Mapping[int, tuple[int, ...]]


@dataclass(frozen=True)
class OptimalPolicies:
    """Π*(φ). For ergodic φ it is the product of the sets O(x); otherwise it can be larger."""

    mdp: MDP
    solution: Solution

    def __contains__(self, f: StationaryPolicy) -> bool:
        return evaluate(self.mdp, f).gain == self.solution.gain

    def __iter__(self) -> Iterator[tuple[int, ...]]:
        return (f for f in product(*map(self.mdp.actions, self.mdp.states)) if f in self)

    def count(self) -> int:
        """|Π*|, without listing it: f is optimal iff p·g* = g* everywhere and f(x) ∈ O(x) where x is recurrent.

        Polynomial for ergodic models. Others are split into cases, in the worst case exponentially many.
        """
        mdp, g = self.mdp, self.solution.gain
        return self._count({x: tuple(a for a in mdp.actions(x) if mdp[x, a].p @ g == g[x]) for x in mdp.states}, {})

    def _count(self, choices: _Choices, counted: dict[object, int]) -> int:
        """A recurrent class lies inside one end component, so these are counted independently."""
        inner = list(_end_components(self.mdp, choices))
        free = prod(len(choices[x]) for x in set(choices).difference(*inner))
        return free * prod(self._count_component({x: choices[x] for x in part}, part, counted) for part in inner)

    def _count_component(self, choices: _Choices, staying: _Choices, counted: dict[object, int]) -> int:
        optimal = {x: tuple(a for a in staying[x] if a in self.solution.optimal_actions[x]) for x in staying}
        if optimal == staying or is_ergodic(_submodel(self.mdp, staying)):
            return _size(choices) - _size(staying) + _size(optimal)
        if (key := frozenset(choices.items())) not in counted:
            undecided = sorted(x for x in choices if len(choices[x]) > 1)
            x = undecided[len(undecided) // 2]
            counted[key] = sum(self._count({**choices, x: (a,)}, counted) for a in choices[x])
        return counted[key]


def _end_components(mdp: MDP, choices: _Choices) -> Iterator[_Choices]:
    """The maximal sets of states and actions in which a policy can stay for ever and visit everything."""
    pending = [choices]
    while pending:
        part = pending.pop()
        for states in components({x: {y for a in part[x] for y in mdp[x, a].p if y in part} for x in part}):
            staying = {x: tuple(a for a in part[x] if states.issuperset(mdp[x, a].p)) for x in states}
            if staying == part and all(staying.values()):
                yield staying
            else:
                pending.append({x: actions for x, actions in staying.items() if actions})


def _submodel(mdp: MDP, staying: _Choices) -> MDP:
    index = {x: i for i, x in enumerate(staying)}
    return MDP.of(
        [Kernel(Distribution({index[y]: 1 for y in mdp[x, a].p}), mdp[x, a].reward) for a in staying[x]]
        for x in staying
    )


def _size(choices: _Choices) -> int:
    return prod(map(len, choices.values()))
