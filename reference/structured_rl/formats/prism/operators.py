"""PRISM's operators and functions, on exact numbers. One that has no value raises an ArithmeticError."""

import math
import operator
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any

from structured_rl.exact.enclosures import Enclosure, Operand, Real
from structured_rl.exact.functions import log, power

MAX_BITS = 100_000


def require_short(value: Operand, exponent: int = 1) -> Operand:
    if not isinstance(value, Enclosure) and (_bits(value) - 1) * abs(exponent) > MAX_BITS:
        raise OverflowError(f"has more than {MAX_BITS:,} binary digits")
    return value


def _bits(value: Fraction | int) -> int:
    return max(value.numerator.bit_length(), value.denominator.bit_length())


def _divide(left: Operand, right: Operand) -> Real:
    if right == 0:
        raise ZeroDivisionError("divides by zero")
    return Fraction(left) / right if isinstance(left, int) else left / right


def _modulo(i: Operand, n: Operand) -> Operand:
    """From 0 to n − 1, also for a negative i."""
    if isinstance(i, Enclosure) or isinstance(n, Enclosure) or i.denominator != 1 or n.denominator != 1 or n <= 0:
        raise ArithmeticError("needs two integers, of which the second is positive")
    return i % n


def _power(base: Operand, exponent: Operand) -> Operand:
    if isinstance(exponent, Enclosure):
        raise ArithmeticError("has an irrational exponent")
    if exponent < 0:
        return _divide(1, _power(base, -exponent))
    require_short(base, exponent.numerator)
    if exponent.denominator == 1:
        return base**exponent.numerator
    if isinstance(base, Enclosure) or base < 0:
        raise ArithmeticError("takes a root of a negative or irrational number")
    return power(Fraction(base), Fraction(exponent))


def _logarithm(value: Operand, base: Operand) -> Real:
    """A rational result is returned as such, so that floor(log(8, 2)) can be decided."""
    if value <= 0 or base <= 0:
        raise ArithmeticError("needs two positive numbers")
    quotient = _divide(log(value), log(base))
    if isinstance(value, Enclosure) or isinstance(base, Enclosure) or not isinstance(quotient, Enclosure):
        return quotient
    # If it is p/q, then value = cᵖ and base = c^q for a rational c ≠ 1, which bounds p and q.
    guess = quotient.lower.limit_denominator(_bits(base))
    is_exact = abs(guess.numerator) <= _bits(value) and _power(base, guess) == value
    return guess if is_exact else quotient


ARITHMETIC: Mapping[str, Callable[[Any, Any], Operand]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": _divide,
    "^": _power,
    "%": _modulo,
}
COMPARISONS: Mapping[str, Callable[[Any, Any], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "!=": operator.ne,
    "<=>": operator.eq,
}
FUNCTIONS: Mapping[str, tuple[Callable[..., Operand], int, float]] = {
    "min": (lambda *values: min(values), 1, math.inf),
    "max": (lambda *values: max(values), 1, math.inf),
    "floor": (math.floor, 1, 1),
    "ceil": (math.ceil, 1, 1),
    "round": (lambda value: math.floor(value + Fraction(1, 2)), 1, 1),
    "pow": (_power, 2, 2),
    "mod": (_modulo, 2, 2),
    "log": (_logarithm, 2, 2),
}
"""Each with the least and the greatest number of its arguments."""
