"""The phase and action of Algorithm 1, whenever bounds on its quantities already settle them.

Each test of the step is monotone in the gaps, H, ζ and γ_t. So when it comes out the same at both ends of their
bounds, that is its exact outcome. Otherwise there is no shortcut, and the learner takes the step of the specification.
"""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import lru_cache, partial
from typing import TypeAlias

from structured_rl.exact.enclosures import Real, floor
from structured_rl.search.reuse.brackets import UNIT, Bracket, Integers, Tracker
from structured_rl.spec.algorithm import (
    Phase,
    estimation_level,
    exploration_level,
    least_played,
    log_squared,
    well_sampled,
)
from structured_rl.spec.estimates import Counts

Range: TypeAlias = tuple[int, int]
"""Bounds on a real number, times UNIT."""

_LONGEST = 1 << 30
"""The last step at which sums over the counts are sure not to overflow."""


class Unsure(Exception):
    """The bounds do not settle a test."""


Wants: TypeAlias = Callable[[int], bool]
"""Whether N ≤ η_t γ_t at a suboptimal pair."""
BracketedSet: TypeAlias = Callable[[Counts, Integers, Bracket, Range, Range], Wants | None]
"""An F that is not empty. From the counts, N by pair, the bracket, ζ and γ_t, it gives None if N / γ_t ∈ F."""


def at_most(left: Range, right: Range) -> bool:
    if left[0] <= right[1] and left[1] > right[0]:
        raise Unsure
    return left[1] <= right[0]


class Shortcut:
    """ζ must not increase with t. Without `feasible`, only steps that never look at F have a shortcut."""

    def __init__(
        self, shape: Sequence[int], gamma: Fraction, zeta: Callable[[int], Real], feasible: BracketedSet | None
    ) -> None:
        self._tracker, self._feasible = Tracker(shape), feasible
        self._allowed = [tuple(range(actions)) for actions in shape]
        self._stale: set[int] = set()
        self._zeta = lru_cache(4)(partial(_scaled, zeta))
        self._level = lru_cache(4)(partial(_scaled, partial(exploration_level, gamma)))

    def record(self, counts: Counts, x: int, a: int, y: int) -> None:
        self._tracker.record(x, a, y, counts.tallies[x][a])
        self._stale.add(x)

    def choose(self, counts: Counts, x: int, t: int) -> tuple[Phase, int] | None:
        for y in self._stale | {x}:
            plays = [tally.plays for tally in counts.tallies[y]]
            if (allowed := well_sampled(plays, _ceiling(log_squared, sum(plays) + (y == x)))) != self._allowed[y]:
                self._allowed[y] = allowed
                self._tracker.allow(y, allowed)
        self._stale = {x}
        if t > _LONGEST or (bracket := self._tracker.bracket()) is None:
            return None
        # ζ and γ_t move so slowly that their values at the ends of a block of steps usually do.
        for early, late in _block(t), (t, t):
            zeta, level = (self._zeta(late), self._zeta(early) + 1), (self._level(early), self._level(late) + 1)
            try:
                return self._decide(counts, x, bracket, zeta, level)
            except Unsure:
                continue
        return None

    def _decide(self, counts: Counts, x: int, bracket: Bracket, zeta: Range, level: Range) -> tuple[Phase, int]:
        N, first = [tally.plays for tally in counts.tallies[x]], self._tracker.first[x]
        best, visits = int(bracket.optimal[x]) - first, sum(N) + 1
        if N[best] < _ceiling(log_squared, visits) + 1:
            return "monotonize", best
        if min(N) < _ceiling(estimation_level, visits):
            return "estimate", least_played(N, range(len(N)))

        def is_cut(gap: int) -> bool:
            return at_most((gap - bracket.error, gap + bracket.error), zeta)

        if not (gaps := bracket.gaps[bracket.others].tolist()):
            return "exploit", best
        by_plays = sorted(range(len(N)), key=N.__getitem__)
        if is_cut(min(gaps)):
            return "explore", next(a for a in by_plays if a == best or is_cut(int(bracket.gaps[first + a])))
        if self._feasible is None:
            raise Unsure
        if (wants := self._feasible(counts, self._tracker.plays, bracket, zeta, level)) is None:
            return "exploit", best
        return "explore", next(a for a in by_plays if a == best or wants(first + a))


def _scaled(function: Callable[[int], Real], t: int) -> int:
    return floor(function(t) * UNIT)


def _block(n: int) -> tuple[int, int]:
    """Two numbers around n, less than 1% apart, that its neighbours share."""
    shift = max(n.bit_length() - 8, 0)
    return n >> shift << shift, (n >> shift) + 1 << shift


def _ceiling(increasing: Callable[[int], Real], n: int) -> int:
    """An integer is below f(n) exactly when it is below ⌈f(n)⌉."""
    early, late = _block(n)
    low = _exact_ceiling(increasing, early)
    return low if low == _exact_ceiling(increasing, late) else _exact_ceiling(increasing, n)


@lru_cache(4096)
def _exact_ceiling(function: Callable[[int], Real], n: int) -> int:
    return -floor(-function(n))
