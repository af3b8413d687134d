"""Bounds on the tests of Exploit and Explore in F_Φ without structure, from earlier values of Kinf.

For a fixed pair and bias, Kinf is a convex function f of the shortfall D = δ − ζ, with f(0) = 0. So one value f(D₁)
bounds it by f(D₁) D / D₁: from below beyond D₁, and from above before it. A change of bias moves D by at most its span.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from structured_rl.exact.distributions import Vector
from structured_rl.exact.enclosures import floor
from structured_rl.exact.infinity import INFINITY
from structured_rl.search.reuse.brackets import UNIT, Bracket, Integers
from structured_rl.search.reuse.shortcuts import Range, Unsure, Wants
from structured_rl.search.tilting import propose_kinf
from structured_rl.spec.estimates import Counts, Tally
from structured_rl.spec.kinf import kinf_above, kinf_below, trivial_kinf
from structured_rl.spec.model import Pair

_WITNESS_BITS = 16
_REACHES = (0.75, 0.25, 0.02)
"""How far to put D₁ toward the D at which the answer is expected to flip. The further, the longer it serves."""


@dataclass(frozen=True)
class _Anchor:
    plays: int
    shortfall: int
    low: int | None
    """Bounds on N · f(D₁), where None is ∞."""
    high: int | None

    def falls_short(self, plays: int, least: int, most: int, level: Range) -> bool | None:
        """Whether N · f(D) < γ_t for each D from `least` to `most`, if this anchor tells."""
        if plays != self.plays:
            return None
        # The extra unit makes up for the rounding of irrational weights in P(δ, F).
        if least >= self.shortfall and (self.low is None or self.low * least > (level[1] + 1) * self.shortfall):
            return False
        if most <= self.shortfall and self.high is not None and self.high * most < level[0] * self.shortfall:
            return True
        return None


class DivergenceSet:
    """It serves one history, so that the number of plays identifies a tally."""

    def __init__(self, pairs: Sequence[Pair]) -> None:
        self._pairs = pairs
        self._anchors = [_Anchor(-1, 0, None, None)] * len(pairs)
        self._biases = np.zeros((len(pairs), pairs[-1][0] + 1), np.int64)

    def __call__(self, counts: Counts, plays: Integers, bracket: Bracket, zeta: Range, level: Range) -> Wants | None:
        moved = self._biases - bracket.bias
        drifts, gaps, N = (moved.max(axis=1) - moved.min(axis=1)).tolist(), bracket.gaps.tolist(), plays.tolist()

        def known(z: int) -> bool | None:
            error = 2 * bracket.error + drifts[z]
            return self._anchors[z].falls_short(N[z], gaps[z] - zeta[1] - error, gaps[z] - zeta[0] + error, level)

        def wants(z: int) -> bool:
            (x, a), reaches = self._pairs[z], iter(_REACHES)
            while (answer := known(z)) is None:
                if not N[z] or (reach := next(reaches, None)) is None:
                    raise Unsure
                shortfall = _aim(self._anchors[z], N[z], gaps[z] - zeta[0], level[0], reach)
                self._anchors[z] = _anchor(counts.tallies[x][a], bracket.bias, shortfall)
                self._biases[z], drifts[z] = bracket.bias, 0
            return answer

        unsettled = []
        for z in bracket.others.tolist():
            if answer := known(z):
                return wants
            if answer is None:
                unsettled.append(z)
        return wants if any(map(wants, unsettled)) else None


def _aim(last: _Anchor, plays: int, shortfall: int, level: int, reach: float) -> int:
    """f is roughly quadratic, which tells where N · f reaches γ_t."""
    flip = math.isqrt(last.shortfall**2 * level * last.plays // (last.low * plays)) if last.low else shortfall // 2
    return max(int(shortfall + reach * (min(flip, 1.5 * shortfall) - shortfall)), 1)


def _anchor(tally: Tally, bias: Integers, shortfall: int) -> _Anchor:
    kernel, h = tally.kernel, Vector(Fraction(value, UNIT) for value in bias.tolist())
    u, scale = kernel.value(h) + Fraction(shortfall, UNIT), tally.plays * UNIT
    if trivial_kinf(kernel, h, u) is INFINITY:
        return _Anchor(tally.plays, shortfall, None, None)
    witness = propose_kinf(kernel, h, u, _WITNESS_BITS)
    low, high = max(floor(kinf_below(kernel, h, u, witness) * scale), 0), kinf_above(kernel, h, u, witness)
    return _Anchor(tally.plays, shortfall, low, None if high is INFINITY else floor(high * scale) + 1)
