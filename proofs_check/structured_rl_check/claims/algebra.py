"""Two kinds of proof step that SymPy decides for all values of the symbols.

A hypothesis such as b ≥ a is written into the symbols, as b = a + s with a new s ≥ 0.
"""

from collections.abc import Sequence

import sympy
from sympy import Expr


def positive(names: str) -> Sequence[Expr]:
    return tuple(sympy.symbols(names, positive=True, seq=True))


def nonnegative(names: str) -> Sequence[Expr]:
    return tuple(sympy.symbols(names, nonnegative=True, seq=True))


def real(names: str) -> Sequence[Expr]:
    return tuple(sympy.symbols(names, real=True, seq=True))


def equal(left: Expr, right: Expr) -> bool:
    return bool(sympy.simplify(sympy.expand(left - right)) == 0)


def at_least(left: Expr, right: Expr, square: Expr = sympy.S.Zero) -> bool:
    """left − right − square is a ratio of polynomials with no negative term, and `square` is visibly not negative."""
    numerator, denominator = sympy.fraction(sympy.cancel(left - right - square))
    return bool(
        square.is_nonnegative and sympy.expand(numerator).is_nonnegative and sympy.expand(denominator).is_positive
    )
