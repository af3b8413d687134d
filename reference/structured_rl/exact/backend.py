"""Conversions between Python's rationals and FLINT's, which are faster on long numbers."""

import numbers
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple, cast

from flint import fmpq


@numbers.Rational.register
class _LowestTerms(NamedTuple):
    """Fraction trusts a Rational to be reduced, which spares a second, slower gcd."""

    numerator: int
    denominator: int


def to_flint(value: Fraction | int) -> fmpq:
    return fmpq(value.numerator, value.denominator)


def to_fraction(value: fmpq) -> Fraction:
    return Fraction(cast(numbers.Rational, _LowestTerms(int(value.p), int(value.q))))


def ratio(numerator: int, denominator: int) -> Fraction:
    """Fraction(numerator, denominator). Python's gcd is quadratic, so FLINT reduces the long ones."""
    if denominator.bit_length() < 1000:
        return Fraction(numerator, denominator)
    return to_fraction(fmpq(numerator, denominator))


def exact_sum(terms: Sequence[Fraction]) -> Fraction:
    """Long sums are added in pairs. One term at a time takes quadratic time, because the denominators multiply."""
    if len(terms) < 8:
        return sum(terms[1:], terms[0]) if terms else Fraction(0)
    parts = [to_flint(term) for term in terms]
    while len(parts) > 1:
        parts = [sum(parts[i + 1 : i + 2], parts[i]) for i in range(0, len(parts), 2)]
    return to_fraction(parts[0])
