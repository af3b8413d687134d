"""The fraction that a rounded number stands for. Each number is judged by its own digits and type.

A decimal of 7 or more digits or places stands for the simple fraction that prints as it, directly or by way of a
single. A fraction is simple if chance would bring at most about one number in a thousand so close to one like it.
"""

import math
from array import array
from collections.abc import Iterable, Iterator
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache

from structured_rl.exact.backend import to_flint
from structured_rl.exact.rationals import ZERO, is_decimal, rational

TYPED_DIGITS = 6
"""A decimal with so few means what is written."""
MOST_PLACES = 10
"""Those of a decimal that counts as simple."""

# A number's precision is one over the most that rounding has moved it. These allow for a few operations in floats.
DOUBLE = 10**16 // 9  # Just above 1e15, so that a typed 0.500000000000001 stays above 1/2.
SINGLE = 10**7 // 2
_ODDS = 1000
_MOST_DIGITS = 60


def as_meant(number: object, is_single: bool = False) -> Fraction:
    """0.3333333 is 1/3, and 0.1 + 0.2 is 3/10. `is_single` says that it was computed in single precision."""
    if not is_decimal(number):
        return rational(number)
    return _decimal_as_meant(str(number), is_single or has_single_type(number))


@lru_cache(maxsize=1024)
def _decimal_as_meant(text: str, is_single: bool) -> Fraction:
    written, digits = rational(text), _digits(text)
    if digits > _MOST_DIGITS:
        return written
    if _is_residue(written, is_single):
        return ZERO
    is_double = digits >= 15 and _prints_as(float(text), text)
    shortest = repr(float(text)) if is_double else text  # 0.33333333300000001 is 0.333333333 again.
    return next(_origins(shortest, is_single, is_double), written)


def _origins(text: str, is_single: bool, is_double: bool) -> Iterator[Fraction]:
    """The simple fractions that may have been rounded to this decimal, with the coarsest rounding first."""
    value, digits = rational(text), _digits(text)
    is_typed = digits <= TYPED_DIGITS and 10**TYPED_DIGITS % value.denominator == 0
    size = max(abs(value.numerator) // value.denominator, 1)
    if is_single or (not is_typed and _spells_a_single(text, digits)):
        for simple in _simple_fractions(value, SINGLE // size, stored=2**24 // size):
            # Nobody types a single in full, but a program may mean 0.5 + 2**-23.
            is_computed = is_single or (digits > 9 and simple != _single(simple))
            if is_computed or _single(simple) == _single(text):
                yield simple
    if is_typed:
        yield value
    printed = 2 * 10 ** max(digits - 1 - Decimal(text).adjusted(), 0)  # Half a unit of the last digit.
    if not is_double or printed < DOUBLE // size:
        yield from _simple_fractions(value, printed * 5 // 6, stored=printed)  # What was printed was already rounded.
    if is_double:
        yield from _simple_fractions(value, DOUBLE // size)


def _simple_fractions(value: Fraction, precision: int, stored: int = 0) -> Iterator[Fraction]:
    """The nearest fraction and the nearest decimal, if within 1/precision, among so few that this is no chance.

    How few follows from the precision with which the number is `stored`, where arithmetic has lost some of that.
    """
    if count := min(stored or precision, DOUBLE) // _ODDS:
        places = min(len(str(count)) - 1, MOST_PLACES)
        for simple in value.limit_denominator(math.isqrt(count)), round(value, places):
            if simple and abs(to_flint(simple) - to_flint(value)) * precision <= 1:
                yield simple


def _is_residue(written: Fraction, is_single: bool) -> bool:
    """What is left of 1 - 0.7 - 0.3 is a few units of a last binary place, and a truly small number almost never is."""
    precision, units = (SINGLE, 2**29) if is_single else (DOUBLE, 2**58)
    if abs(written.numerator) * precision > written.denominator:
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


def _spells_a_single(text: str, digits: int) -> bool:
    """In full, or in the fewest digits. So a typed 0.100000001 is none, since its single is spelt 0.1."""
    single = _single(text)
    return _prints_as(single, text) and (digits > 9 or _single(f"{single:.{digits - 1}g}") != single)


def _single(number: str | Fraction) -> float:
    return array("f", [float(number)])[0]


def _prints_as(value: float, text: str) -> bool:
    return Decimal(f"{value:.{min(_digits(text), _MOST_DIGITS)}g}") == Decimal(text)


def _digits(text: str) -> int:
    """The significant digits of a decimal."""
    mantissa = text.lower().partition("e")[0]
    return len(mantissa.replace(".", "").strip().lstrip("+-").strip("0"))
