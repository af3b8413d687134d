"""A typed doorway to SymPy, which is imported only when an expression is asked for."""

from collections.abc import Iterable
from fractions import Fraction
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sympy import Expr


def log_sum_expression(terms: Iterable[tuple[Fraction, Fraction]] | None) -> "Expr":
    """Σ weight · log(value) over (weight, value), or ∞ for None."""
    import sympy

    if terms is None:
        return sympy.oo
    return sympy.Add(*(sympy.Rational(weight) * sympy.log(sympy.Rational(value)) for weight, value in terms))
