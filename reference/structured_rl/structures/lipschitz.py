"""The Lipschitz structure as users state it: read from positions, and placed on a model by its names."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import combinations, pairwise, product

from structured_rl.display.numbers import brief_call
from structured_rl.exact.enclosures import Extended, Real, interval
from structured_rl.exact.functions import maximum
from structured_rl.exact.infinity import INFINITY
from structured_rl.exact.rationals import Number
from structured_rl.spec import lipschitz
from structured_rl.spec.lipschitz import Embedding
from structured_rl.spec.model import MDP, Pair
from structured_rl.spec.structure import Constraint
from structured_rl.structures.positions import (
    ActionNumbers,
    Positions,
    action_points,
    read_embedding,
    require_positions,
    require_same_actions,
)

_MOST_KEPT = 100_000


class Lipschitz(lipschitz.Lipschitz):
    """The models that satisfy (L1) and (L2). `on` finds the `action_numbers`."""

    def __init__(
        self,
        states: Positions,
        actions: Positions,
        L: Number,
        L_prime: Number,
        alpha: Number = 1,
        alpha_prime: Number = 1,
        *,
        action_numbers: ActionNumbers | None = None,
    ) -> None:
        of_states = Embedding(*read_embedding("states", states, L, alpha))
        of_actions = Embedding(*read_embedding("actions", actions, L_prime, alpha_prime))
        super().__init__(of_states, of_actions, action_numbers)
        self._distances: dict[tuple[Pair, Pair], Real] = {}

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

    def c(self, z: Pair, other: Pair) -> Real:
        """A learner asks for each distance again at every step."""
        distance = self._distances.get((z, other))
        if distance is None:
            distance = super().c(z, other)
            if len(self._distances) < _MOST_KEPT:
                self._distances[z, other] = self._distances[other, z] = distance
        return distance

    def conditions(self, mdp: MDP) -> Sequence[Constraint]:
        return lipschitz.Lipschitz.conditions(self.on(mdp), mdp)

    def on(self, mdp: MDP) -> "Lipschitz":
        """The structure placed on a model, whose names say which action is which where a state lacks some."""
        require_positions("states", len(self.states.points), len(mdp.states))
        count = len(self.actions.points)
        if mdp.names.actions is None:
            if self.action_numbers is None:
                require_positions("actions", count, max(mdp.shape))
            require_same_actions(self.action_numbers, mdp.shape)
            return self
        points, constants = (self.states.points, self.actions.points), (self.L, self.L_prime)
        numbers = action_points(mdp.names.actions, count)
        return Lipschitz(*points, *constants, self.alpha, self.alpha_prime, action_numbers=numbers)

    def links(self, mdp: MDP) -> Iterator[tuple[Pair, Pair]]:
        """Pairs (z, z′) whose constraints imply all the others. Certificates rely on their order.

        By the triangle inequality, (x, a) and (x′, a′) need no link if (x, a′) or (x′, a) is a pair too.
        """
        pair_at = [{self.action((x, a)): (x, a) for a in mdp.actions(x)} for x in mdp.states]
        for a in range(len(self.actions.points)):
            for x, y in _neighbours(self.states, [x for x in mdp.states if a in pair_at[x]]):
                yield pair_at[x][a], pair_at[y][a]
        for pairs in pair_at:
            for a, b in _neighbours(self.actions, list(pairs)):
                yield pairs[a], pairs[b]
        if self.action_numbers is not None:
            for here, there in combinations(pair_at, 2):
                only_here = [z for a, z in here.items() if a not in there]
                only_there = [z for a, z in there.items() if a not in here]
                yield from product(only_here, only_there)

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
        for z, other in placed.links(mdp):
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
