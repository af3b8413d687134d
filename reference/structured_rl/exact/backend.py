"""To and from FLINT's rationals, which are faster than Python's in matrices and on long numbers."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from numbers import Rational
from typing import cast

from flint import fmpq, fmpz


@Rational.register
@dataclass(slots=True)
class _LowestTerms:
    """Fraction takes the parts of a Rational as they are. Two integers it would reduce again, in quadratic time."""

    numerator: int
    denominator: int


def to_flint(value: Fraction | int) -> fmpq:
    return fmpq(int(value.numerator), int(value.denominator))  # The parts may be NumPy's integers.


def to_fraction(value: fmpq) -> Fraction:
    return Fraction(cast(Rational, _LowestTerms(int(value.p), int(value.q))))


def gcd(numbers: Collection[int]) -> int:
    """Python's takes quadratic time, which shows from several thousand bits on."""
    if max(numbers, default=0).bit_length() < 10_000:
        return math.gcd(*numbers)
    return int(reduce(fmpz.gcd, numbers, fmpz(0)))


def exact_sum(terms: Sequence[Fraction]) -> Fraction:
    """Long sums are added in pairs. One term at a time takes quadratic time, because the denominators multiply."""
    if len(terms) < 8:
        return sum(terms[1:], terms[0]) if terms else Fraction(0)
    parts = [to_flint(term) for term in terms]
    while len(parts) > 1:
        parts = [sum(parts[i + 1 : i + 2], parts[i]) for i in range(0, len(parts), 2)]
    return to_fraction(parts[0])
