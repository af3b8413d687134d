"""Comparing numbers that may be equal and irrational: A ≤ B is tested as lower(A) ≤ upper(B), and = as overlap."""

from fractions import Fraction
from typing import TypeAlias

from structured_rl.errors import Undecided
from structured_rl.exact.comparisons import not_provably_greater
from structured_rl.exact.enclosures import Real, interval
from structured_rl.exact.intervals import Interval

Quantity: TypeAlias = Interval | Real | None
"""None stands for a constant that does not apply, which fails the claim."""
WIDTH = Fraction(1, 10**6)


def narrow(value: Quantity) -> Interval:
    """An interval that holds the value. A wide one would let anything pass, so it leaves the case undecided."""
    assert value is not None, "the constant does not apply"
    found = value if isinstance(value, Interval) else Interval(*interval(value, WIDTH))
    if found.width > 100 * WIDTH:
        raise Undecided("the interval is too wide to put a claim at risk")
    return found


def not_above(left: Quantity, right: Quantity) -> bool:
    return not_provably_greater(narrow(left), narrow(right))


def overlap(first: Quantity, second: Quantity) -> bool:
    return not_above(first, second) and not_above(second, first)
