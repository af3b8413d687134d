"""Rationals: reading them exactly, and writing them at any length."""

import numbers
import re
import reprlib
from decimal import Context, Decimal, InvalidOperation
from fractions import Fraction
from typing import SupportsFloat, TypeAlias

from flint import fmpq, fmpz

from structured_rl.exact.backend import to_flint, to_fraction
from structured_rl.exact.errors import InvalidNumber

Number: TypeAlias = SupportsFloat | str

ZERO = Fraction(0)
ONE = Fraction(1)
MAX_DIGITS = 1_000_000
MAX_EXPONENT = 10_000

_FRACTION = re.compile(r"\s*(-?)\+?([0-9]+)\s*/\s*([0-9]+)\s*")


def rational(value: object) -> Fraction:
    """The number as written: 0.1 and "0.1" are both 1/10. Its parts are plain ints, which cannot overflow."""
    if type(value) is Fraction and type(value.numerator) is int and type(value.denominator) is int:
        return value
    if isinstance(value, numbers.Rational) and not isinstance(value, bool):
        return Fraction(int(value.numerator), int(value.denominator))
    if isinstance(value, str | Decimal | numbers.Real):
        return _parse(str(value))
    raise InvalidNumber(f"{reprlib.repr(value)} is not a number")


def _parse(written: str) -> Fraction:
    shown = reprlib.repr(written)
    if len(written) > MAX_DIGITS:
        raise InvalidNumber(f"{shown} has more than {MAX_DIGITS:,} digits")
    if match := _FRACTION.fullmatch(written):
        if not match[3].strip("0"):
            raise InvalidNumber(f"{shown} divides by zero")
        return to_fraction(fmpq(fmpz(match[1] + match[2]), fmpz(match[3])))
    try:
        negative, digits, exponent = Decimal(written).as_tuple()
    except InvalidOperation:
        raise InvalidNumber(f"{shown} is not a number; write an integer, a decimal or a fraction like 1/3") from None
    if isinstance(exponent, str):
        raise InvalidNumber(f"{shown} is not a finite number")
    if abs(exponent + len(digits) - 1) > MAX_EXPONENT:
        raise InvalidNumber(f"{shown} has an exponent beyond ±{MAX_EXPONENT:,}")
    return to_fraction(fmpq(fmpz("-" * negative + "".join(map(str, digits)))) * fmpq(10) ** exponent)


def exact_text(value: Fraction | int) -> str:
    """Like str, which refuses more than 4,300 digits."""
    return str(to_flint(value))


def to_decimal(value: Fraction, context: Context) -> Decimal:
    """Rounded to the context's precision, at a cost that does not grow quadratically with the fraction."""
    spare = min(value.numerator.bit_length(), value.denominator.bit_length()) - 4 * context.prec - 64
    return context.divide(value.numerator >> max(spare, 0), value.denominator >> max(spare, 0))


def short_text(value: Fraction, digits: int = 6) -> str:
    """A short fraction as it is, and a long one as a decimal marked as rounded."""
    if abs(value.numerator) < 10**7 and value.denominator < 10**5:
        return str(value)
    return f"≈{to_decimal(value, Context(prec=digits)):g}"
