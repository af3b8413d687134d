"""Under a Lipschitz structure, the plays of one pair also tell about its neighbours."""

from collections.abc import Sequence
from fractions import Fraction
from typing import TypeAlias

from structured_rl.exact.enclosures import floor
from structured_rl.spec.estimates import Counts, Tally
from structured_rl.spec.lipschitz import Lipschitz
from structured_rl.spec.model import Pair

SCALE = 1 << 12
Neighbours: TypeAlias = Sequence[tuple[int, Pair]]
"""Each pair with c < 2, itself included, nearest first. c is rounded up and multiplied by SCALE."""


def neighbours(z: Pair, pairs: Sequence[Pair], structure: Lipschitz | None) -> Neighbours:
    if structure is None:
        return [(0, z)]
    distances = ((-floor(-SCALE * structure.c(z, other)), other) for other in pairs)
    return sorted((c, other) for c, other in distances if c < 2 * SCALE)


def plays_nearby(counts: Counts, near: Neighbours) -> Fraction:
    """Σ N(z) [1 − c]₊."""
    return Fraction(sum(counts.tallies[x][a].plays * (SCALE - c) for c, (x, a) in near if c < SCALE), SCALE)


def pooled(counts: Counts, near: Neighbours, imaginary: int) -> Tally:
    """The neighbours' tallies with weights [1 − c/b]₊, and imaginary plays that pay 1/2 and lead anywhere.

    The counts of the result are scaled to be integers, so only their ratios mean anything.
    """
    reach, states = _bandwidth(counts, near), len(counts.tallies)
    earned, next_states = Fraction(reach * states * imaginary, 2), [reach * imaginary] * states
    for c, (x, a) in near:
        if (share := (reach - c) * states) <= 0:
            break
        earned += share * counts.tallies[x][a].earned
        for y, times in counts.tallies[x][a].next_states.items():
            next_states[y] += share * times
    return Tally(sum(next_states), earned, dict(enumerate(next_states)), None)


def _bandwidth(counts: Counts, near: Neighbours) -> int:
    """The b ≤ 1 with Σ N c [b − c]₊ = 1, which balances bias against noise. It shrinks as the counts grow."""
    reach, first_moment, second_moment = SCALE, 0, 0
    for c, (x, a) in near:
        if c >= reach:
            break
        first_moment += counts.tallies[x][a].plays * c
        second_moment += counts.tallies[x][a].plays * c * c
        if first_moment:
            reach = min(reach, (SCALE**2 + second_moment) // first_moment + 1)
    return reach
