"""Logarithms, powers and rounding of real numbers. A result that is rational is returned exactly."""

from collections.abc import Iterable
from fractions import Fraction
from functools import lru_cache

from flint import arb, fmpz

from structured_rl.exact.enclosures import Enclosure, Operand, Real, apply, floor
from structured_rl.exact.rationals import ZERO

_LARGEST_POWER = 200


def log(value: Operand) -> Real:
    """The natural logarithm of a positive number."""
    if type(value) is int:
        return _log_of_count(value)
    return ZERO if _is_rational(value, 1) else apply(_log, value)


@lru_cache(maxsize=512)
def _log_of_count(count: int) -> Real:
    """From one step of a learner to the next, nearly all its counts stay the same."""
    return ZERO if count == 1 else apply(_log, count)


def log_sum(terms: Iterable[tuple[Fraction | int, Operand]]) -> Real:
    """Σ weight · log(value) over (weight, value), for positive values."""
    kept = [(weight, value) for weight, value in terms if weight != 0 and not _is_rational(value, 1)]
    operands = [part for term in kept for part in term]
    return apply(_weighted_logs, *operands) if operands else ZERO


def power(base: Fraction, exponent: Fraction) -> Real:
    """base^exponent, for base ≥ 0 and exponent > 0."""
    top, bottom = (_integer_root(part, exponent.denominator) for part in (base.numerator, base.denominator))
    if top is None or bottom is None:
        return apply(_power, base, exponent)
    return Fraction(top, bottom) ** exponent.numerator


def product_of_powers(first: tuple[Fraction, Fraction], second: tuple[Fraction, Fraction]) -> Real:
    """a^s · b^t for (a, s) and (b, t). It is taken as one root, because a product of irrationals can be rational."""
    (a, s), (b, t) = first, second
    degree = s.denominator * t.denominator
    if max(s, t) * degree > _LARGEST_POWER:
        return power(a, s) * power(b, t)
    return power(a ** int(s * degree) * b ** int(t * degree), Fraction(1, degree))


def positive_part(value: Real) -> Real:
    """[u]₊ = max(0, u)."""
    return value if value > 0 else ZERO


def minimum(left: Real, right: Real) -> Real:
    """The smaller number, without having to separate two irrationals that may be equal."""
    if isinstance(left, Enclosure) and isinstance(right, Enclosure):
        return apply(_minimum, left, right)
    return left if left <= right else right


def maximum(values: Iterable[Real]) -> Real:
    """The largest of some non-negative numbers, or 0, again without separating irrationals."""
    values = list(values)
    exact = max((value for value in values if not isinstance(value, Enclosure)), default=ZERO)
    inexact = [value for value in values if isinstance(value, Enclosure) and value > exact]
    return apply(_maximum, *inexact) if inexact else exact


def round_down(value: Real, bits: int) -> Fraction:
    """The largest number of `bits` significant binary digits that is at most the value."""
    if _is_rational(value, 0):
        return ZERO
    near = abs(value.lower if isinstance(value, Enclosure) else value)
    scale = Fraction(2) ** (bits + 2 - near.numerator.bit_length() + near.denominator.bit_length())
    # The first floor keeps spare digits, so the result does not depend on the estimate `near`.
    whole = floor(value * scale)
    spare = whole.bit_length() - bits
    return (whole >> spare << spare) / scale


def round_up(value: Real, bits: int) -> Fraction:
    return -round_down(-value, bits)


def _is_rational(value: Operand, wanted: int) -> bool:
    """An enclosure is not refined to find out."""
    return not isinstance(value, Enclosure) and value == wanted


def _integer_root(value: int, degree: int) -> int | None:
    if degree == 1 or value < 2:
        return value
    if degree > value.bit_length():
        return None
    root = int(fmpz(value).root(degree))
    return root if root**degree == value else None


def _log(value: arb) -> arb:
    return value.log()


def _weighted_logs(*operands: arb) -> arb:
    return sum((weight * value.log() for weight, value in zip(operands[::2], operands[1::2])), arb(0))


def _power(base: arb, exponent: arb) -> arb:
    return base**exponent


def _minimum(left: arb, right: arb) -> arb:
    return left.min(right)


def _maximum(largest: arb, *others: arb) -> arb:
    for other in others:
        largest = largest.max(other)
    return largest
