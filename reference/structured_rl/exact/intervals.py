"""A number that is known only to lie between two rationals, and cannot be refined."""

import operator
import re
from collections.abc import Callable
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, localcontext
from fractions import Fraction
from typing import Any

from structured_rl.errors import Undecided
from structured_rl.exact.comparisons import Comparable
from structured_rl.exact.enclosures import Enclosure
from structured_rl.exact.floats import is_floating
from structured_rl.exact.rationals import ZERO, rational, short_text, to_decimal

NARROW = Fraction(1, 10**6)
"""Up to this relative width, a proved interval may stand for one number."""
_NARROW_RESULT = Fraction(1, 10**3)
"""The same for a result of arithmetic on narrow intervals, since a difference loses digits."""
_ONLY_PADS = re.compile(r"(.?[<>^])?([1-9][0-9]*)?")
"""A format that gives at most an alignment and a width."""


class Interval(Comparable):
    """Exact numbers and other intervals give intervals, and floats give floats. The ends decide each comparison."""

    def __init__(self, lower: Fraction, upper: Fraction, narrow: Fraction = NARROW) -> None:
        self.lower, self.upper, self._narrow = lower, upper, narrow

    @property
    def width(self) -> Fraction:
        """(upper − lower) / upper, for a positive number."""
        size = max(abs(self.lower), abs(self.upper))
        return (self.upper - self.lower) / size if size else ZERO

    @property
    def is_wide(self) -> bool:
        """Whether it is too wide to stand for one number."""
        return self.width > self._narrow

    def ends(self, digits: int = 10) -> str:
        """A statement that is true as written: the ends are rounded outward."""
        text = short_text(self.upper)
        if not self.width and not text.startswith("≈"):
            return f"exactly {text}"
        low = Context(prec=digits, rounding=ROUND_FLOOR).divide(*self.lower.as_integer_ratio())
        high = Context(prec=digits, rounding=ROUND_CEILING).divide(*self.upper.as_integer_ratio())
        return f"between {low:g} and {high:g}"

    def __str__(self) -> str:
        if not self.width:
            return short_text(self.upper)
        if self.is_wide:
            return self.ends(4 if self.width > Fraction(1, 100) else 7)
        return f"≈{to_decimal(self.upper, Context(prec=6)):g}"

    def __repr__(self) -> str:
        return str(self)

    def __format__(self, spec: str) -> str:
        """One number if the ends differ by at most one in its last digit. Otherwise both ends, rounded outward."""
        if _ONLY_PADS.fullmatch(spec):
            return format(str(self), spec if set(spec) & set("<>^") else f">{spec}")
        if not self.width:
            return super().__format__(spec)
        if not self.is_wide:
            text = super().__format__(spec)
            digits = "".join(filter(str.isdigit, text.lower().partition("e")[0])).lstrip("0")
            if self.width * int(digits or 0) <= 1:
                return text
        return f"[{_formatted(self.lower, spec, ROUND_FLOOR)}, {_formatted(self.upper, spec, ROUND_CEILING)}]"

    def __int__(self) -> int:
        if int(self.lower) != int(self.upper):
            raise Undecided(f"the whole part of a number {self.ends()} is not known")
        return int(self.lower)

    def __round__(self, digits: int | None = None) -> float:
        return round(float(self), digits)

    def _approximation(self, digits: int) -> Fraction:
        if self.is_wide:
            raise Undecided(f"this is only known to be {self}, which is not one number; use its .lower or .upper")
        return self.upper

    def __add__(self, other: Any) -> Any:
        return _arithmetic(operator.add, self, other)

    def __sub__(self, other: Any) -> Any:
        return _arithmetic(operator.sub, self, other)

    def __mul__(self, other: Any) -> Any:
        return _arithmetic(operator.mul, self, other)

    def __truediv__(self, other: Any) -> Any:
        return _arithmetic(operator.truediv, self, other)

    def __rsub__(self, other: Any) -> Any:
        return _arithmetic(operator.sub, other, self)

    def __rtruediv__(self, other: Any) -> Any:
        return _arithmetic(operator.truediv, other, self)

    __radd__ = __add__
    __rmul__ = __mul__

    def __pow__(self, exponent: float) -> Any:
        return float(self) ** exponent

    def __neg__(self) -> "Interval":
        return Interval(-self.upper, -self.lower, self._narrow)

    def __abs__(self) -> "Interval":
        return Interval(max(self.lower, -self.upper, ZERO), max(self.upper, -self.lower), self._narrow)

    def signs(self, other: Comparable | Fraction | int) -> tuple[int, int]:
        low, high = (other.lower, other.upper) if isinstance(other, Interval) else (other, other)
        return _signs(self.lower, high)[0], _signs(self.upper, low)[1]

    def __hash__(self) -> int:
        return hash(self.upper)


def _signs(end: Fraction, other: Comparable | Fraction | int) -> tuple[int, int]:
    if isinstance(other, Comparable):
        least, greatest = other.signs(end)
        return -greatest, -least
    point = rational(other)  # The parts of a user's Fraction may be NumPy's integers.
    sign = (end > point) - (end < point)
    return sign, sign


def _arithmetic(operation: Callable[[Any, Any], Any], left: Any, right: Any) -> Any:
    """Each of the four operations is monotone in each operand, so its extremes lie at the ends."""
    if is_floating(left):
        return operation(left, float(right))
    if is_floating(right):
        return operation(float(left), right)
    if not all(isinstance(each, Interval | Enclosure | Fraction | int) for each in (left, right)):
        return NotImplemented
    divisors = _ends(right)
    if operation is operator.truediv and divisors[0] < divisors[1] and divisors[0] <= 0 <= divisors[1]:
        raise Undecided("the divisor may be 0")
    values = [operation(a, b) for a in _ends(left) for b in _ends(right)]
    wide = any(isinstance(each, Interval) and each.is_wide for each in (left, right))
    return Interval(min(values), max(values), NARROW if wide else _NARROW_RESULT)


def _ends(value: Interval | Enclosure | Fraction | int) -> tuple[Fraction, Fraction]:
    if isinstance(value, Interval | Enclosure):
        return value.lower, value.upper
    return Fraction(value), Fraction(value)


def _formatted(end: Fraction, spec: str, rounding: str) -> str:
    """Decimal shows every digit unless it is told how many, where a float shows six."""
    if "." not in spec and spec[-1] in "eEfFgG%":
        spec = f"{spec[:-1]}.6{spec[-1]}"
    with localcontext(Context(prec=40, rounding=rounding)) as context:
        return format(context.divide(*end.as_integer_ratio()), spec)
