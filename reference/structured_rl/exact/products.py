"""Sums of products of rationals, reduced once at the end."""

from collections.abc import Iterable
from fractions import Fraction
from math import gcd


def sum_of_products(terms: Iterable[tuple[Fraction | int, Fraction | int]]) -> Fraction:
    """Σ a · b."""
    numerator, denominator = 0, 1
    for a, b in terms:
        a_top, a_bottom = a.as_integer_ratio()
        b_top, b_bottom = b.as_integer_ratio()
        bottom = a_bottom * b_bottom
        shared = gcd(bottom, denominator)
        numerator = numerator * (bottom // shared) + a_top * b_top * (denominator // shared)
        denominator *= bottom // shared
    return Fraction(numerator, denominator)
