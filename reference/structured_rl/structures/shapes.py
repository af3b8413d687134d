"""Mean rewards with a known shape along the actions of each state, which the paper lists as future work."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import pairwise
from typing import Self

from structured_rl.exact.rationals import ONE, ZERO
from structured_rl.spec.model import MDP, Pair
from structured_rl.spec.structure import AnyOf, Linear, Mean
from structured_rl.structures.positions import ActionNumbers, action_numbers, require_same_actions


@dataclass(frozen=True)
class AlongActions:
    """A structure whose actions stand on a line, each at its number."""

    action_numbers: ActionNumbers | None = field(default=None, repr=False)

    def on(self, mdp: MDP) -> Self:
        """The structure placed on a model, whose names say which action is which where a state lacks some."""
        if mdp.names.actions is None:
            require_same_actions(self.action_numbers, mdp.shape)
            return self
        return replace(self, action_numbers=action_numbers(mdp.names.actions))

    def _lines(self, mdp: MDP) -> list[dict[Pair, int]]:
        """For each state, its pairs from left to right, with the number of each one's action."""
        numbers = self.on(mdp).action_numbers or mdp.table(lambda z: z[1])
        return [{(x, numbers[x].index(n)): n for n in sorted(numbers[x])} for x in mdp.states]


@dataclass(frozen=True)
class Concave(AlongActions):
    """r(x, a − 1) + r(x, a + 1) ≤ 2 r(x, a). Next to a missing action, r(x, a) is at least the chord's height."""

    def conditions(self, mdp: MDP) -> Sequence[Linear]:
        constraints = []
        for line in self._lines(mdp):
            for (left, z), (_, right) in pairwise(pairwise(line)):
                share = Fraction(line[z] - line[left], line[right] - line[left])
                meaning = f"the mean reward is concave at {mdp.names.pair(z)}"
                constraints.append(
                    Linear({Mean(left): 2 * (1 - share), Mean(z): Fraction(-2), Mean(right): 2 * share}, ZERO, meaning)
                )
        return constraints


@dataclass(frozen=True)
class Unimodal(AlongActions):
    """r(x, ·) never falls before some peak and never rises after it.

    Means may be equal, so this is the closure of the strictly unimodal models.
    """

    def conditions(self, mdp: MDP) -> Sequence[AnyOf]:
        unions = []
        for x, line in enumerate(self._lines(mdp)):
            rising = [_slope(z, right, ONE) for z, right in pairwise(line)]
            falling = [_slope(z, right, -ONE) for z, right in pairwise(line)]
            pieces = [rising[:peak] + falling[peak:] for peak in range(len(line))]
            unions.append(AnyOf(pieces, f"the mean rewards of state {mdp.names.state(x)} have a single peak"))
        return unions


def _slope(z: Pair, right: Pair, sign: Fraction) -> Linear:
    return Linear({Mean(z): sign, Mean(right): -sign}, ZERO, "the means rise to the peak and then fall")
