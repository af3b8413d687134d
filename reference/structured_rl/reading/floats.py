"""The fraction that a rounded number stands for. Each number is judged by its own digits and type.

A decimal of 7 or more digits or places stands for the simple fraction that prints as it. A fraction is simple if about one
number in a thousand would come so close to one like it by chance.
"""

import math
from array import array
from collections.abc import Iterable, Iterator
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache

from structured_rl.exact.rationals import ZERO, is_decimal, rational

TYPED_DIGITS = 6
"""A decimal with so few means what is written."""
DOUBLE_ERROR = Fraction(9, 10**16)
"""What a few operations in floats add. It is just below 1e-15, so that a typed 0.500000000000001 stays above 1/2."""
SINGLE_ERROR = Fraction(2, 10**7)
MOST_PLACES = 10
"""Those of a decimal that counts as simple."""

_CHANCE = Fraction(1, 1000)
_DOUBLE_DIGITS = 15
_MOST_DIGITS = 60


def as_meant(number: object, is_single: bool = False) -> Fraction:
    """0.3333333 is 1/3, and 0.1 + 0.2 is 3/10. `is_single` says that it was computed in single precision."""
    if not is_decimal(number):
        return rational(number)
    return _decimal_as_meant(str(number), is_single or has_single_type(number))


@lru_cache(maxsize=1024)
def _decimal_as_meant(text: str, is_single: bool) -> Fraction:
    written, digits = rational(text), _digits(text)
    is_typed = digits <= TYPED_DIGITS and 10**TYPED_DIGITS % written.denominator == 0
    if (is_typed and not is_single) or digits > _MOST_DIGITS:
        return written
    is_double = digits >= _DOUBLE_DIGITS and _prints_as(float(text), text)
    if is_double and _digits(shortest := repr(float(text))) < _DOUBLE_DIGITS:  # Such as 0.33333333300000001.
        return _decimal_as_meant(shortest, is_single)
    if _is_residue(written, is_single):
        return ZERO
    size = max(int(abs(written)), 1)
    if is_single or _spells_a_single(text):
        for simple in _simple_fractions(written, Fraction(size, 2**24)):
            # Nobody types a single in full, but a program may mean 0.5 + 2**-23.
            is_computed = digits > 9 and simple != _single(simple) and abs(simple - written) <= SINGLE_ERROR * size
            if is_computed or _single(simple) == _single(text):
                return simple
    if is_single:
        error = SINGLE_ERROR * size
    elif is_double:
        error = DOUBLE_ERROR * size
    else:
        error = Fraction(10) ** (Decimal(text).adjusted() + 1 - digits) / 2  # Half a unit of the last digit.
    return next((simple for simple in _simple_fractions(written, error) if abs(simple - written) <= error), written)


def _simple_fractions(written: Fraction, error: Fraction) -> Iterator[Fraction]:
    """The nearest fraction and the nearest decimal among so few that a match within `error` is no chance."""
    if count := _CHANCE // max(error, DOUBLE_ERROR):
        places = min(len(str(count)) - 1, MOST_PLACES)
        yield from filter(None, [written.limit_denominator(math.isqrt(count)), round(written, places)])


def _is_residue(written: Fraction, is_single: bool) -> bool:
    """What is left of 1 - 0.7 - 0.3 is a few units of a last binary place, and a truly small number almost never is."""
    error, units = (SINGLE_ERROR, 2**29) if is_single else (DOUBLE_ERROR, 2**58)
    if abs(written) > error:
        return False
    whole = round(written * units)
    return whole != 0 and abs(written * units - whole) < Fraction(1, 10**5)


def are_singles(numbers: Iterable[object]) -> bool:
    """Whether these may have come from single precision, in its own type, as text, or widened to doubles."""
    is_long = False
    for number in filter(is_decimal, numbers):
        if has_single_type(number):
            return True
        if not _prints_as(_single(text := str(number)), text):
            return False
        is_long = is_long or _digits(text) > TYPED_DIGITS
    return is_long


def has_single_type(number: object) -> bool:
    return getattr(number, "itemsize", None) == 4


def _spells_a_single(text: str) -> bool:
    """In full, or in the fewest digits. So a typed 0.100000001 is none, since its single is spelt 0.1."""
    single, digits = _single(text), _digits(text)
    return _prints_as(single, text) and (digits > 9 or _single(f"{single:.{digits - 1}g}") != single)


def _single(number: str | Fraction) -> float:
    return array("f", [float(number)])[0]


def _prints_as(value: float, text: str) -> bool:
    return Decimal(f"{value:.{min(_digits(text), _MOST_DIGITS)}g}") == Decimal(text)


def _digits(text: str) -> int:
    """The significant digits of a decimal."""
    mantissa = text.lower().partition("e")[0]
    return len(mantissa.replace(".", "").strip().lstrip("+-").strip("0"))
