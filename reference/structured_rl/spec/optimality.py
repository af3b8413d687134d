"""Section 3: g*, Π*, h*, H, O(x), δ* and δ_min."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import TypeAlias

from structured_rl.exact.distributions import Vector
from structured_rl.spec.connectivity import Pi_D
from structured_rl.spec.model import MDP, Correspondence, Table
from structured_rl.spec.policies import Evaluation, Policy, bellman, cesaro, evaluate


def g_star(phi: MDP) -> Vector:
    """g*(x) = max over f of g^f(x)."""
    return _largest([values.gain for values in _evaluations(phi).values()])


def Pi_star(phi: MDP) -> frozenset[Policy]:
    """Π*(φ) = {f ∈ Π_D : g^f(x) = g*(x) for every x}."""
    best = g_star(phi)
    return frozenset(f for f, values in _evaluations(phi).items() if values.gain == best)


def h_star(phi: MDP) -> Vector:
    """The bias of an optimal policy: the largest one, shifted so that its least entry is 0 (ruling 3)."""
    return _shifted(_largest([_evaluations(phi)[f].bias for f in Pi_star(phi)]))


def span(h: Vector) -> Fraction:
    """H = max h* − min h*."""
    return h.highest - h.lowest


def delta_star(phi: MDP) -> Table[Fraction]:
    """δ*(x, a; φ) = (B*h*)(x) − (Bᵃh*)(x)."""
    return gaps(bellman(phi, h_star(phi)), phi.all_actions)


def gaps(q: Table[Fraction], C: Correspondence) -> tuple[Vector, ...]:
    """(B*h)(x) − (Bᵃh)(x), from q(x, a) = (Bᵃh)(x), where B* chooses among the actions C(x)."""
    best = [max(map(values.__getitem__, actions)) for values, actions in zip(q, C)]
    return tuple(Vector([top - value for value in values]) for top, values in zip(best, q))


def delta_min(delta: Iterable[Iterable[Fraction]]) -> Fraction:
    """δ_min, the least positive gap. Some gap must be positive (ruling 4)."""
    return min(gap for row in delta for gap in row if gap > 0)


def O_of(h: Vector, phi: MDP) -> Correspondence:
    """O(x; h, φ) = {a : (B*h)(x) = (Bᵃh)(x)}."""
    return maximisers(bellman(phi, h), phi.all_actions)


def O_star(phi: MDP) -> Correspondence:
    """O(x; φ) = O(x; h*, φ)."""
    return O_of(h_star(phi), phi)


@lru_cache(maxsize=8)
def _evaluations(phi: MDP) -> dict[Policy, Evaluation]:
    """The gain and the bias of every f ∈ Π_D."""
    return {f: evaluate(phi, f) for f in Pi_D(phi)}


def _largest(vectors: Iterable[Vector]) -> Vector:
    """The maximum at each state."""
    return Vector(map(max, zip(*vectors)))


def _shifted(h: Vector) -> Vector:
    return Vector(value - h.lowest for value in h)


# The same quantities without listing policies, by Veinott's policy iteration.


@dataclass(frozen=True)
class Solution:
    gain: Vector
    """g*(x)."""
    bias: Vector
    """h*(x)."""
    optimal_actions: Correspondence
    """O(x): the actions that maximise (p·g*, r + p·h*) lexicographically. With a constant gain, those with δ* = 0."""
    gaps: tuple[Vector, ...] | None
    """δ*(x, a). Gaps exist when the optimal gain is constant."""
    policy: Policy
    """A gain-optimal policy whose bias is h*, up to a constant."""

    @property
    def span(self) -> Fraction:
        return span(self.bias)

    @property
    def min_gap(self) -> Fraction | None:
        return delta_min(self.gaps) if self.gaps and any(map(any, self.gaps)) else None


Solver: TypeAlias = Callable[[MDP], Solution]
"""`solve`, perhaps from a good starting policy, which changes no answer."""


def solve(mdp: MDP, start: Policy | None = None, on_round: Callable[[int], None] | None = None) -> Solution:
    """Improve a policy until nothing improves it. Only the field `policy` can depend on the start."""
    result: Policy | Solution = start or (0,) * len(mdp.states)
    rounds = 0
    while not isinstance(result, Solution):
        rounds += 1
        if on_round:
            on_round(rounds)
        result = improve(mdp, result)
    return result


def improve(mdp: MDP, f: Policy) -> Policy | Solution:
    """A policy that beats f lexicographically on (p·g, r + p·h, p·w), or the solution if there is none.

    Howard's iteration leaves out p·w, and can then stop short of the largest bias.
    """
    values = evaluate(mdp, f)
    g = values.gain
    best = mdp.all_actions
    if not g.is_constant:
        best = maximisers(_expectations(mdp, g), best)

    # With one recurrent class, the relative values differ from the bias by a constant.
    h = _shifted(values.relative_values if len(values.chain.recurrent_classes) == 1 else values.bias)
    q = bellman(mdp, h)
    best = maximisers(q, best)
    if (better := _switch(f, best)) != f:
        return better

    # Without a tie there is nothing to choose, and an irreducible optimal policy fixes h* up to a constant.
    if any(len(actions) > 1 for actions in best) and not values.chain.is_irreducible:
        w = cesaro(values.chain, cesaro(values.chain, h)[1])[0]
        if (better := _switch(f, maximisers(_expectations(mdp, w), best))) != f:
            return better

    return Solution(g, h, best, gaps(q, best) if g.is_constant else None, f)


def maximisers(scores: Sequence[Sequence[Fraction]], among: Correspondence) -> Correspondence:
    """In each state, the actions of the highest score among the given ones."""
    best = []
    for row, actions in zip(scores, among):
        top = max([row[a] for a in actions])
        best.append(tuple([a for a in actions if row[a] == top]))
    return tuple(best)


def _expectations(mdp: MDP, v: Vector) -> Table[Fraction]:
    return mdp.table(lambda z: mdp[z].p @ v)


def _switch(f: Policy, best: Correspondence) -> Policy:
    """Keeping the current action in a tie is what makes the iteration end."""
    return tuple([a if a in actions else actions[0] for a, actions in zip(f, best)])
