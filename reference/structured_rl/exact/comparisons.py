"""The one rule for comparing a number that is known only by its bounds: the answer is right, or `Undecided`.

As with a Fraction, a float stands for its exact value, and an array is compared entry by entry.
"""

import math
import numbers
import operator
from collections.abc import Callable
from fractions import Fraction
from typing import Any, SupportsFloat, cast

from structured_rl.errors import Undecided
from structured_rl.exact.floats import ActsAsFloat
from structured_rl.exact.infinity import INFINITY
from structured_rl.exact.rationals import rational


class Comparable(ActsAsFloat):
    def signs(self, other: "Comparable | Fraction | int") -> tuple[int, int]:
        """The least and the greatest sign that self − other can have."""
        raise NotImplementedError

    def __lt__(self, other: SupportsFloat) -> bool:
        return self._compare(operator.lt, other)

    def __le__(self, other: SupportsFloat) -> bool:
        return self._compare(operator.le, other)

    def __gt__(self, other: SupportsFloat) -> bool:
        return self._compare(operator.gt, other)

    def __ge__(self, other: SupportsFloat) -> bool:
        return self._compare(operator.ge, other)

    def __eq__(self, other: object) -> bool:
        return self._compare(operator.eq, other)

    def __ne__(self, other: object) -> bool:
        return self._compare(operator.ne, other)

    def _compare(self, order: Callable[[Any, Any], bool], other: Any) -> bool:
        if other is self:
            return order(0, 0)
        if getattr(other, "ndim", 0):
            entries = other.__array__()
            answers = entries.astype(bool)
            answers.flat = [order(self, entry) for entry in entries.flat]
            return cast(bool, answers)
        if not isinstance(other, Comparable) and type(other) not in (int, Fraction):
            other = _exact_value(other)
            if other is None:
                return NotImplemented  # type: ignore[no-any-return]
            if isinstance(other, float):
                return order(0, other)
        least, greatest = self.signs(other)
        answer = order(least, 0)
        if least != greatest and not answer == order(0, 0) == order(greatest, 0):
            raise Undecided(
                "the proved ends do not decide this comparison, and the two numbers may be equal; "
                "not_provably_greater(a, b) asks only whether a > b is unproved"
            )
        return answer


def not_provably_greater(a: Any, b: Any) -> bool:
    """Whether a ≤ b, or the two are too close to tell. This is the test of a ≤ b for constants that may be equal."""
    try:
        return not a > b
    except Undecided:
        return True


def _exact_value(value: Any) -> Fraction | float | None:
    """A Fraction, or a float for ±∞ and NaN, or None for what is no number."""
    if isinstance(value, Fraction | numbers.Rational) and not isinstance(value, bool):
        return rational(value)
    if isinstance(value, complex):
        return None if value.imag else _exact_value(value.real)
    if not isinstance(value, SupportsFloat | numbers.Number):
        return None
    if hasattr(value, "as_integer_ratio"):
        try:
            return Fraction(*value.as_integer_ratio())
        except (OverflowError, ValueError):
            return float(value)  # type: ignore[arg-type]
    double = float(value)  # type: ignore[arg-type]
    if value is not INFINITY and value != double:
        raise Undecided(f"a {type(value).__name__} has no exact value to compare with; give a Fraction")
    return Fraction(double) if math.isfinite(double) else double
