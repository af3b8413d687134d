"""Section 3: g*, Π*, h*, H, O(x), δ* and δ_min."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache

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
    largest = _largest([_evaluations(phi)[f].bias for f in Pi_star(phi)])
    return Vector(value - largest.lowest for value in largest)


def delta_star(phi: MDP) -> Table[Fraction]:
    """δ*(x, a; φ) = (B*h*)(x) − (Bᵃh*)(x)."""
    q = bellman(phi, h_star(phi))
    return tuple(tuple(max(q[x]) - value for value in q[x]) for x in phi.states)


def O_of(h: Vector, phi: MDP) -> Correspondence:
    """O(x; h, φ) = {a : (B*h)(x) = (Bᵃh)(x)}."""
    q = bellman(phi, h)
    return tuple(tuple(a for a in phi.actions(x) if q[x][a] == max(q[x])) for x in phi.states)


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


# The same quantities without listing policies, by Veinott's policy iteration.


@dataclass(frozen=True)
class Solution:
    gain: Vector
    """g*(x)."""
    bias: Vector
    """h*: the largest Cesàro bias among the gain-optimal policies, shifted so that its least entry is 0."""
    optimal_actions: Correspondence
    """O(x): the actions that maximise (p·g*, r + p·h*) lexicographically. With a constant gain, those with δ* = 0."""
    gaps: tuple[Vector, ...] | None
    """δ*(x, a) = (B*h*)(x) − (Bᵃh*)(x). Gaps exist when the optimal gain is constant."""
    policy: Policy
    """A gain-optimal policy whose bias is h*, up to a constant."""

    @property
    def span(self) -> Fraction:
        """H = max h* − min h*."""
        return self.bias.highest

    @property
    def min_gap(self) -> Fraction | None:
        """δ_min: the least positive gap, if there is one."""
        return min((gap for row in self.gaps or () for gap in row if gap > 0), default=None)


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
    best = tuple([tuple(range(actions)) for actions in mdp.shape])
    if not g.is_constant:
        best = maximisers(_expectations(mdp, g), best)

    h = _shifted_bias(values)
    q = bellman(mdp, h)
    best = maximisers(q, best)
    if (better := _switch(f, best)) != f:
        return better

    # Without a tie there is nothing to choose, and an irreducible optimal policy fixes h* up to a constant.
    if any(len(actions) > 1 for actions in best) and not values.chain.is_irreducible:
        w = cesaro(values.chain, cesaro(values.chain, h)[1])[0]
        if (better := _switch(f, maximisers(_expectations(mdp, w), best))) != f:
            return better

    gaps = tuple(Vector([q[x][f[x]] - value for value in q[x]]) for x in mdp.states) if g.is_constant else None
    return Solution(g, h, best, gaps, f)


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


def _shifted_bias(values: Evaluation) -> Vector:
    """The bias less its least entry. With one recurrent class, the relative values differ from it by a constant."""
    h = values.relative_values if len(values.chain.recurrent_classes) == 1 else values.bias
    return Vector([value - h.lowest for value in h])
