"""The point at infinity of the non-negative half-line, with ∞ · 0 = 0."""

import enum
import math
from fractions import Fraction
from typing import Final


class Infinity(enum.Enum):
    INFINITY = "∞"

    def __add__(self, other: object) -> "Infinity":
        return self

    def __mul__(self, other: object) -> "Infinity | Fraction":
        return Fraction(0) if other == 0 else self

    __radd__ = __add__
    __rmul__ = __mul__

    def __rtruediv__(self, other: object) -> Fraction:
        return Fraction(0)

    def __lt__(self, other: object) -> bool:
        return False

    def __le__(self, other: object) -> bool:
        return _is_infinite(other)

    def __gt__(self, other: object) -> bool:
        return not _is_infinite(other)

    def __ge__(self, other: object) -> bool:
        return True

    def __float__(self) -> float:
        return math.inf

    def __repr__(self) -> str:
        return "∞"

    __str__ = __repr__


INFINITY: Final = Infinity.INFINITY


def spells_infinity(value: object) -> bool:
    """Whether an input means ∞. Rationals are not printed to find out, since a long one cannot be."""
    return not isinstance(value, Fraction | int) and str(value).lower() in ("inf", "infinity", "∞")


def _is_infinite(value: object) -> bool:
    return value is INFINITY or (isinstance(value, float) and value == math.inf)
