"""Section 4.2: the Lipschitz structure. For all pairs z = (x, a) and z′ = (x′, a′),

    (L1)  ‖p(·|z) − p(·|z′)‖₁ ≤ c(z, z′)
    (L2)  |r(z) − r(z′)| ≤ c(z, z′)

where c(z, z′) = L d(x, x′)^α + L′ d(a, a′)^α′, and d is the Euclidean distance.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations

from structured_rl.exact.enclosures import Real
from structured_rl.exact.functions import power
from structured_rl.exact.rationals import ONE, ZERO
from structured_rl.spec.model import MDP, Pair, Table
from structured_rl.spec.structure import Close, Constraint, Linear, Mean


@dataclass(frozen=True)
class Embedding:
    """States or actions as points of a Euclidean space, with their constant L and exponent α."""

    points: tuple[tuple[Fraction, ...], ...]
    constant: Fraction
    exponent: Fraction

    def separation(self, i: int, j: int) -> Real:
        """d(i, j)^α. It is irrational in general, and exact where it is not."""
        squared_distance = sum(((s - t) ** 2 for s, t in zip(self.points[i], self.points[j])), ZERO)
        return power(squared_distance, self.exponent / 2)


@dataclass(frozen=True)
class Lipschitz:
    """The models that satisfy (L1) and (L2)."""

    states: Embedding
    actions: Embedding
    action_numbers: Table[int] | None = None
    """Not in the paper: the point of each pair's action, for a model in which some states lack some actions."""

    def c(self, z: Pair, other: Pair) -> Real:
        """L d(x, x′)^α + L′ d(a, a′)^α′."""
        between_states = self.states.separation(z[0], other[0])
        between_actions = self.actions.separation(self.action(z), self.action(other))
        return self.states.constant * between_states + self.actions.constant * between_actions

    def conditions(self, mdp: MDP) -> Sequence[Constraint]:
        """(L1) and (L2). Two distributions are never more than 2 apart, nor two means more than 1."""
        constraints: list[Constraint] = []
        for z, other in self.links(mdp):
            c = self.c(z, other)
            if c < 2:
                constraints.append(Close(z, other, c, _meaning("(L1) the transitions", z, other, mdp)))
            if c < 1:
                constraints += L2(z, other, c, mdp)
        return constraints

    def links(self, mdp: MDP) -> Iterable[tuple[Pair, Pair]]:
        """Every z and z′. The subclass that users construct keeps only enough of them to imply the rest."""
        return combinations(mdp.pairs, 2)

    def action(self, z: Pair) -> int:
        x, a = z
        return a if self.action_numbers is None else self.action_numbers[x][a]


def L2(z: Pair, other: Pair, c: Real, mdp: MDP) -> list[Linear]:
    """|r(z) − r(z′)| ≤ c, as one inequality for each sign."""
    meaning = _meaning("(L2) the rewards", z, other, mdp)
    return [Linear({Mean(z): sign, Mean(other): -sign}, c, meaning) for sign in (ONE, -ONE)]


def _meaning(subject: str, z: Pair, other: Pair, mdp: MDP) -> str:
    return f"{subject} of {mdp.names.pair(z)} and {mdp.names.pair(other)} differ by at most c(z, z′)"
