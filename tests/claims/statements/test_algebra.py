"""SymPy's two kinds of step refuse what is false."""

from sympy import Rational, symbols

from structured_rl_check.claims.statements.algebra import at_least, equal, paper_weight, sharp_weight

a, b = symbols("a b", nonnegative=True)
p = symbols("p", positive=True)


def test_false_steps_are_refused():
    assert at_least(a**2 + b**2, 2 * a * b, (a - b) ** 2)
    assert not at_least(a**2 + b**2, 3 * a * b, (a - b) ** 2)
    assert not at_least(a, b, a - b)
    assert not at_least(symbols("r", real=True), 0)
    assert not at_least(1 / (p - 1), 0)
    assert not at_least(p / (p + 1), 1)
    assert equal((p**2 - 1) / (p + 1), p - 1)
    assert not equal(p + 1, p)


def test_the_factor_4_between_the_weights_cannot_be_improved():
    assert at_least(sharp_weight(p, 0), 4 * paper_weight(p, 0))
    assert not at_least(sharp_weight(p, 0), Rational(401, 100) * paper_weight(p, 0))
