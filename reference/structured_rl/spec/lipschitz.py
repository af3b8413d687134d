"""Section 4.2: the Lipschitz structure. For all pairs z = (x, a) and z′ = (x′, a′),

    (L1)  ‖p(·|z) − p(·|z′)‖₁ ≤ c(z, z′)
    (L2)  |r(z) − r(z′)| ≤ c(z, z′)

where c(z, z′) = L d(x, x′)^α + L′ d(a, a′)^α′, and d is the Euclidean distance.
"""

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations, pairwise, product

from structured_rl.display.numbers import brief_call
from structured_rl.exact.enclosures import Extended, Real, interval
from structured_rl.exact.functions import maximum, power
from structured_rl.exact.infinity import INFINITY
from structured_rl.exact.rationals import ONE, ZERO, Number
from structured_rl.reading.positions import (
    ActionNumbers,
    Point,
    Positions,
    action_points,
    read_embedding,
    require_positions,
    require_same_actions,
)
from structured_rl.spec.model import MDP, Pair
from structured_rl.spec.structure import Close, Constraint, Linear, Mean


@dataclass(frozen=True)
class Embedding:
    """States or actions as points of a Euclidean space, with their constant L and exponent α."""

    points: tuple[Point, ...]
    constant: Fraction
    exponent: Fraction

    def separation(self, i: int, j: int) -> Real:
        """d(i, j)^α. It is irrational in general, and exact where it is not."""
        squared_distance = sum(((s - t) ** 2 for s, t in zip(self.points[i], self.points[j])), ZERO)
        return power(squared_distance, self.exponent / 2)


@dataclass(frozen=True, init=False, repr=False)
class Lipschitz:
    """The models that satisfy (L1) and (L2)."""

    states: Embedding
    actions: Embedding
    action_numbers: ActionNumbers | None
    """The point of each pair's action, where that is not its index in the state. `on` finds it."""

    def c(self, z: Pair, other: Pair) -> Real:
        """L d(x, x′)^α + L′ d(a, a′)^α′."""
        between_states = self.states.separation(z[0], other[0])
        between_actions = self.actions.separation(self.action(z), self.action(other))
        return self.L * between_states + self.L_prime * between_actions

    def conditions(self, mdp: MDP) -> Sequence[Constraint]:
        """(L1) and (L2), for enough pairs z and z′ to imply them for all."""
        placed = self.on(mdp)
        constraints: list[Constraint] = []
        for z, other in links(placed, mdp):
            c = placed.c(z, other)
            claim = f"of {mdp.names.pair(z)} and {mdp.names.pair(other)} differ by at most c(z, z′)"
            # Two distributions are never more than 2 apart, nor two means more than 1.
            if c < 2:
                constraints.append(Close(z, other, c, f"(L1) the transitions {claim}"))
            if c < 1:
                constraints.append(Linear({Mean(z): ONE, Mean(other): -ONE}, c, f"(L2) the rewards {claim}"))
                constraints.append(Linear({Mean(z): -ONE, Mean(other): ONE}, c, f"(L2) the rewards {claim}"))
        return constraints

    # The rest of this file is not in the paper.

    def __init__(
        self,
        states: Positions,
        actions: Positions,
        L: Number,
        L_prime: Number,
        alpha: Number = 1,
        alpha_prime: Number = 1,
    ) -> None:
        vars(self).update(
            states=Embedding(*read_embedding("states", states, L, alpha)),
            actions=Embedding(*read_embedding("actions", actions, L_prime, alpha_prime)),
            action_numbers=None,
        )

    @property
    def L(self) -> Fraction:
        return self.states.constant

    @property
    def L_prime(self) -> Fraction:
        return self.actions.constant

    @property
    def alpha(self) -> Fraction:
        return self.states.exponent

    @property
    def alpha_prime(self) -> Fraction:
        return self.actions.exponent

    def on(self, mdp: MDP) -> "Lipschitz":
        """The structure placed on a model, whose names say which action is which where a state lacks some."""
        require_positions("states", len(self.states.points), len(mdp.states))
        count = len(self.actions.points)
        if mdp.names.actions is None:
            if self.action_numbers is None:
                require_positions("actions", count, max(mdp.shape))
            require_same_actions(self.action_numbers, mdp.shape)
            return self
        placed = copy(self)
        vars(placed).update(action_numbers=action_points(mdp.names.actions, count))
        return placed

    def action(self, z: Pair) -> int:
        """The number of the point at which the pair's action stands."""
        x, a = z
        return a if self.action_numbers is None else self.action_numbers[x][a]

    def __repr__(self) -> str:
        states, actions = (
            [point[0] if len(point) == 1 else point for point in space.points] for space in (self.states, self.actions)
        )
        constants = {"L": self.L, "L_prime": self.L_prime, "alpha": self.alpha, "alpha_prime": self.alpha_prime}
        return brief_call(self, states=states, actions=actions, **constants)

    def least_constants(self, mdp: MDP) -> tuple[Extended, Extended]:
        """The least L and L′ that the model satisfies. One is ∞ if two pairs differ at the same position.

        Where a link changes both the state and the action, either constant could grow to fit it, and L does.
        """
        placed = self.on(mdp)
        along_states: list[tuple[Real, Real]] = []
        along_actions, across = [], []
        for z, other in links(placed, mdp):
            change = max(mdp[z].p.l1_distance(mdp[other].p), abs(mdp[z].r - mdp[other].r))
            between_states = self.states.separation(z[0], other[0])
            between_actions = self.actions.separation(placed.action(z), placed.action(other))
            if placed.action(z) == placed.action(other):
                along_states.append((change, between_states))
            elif between_states == 0:
                along_actions.append((change, between_actions))
            else:
                across.append((change, between_states, between_actions))
        L_prime = _steepest(along_actions)
        if L_prime is not INFINITY:
            floor, _ = interval(L_prime)  # With L′ itself, a remainder of 0 could be undecidable.
            along_states += [(change - floor * d_actions, d_states) for change, d_states, d_actions in across]
        return _steepest(along_states), L_prime


def links(structure: Lipschitz, mdp: MDP) -> Iterator[tuple[Pair, Pair]]:
    """Pairs (z, z′) whose constraints imply all the others. Certificates rely on their order.

    By the triangle inequality, (x, a) and (x′, a′) need no link if (x, a′) or (x′, a) is a pair too.
    """
    pair_at = [{structure.action((x, a)): (x, a) for a in mdp.actions(x)} for x in mdp.states]
    for a in range(len(structure.actions.points)):
        for x, y in _neighbours(structure.states, [x for x in mdp.states if a in pair_at[x]]):
            yield pair_at[x][a], pair_at[y][a]
    for pairs in pair_at:
        for a, b in _neighbours(structure.actions, list(pairs)):
            yield pairs[a], pairs[b]
    if structure.action_numbers is not None:
        for here, there in combinations(pair_at, 2):
            only_here = [z for a, z in here.items() if a not in there]
            only_there = [z for a, z in there.items() if a not in here]
            yield from product(only_here, only_there)


def _neighbours(space: Embedding, points: Sequence[int]) -> Iterator[tuple[int, int]]:
    """Every two of the points, or only the adjacent ones on a line with α ≥ 1, where these imply the rest."""
    if len(space.points[0]) == 1 and space.exponent >= 1:
        return pairwise(sorted(points, key=space.points.__getitem__))
    return combinations(points, 2)


def _steepest(slopes: Sequence[tuple[Real, Real]]) -> Extended:
    """The least L ≥ 0 with change ≤ L · separation for each (change, separation)."""
    if any(separation == 0 and change != 0 for change, separation in slopes):
        return INFINITY
    return maximum(change / separation for change, separation in slopes if separation != 0)
