"""Rationals: reading them exactly, and writing them at any length."""

import numbers
import re
import reprlib
from decimal import Context, Decimal
from fractions import Fraction
from functools import lru_cache
from typing import SupportsFloat, TypeAlias

from flint import fmpq, fmpz

from structured_rl.errors import InvalidNumber, PastLimit
from structured_rl.exact.backend import to_flint, to_fraction

Number: TypeAlias = SupportsFloat | str

ZERO = Fraction(0)
ONE = Fraction(1)
MAX_DIGITS = 1_000_000
MAX_EXPONENT = 10_000

_FRACTION = re.compile(r"([-+]?)([0-9]++)\s*+/\s*+([0-9]++)")
_DECIMAL = re.compile(r"([-+]?)(?=\.?[0-9])([0-9]*+)\.?([0-9]*+)(?:[eE]([-+]?[0-9]++))?")


class NumberPastLimit(InvalidNumber, PastLimit):
    """A number has too many digits, or too large an exponent."""


def rational(value: object) -> Fraction:
    """The number as written: 0.1 and "0.1" are both 1/10. Its parts are plain ints, which cannot overflow."""
    if type(value) is Fraction and type(value.numerator) is int and type(value.denominator) is int:
        return value
    if isinstance(value, str | float | Decimal):
        return _parse(str(value))
    if isinstance(value, numbers.Rational) and not isinstance(value, bool):
        return Fraction(int(value.numerator), int(value.denominator))
    if is_decimal(value):
        return _parse(str(value))
    raise InvalidNumber(f"{reprlib.repr(value)} is not a number")


def is_decimal(value: object) -> bool:
    """Whether it is a float of any kind, or is written with a point or an exponent. Only these can be rounded."""
    if isinstance(value, str):
        return any(mark in value for mark in ".eE")
    return isinstance(value, numbers.Number) and not isinstance(value, numbers.Rational)


@lru_cache(maxsize=256)
def _parse(written: str) -> Fraction:
    if len(written) > MAX_DIGITS:
        raise _refusal(written, f"has more than {MAX_DIGITS:,} digits", NumberPastLimit)
    if match := _DECIMAL.fullmatch(written.strip()):
        sign, whole, places, power = match.groups("0")
        exponent = _integer(power.removeprefix("+"))
        if abs(exponent) > MAX_EXPONENT:
            raise _refusal(written, f"has an exponent beyond ±{MAX_EXPONENT:,}", NumberPastLimit)
        numerator = _integer(whole + places) * 10 ** max(exponent - len(places), 0)
        denominator = 10 ** max(len(places) - exponent, 0)
    elif match := _FRACTION.fullmatch(written.strip()):
        sign, numerator, denominator = match[1], _integer(match[2]), _integer(match[3])
        if denominator == 0:
            raise _refusal(written, "divides by zero")
    elif written.strip().lstrip("+-").lower() in ("nan", "inf", "infinity"):
        raise _refusal(written, "is not a finite number")
    else:
        raise _refusal(written, "is not a number; write an integer, a decimal or a fraction like 1/3")
    return to_fraction(fmpq(-numerator if sign == "-" else numerator, denominator))


def _integer(digits: str) -> int:
    """Like int, which refuses more than 4,300 digits."""
    return int(digits) if len(digits) < 600 else int(fmpz(digits))


def _refusal(written: str, cause: str, kind: type[InvalidNumber] = InvalidNumber) -> InvalidNumber:
    return kind(f"{reprlib.repr(written)} {cause}")


def exact_text(value: Fraction | int) -> str:
    """Like str, which refuses more than 4,300 digits."""
    return str(to_flint(value))


def plain_text(value: Fraction) -> str:
    """Exact, as a decimal if 20 places hold it, since other programs seldom read fractions."""
    scaled, remainder = divmod(abs(value.numerator) * 10**20, value.denominator)
    if remainder:
        return exact_text(value)
    digits = exact_text(scaled).zfill(21)
    return "-" * (value < 0) + f"{digits[:-20]}.{digits[-20:]}".rstrip("0").removesuffix(".")


def to_decimal(value: Fraction, context: Context) -> Decimal:
    """Rounded to the context's precision, at a cost that does not grow quadratically with the fraction."""
    spare = min(value.numerator.bit_length(), value.denominator.bit_length()) - 4 * context.prec - 64
    top, bottom = (Decimal(str(fmpz(part >> max(spare, 0)))) for part in value.as_integer_ratio())
    return context.divide(top, bottom)


def short_text(value: Fraction, digits: int = 6) -> str:
    """A short fraction as it is, and a long one as a decimal marked as rounded."""
    if abs(value.numerator) < 10 ** (digits + 1) and value.denominator < 10**5:
        return str(value)
    return f"≈{to_decimal(value, Context(prec=digits)):g}"
