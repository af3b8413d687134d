"""Bounds on the tests of Exploit and Explore in F_un and F_lip."""

from collections.abc import Sequence

import numpy as np

from structured_rl.exact.enclosures import floor
from structured_rl.exact.rationals import ONE
from structured_rl.search.reuse.brackets import BITS, UNIT, Bracket, Integers
from structured_rl.search.reuse.rates import WarmProgram
from structured_rl.search.reuse.shortcuts import Range, Unsure, Wants, at_most
from structured_rl.spec.estimates import Counts
from structured_rl.spec.lipschitz import Lipschitz
from structured_rl.spec.model import Pair

_ROOT_BITS = 28
"""The scale of δ/(H + 1) and of c, whose squares must fit 64 bits."""


class PaperSet:
    """Equation (3), with every rounding directed."""

    def __init__(self, pairs: Sequence[Pair], structure: Lipschitz | None) -> None:
        self._twice_c, self._program = None, WarmProgram()
        if structure is not None:
            twice_c = [[floor(min(2 * structure.c(z, w), ONE) * (1 << _ROOT_BITS)) for w in pairs] for z in pairs]
            self._twice_c = np.array(twice_c)

    def __call__(self, counts: Counts, plays: Integers, bracket: Bracket, zeta: Range, level: Range) -> Wants | None:
        others = bracket.others
        N, gaps = plays[others], bracket.gaps[others]
        twice_c = None if self._twice_c is None else self._twice_c.take(others, 0).take(others, 1)
        low = _weights(bracket, gaps, twice_c, up=False)
        if _least_row(low, N) >= level[1]:
            return None
        high = _weights(bracket, gaps, twice_c, up=True)
        if _least_row(high, N) >= level[0]:
            raise Unsure

        def wants(pair: int) -> bool:
            j = int(others.searchsorted(pair))
            if twice_c is None:
                return at_most((int(N[j] * low[j]), int(N[j] * high[j])), level)
            costs = gaps - bracket.error, gaps + bracket.error
            return self._program.wants(costs, (low, high), j, int(N[j]), level)

        return wants


def _weights(bracket: Bracket, gaps: Integers, twice_c: Integers | None, up: bool) -> Integers:
    """w(z, z′) by row z′, or only its diagonal, from above or from below."""
    error = bracket.error if up else -bracket.error
    inverse = (UNIT << _ROOT_BITS) // (UNIT + max(bracket.span - error, 0)) + up
    root: Integers = ((gaps + error) * inverse >> BITS) + up
    if twice_c is not None:
        # One unit makes up for the floor of 2c, and one for the rounding of irrational weights in P(δ, F).
        root = np.maximum((root if up else root - 2)[:, None] - twice_c, 0)
    return (root * root >> 2 * _ROOT_BITS + 1 - BITS) + up


def _least_row(weights: Integers, plays: Integers) -> int:
    information: list[int] = (weights * plays if weights.ndim == 1 else weights @ plays).tolist()
    return min(information)
