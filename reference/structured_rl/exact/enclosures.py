"""Irrational numbers, as recipes that yield rational bounds of any precision.

Arithmetic on `Real` keeps a rational result a Fraction, so formulas are written once for both kinds.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterable, Iterator
from decimal import Context
from fractions import Fraction
from functools import cached_property, partial
from numbers import Integral
from time import process_time
from typing import Any, Protocol, SupportsFloat, TypeAlias, TypeVar, cast, overload

from flint import arb, ctx, fmpq

from structured_rl.errors import InvalidNumber, Undecided
from structured_rl.exact.backend import exact_sum, to_fraction
from structured_rl.exact.comparisons import Comparable
from structured_rl.exact.floats import is_floating
from structured_rl.exact.infinity import INFINITY, Infinity
from structured_rl.exact.rationals import ZERO, Number, rational, to_decimal

DEFAULT_WIDTH = Fraction(1, 10**20)
PRECISION_CAP = 1 << 16
"""Bits of working precision at which refining gives up."""
_ALWAYS_TRIED = 512
_PATIENCE = 0.25
"""Past the bits that are always tried, a comparison starts no finer round after this many seconds of CPU time."""


class _Operator(Protocol):
    """With exact numbers the result is exact. With a float it is a float, and with an array an array of floats."""

    @overload
    def __call__(self, other: Operand, /) -> Real: ...
    @overload
    def __call__(self, other: SupportsFloat, /) -> Any: ...


def _operator(operation: Callable[[Any, Any], Any], reflected: bool = False) -> _Operator:
    def method(self: Enclosure, other: object) -> object:
        if (exact := _as_operand(other)) is not None:
            left, right = (exact, self) if reflected else (self, exact)
            return ZERO if _is_zero_product(operation, left, right) else apply(operation, left, right)
        if is_floating(other):
            return operation(other, float(self)) if reflected else operation(float(self), other)
        return NotImplemented

    return cast(_Operator, method)


class Enclosure(Comparable):
    """A real number between the rationals `lower` and `upper`. Comparing it refines it until the order is certain."""

    def __init__(self, compute: Callable[[int], arb], width: Fraction = DEFAULT_WIDTH) -> None:
        self._compute = compute
        self._width = width
        self._balls: dict[int, arb] = {}

    def __reduce__(self) -> tuple[object, ...]:
        return Enclosure, (self._compute, self._width)

    def _ball(self, bits: int) -> arb:
        """FLINT's precision is shared state. This is what `ctx.workprec` does, in a third of the time."""
        if bits not in self._balls:
            before, ctx.prec = ctx.prec, bits
            try:
                self._balls[bits] = self._compute(bits)
            finally:
                ctx.prec = before
        return self._balls[bits]

    @cached_property
    def _ends(self) -> tuple[Fraction, Fraction]:
        wanted = bits_for(self._width)
        for bits in _precisions(least=wanted):
            if (ball := self._ball(bits)).is_finite() and ball.rel_accuracy_bits() > wanted + 2:
                middle, radius = _dyadic(ball.mid()), _dyadic(ball.rad())
                return to_fraction(middle - radius), to_fraction(middle + radius)
        raise Undecided(f"no enclosure of relative width 2^-{wanted} was reached; the number may be 0")

    @property
    def lower(self) -> Fraction:
        return self._ends[0]

    @property
    def upper(self) -> Fraction:
        return self._ends[1]

    def refine(self, width: Number) -> Enclosure:
        """The same number, with `lower` and `upper` within this relative width."""
        return Enclosure(self._ball, relative_width(width))

    def _approximation(self, digits: int) -> Fraction:
        width = Fraction(1, 10**digits)
        return self.lower if self._width <= width else self.refine(width).lower

    __add__ = _operator(operator.add)
    __sub__ = _operator(operator.sub)
    __mul__ = _operator(operator.mul)
    __truediv__ = _operator(operator.truediv)
    _power = _operator(operator.pow)
    __radd__ = _operator(operator.add, reflected=True)
    __rsub__ = _operator(operator.sub, reflected=True)
    __rmul__ = _operator(operator.mul, reflected=True)
    __rtruediv__ = _operator(operator.truediv, reflected=True)
    __rpow__ = _operator(operator.pow, reflected=True)

    def __pow__(self, exponent: SupportsFloat) -> Real:
        return self._square if type(exponent) is int and exponent == 2 else cast(Real, self._power(exponent))

    @cached_property
    def _square(self) -> Real:
        """Kept, because a learner asks for log² of the same counts at every step."""
        return self._power(2)

    def __pos__(self) -> Enclosure:
        return self

    def __neg__(self) -> Enclosure:
        return apply(operator.neg, self)

    def __abs__(self) -> Enclosure:
        return apply(abs, self)

    def signs(self, other: Comparable | Fraction | int) -> tuple[int, int]:
        """A comparison of balls is true only if it holds for all their points."""
        if not isinstance(other, _EXACT):
            least, greatest = other.signs(self)
            return -greatest, -least
        theirs = Enclosure(partial(_ball, other)) if isinstance(other, Fraction) else other
        for bits in _patient_precisions():
            left = self._ball(bits)
            right = theirs if isinstance(theirs, int) else theirs._ball(bits)
            if left > right:
                return 1, 1
            if left < right:
                return -1, -1
            if left == right:
                return 0, 0
        return -1, 1

    __hash__ = object.__hash__

    def __float__(self) -> float:
        """A number that is too near 0 for a float need not be told from 0."""
        for bits in _precisions(least=0):
            ball = self._ball(bits)
            if ball.is_finite() and (ball.rel_accuracy_bits() > 64 or not float(ball.abs_upper())):
                return float(ball.mid())
        raise Undecided(f"no digit of this number was certain at {PRECISION_CAP} bits")

    def __floor__(self) -> int:
        return floor(self)

    def __ceil__(self) -> int:
        return -floor(-self)

    def __int__(self) -> int:
        return floor(self) if self > 0 else -floor(-self)

    __trunc__ = __int__

    def __round__(self, places: int | None = None) -> float:
        """As for a float: the nearest integer, or the float of the nearest decimal with so many places."""
        scale = Fraction(10) ** (places or 0)
        nearest = floor(self * scale + Fraction(1, 2))
        return nearest if places is None else float(nearest / scale)

    def __repr__(self) -> str:
        if not float(self):
            return "≈0"
        return f"≈{to_decimal(self.lower, Context(prec=15)):g}"


Real: TypeAlias = Fraction | Enclosure
Operand: TypeAlias = Fraction | Enclosure | int
Extended: TypeAlias = Fraction | Enclosure | Infinity
_EXACT = (int, Enclosure, Fraction)
Exact = TypeVar("Exact", bound=Extended | int)


def apply(operation: Callable[..., arb], *operands: Operand) -> Enclosure:
    """The number that `operation` makes of the operands in ball arithmetic."""
    return Enclosure(partial(_evaluate, operation, operands))


def squeeze(bracket: Callable[[int], tuple[Real, Extended]]) -> Enclosure:
    """The number that lies in `bracket(bits)` for all bits, where the brackets close in as bits grow."""
    return Enclosure(partial(_hull, bracket))


def require_exact(value: Exact) -> Exact:
    """Arithmetic with a float gives a float, which must not go on to decide anything."""
    if isinstance(value, float):
        raise TypeError(f"the float {value} has entered an exact computation; write its constants as Fractions")
    return value


def total(terms: Iterable[Real]) -> Real:
    """A sum as one step, so that long sums do not nest."""
    terms = list(terms)
    exact = exact_sum([require_exact(term) for term in terms if not isinstance(term, Enclosure)])
    inexact = [term for term in terms if isinstance(term, Enclosure)]
    return apply(_sum, exact, *inexact) if inexact else exact


def extended_total(terms: Iterable[Extended]) -> Extended:
    terms = list(terms)
    finite = [term for term in terms if term is not INFINITY]
    return total(finite) if len(finite) == len(terms) else INFINITY


def interval(value: Real, width: Fraction = DEFAULT_WIDTH) -> tuple[Fraction, Fraction]:
    """Rational bounds within a relative width. A rational bounds itself."""
    return value.refine(width)._ends if isinstance(value, Enclosure) else (value, value)


def floor(value: Real) -> int:
    """The exact integer part, however close the value is to an integer."""
    if not isinstance(value, Enclosure):
        return math.floor(require_exact(value))
    for bits in _patient_precisions():
        with ctx.workprec(bits):
            if (whole := value._ball(bits).floor().unique_fmpz()) is not None:
                return int(whole)
    raise Undecided("a number could not be told from an integer")


def relative_width(width: Number) -> Fraction:
    if not 0 < (exact := rational(width)) < 1:
        raise InvalidNumber(f"a relative width lies strictly between 0 and 1, and {width} does not")
    return exact


def bits_for(width: Fraction) -> int:
    """A number of bits with 2^-bits ≤ width."""
    return width.denominator.bit_length() - width.numerator.bit_length() + 1


def _precisions(least: int) -> Iterator[int]:
    bits = 128
    while bits <= max(PRECISION_CAP, 8 * least):
        if bits > least:
            yield bits
        bits *= 2


def _patient_precisions() -> Iterator[int]:
    """Two equal numbers agree at every precision. Inside a recipe, a comparison must be finer than the recipe."""
    yield 128
    start = process_time()
    for bits in _precisions(least=128):
        if bits > max(_ALWAYS_TRIED, 4 * ctx.prec) and process_time() - start > _PATIENCE:
            return
        yield bits


def _as_operand(value: object) -> Operand | None:
    """The value if it is exact, with NumPy's integers as Python's."""
    if isinstance(value, _EXACT):
        return value
    return int(value) if isinstance(value, Integral) else None


def _is_zero_product(operation: object, left: Operand, right: Operand) -> bool:
    """Such a result is rational, and so is returned exactly."""
    return operation in (operator.mul, operator.truediv) and (not left or (not right and operation is operator.mul))


def _ball(value: Operand, bits: int) -> arb:
    if isinstance(value, Enclosure):
        return value._ball(bits)
    if type(value) is int:
        return arb(value)
    top, bottom = require_exact(value).as_integer_ratio()
    return arb(int(top)) / int(bottom)


def _evaluate(operation: Callable[..., arb], operands: tuple[Operand, ...], bits: int) -> arb:
    return operation(*[_ball(operand, bits) for operand in operands])


def _hull(bracket: Callable[[int], tuple[Real, Extended]], bits: int) -> arb:
    low, high = bracket(bits)
    return arb("nan") if high is INFINITY else _ball(low, bits).union(_ball(high, bits))


def _sum(first: arb, *rest: arb) -> arb:
    return sum(rest, first)


def _dyadic(point: arb) -> fmpq:
    mantissa, exponent = point.man_exp()
    return fmpq(mantissa) * fmpq(2) ** int(exponent)
