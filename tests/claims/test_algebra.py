"""The proof steps refuse what is false, and their formulas are those of the specification."""

from fractions import Fraction

from sympy import Rational, log

import structured_rl as srl
from structured_rl.spec import relaxations
from structured_rl_check.claims import proofs
from structured_rl_check.claims.algebra import at_least, equal, nonnegative, positive, real


def test_false_steps_are_refused():
    (a, b), (p,), (r,) = nonnegative("a b"), positive("p"), real("r")
    assert at_least(a**2 + b**2, 2 * a * b, (a - b) ** 2)
    assert not at_least(a**2 + b**2, 3 * a * b, (a - b) ** 2)
    assert not at_least(a, b, a - b)
    assert not at_least(r, 0)
    assert not at_least(1 / (p - 1), 0)
    assert not at_least(p / (p + 1), 1)
    assert equal(log(p**2), 2 * log(p))
    assert not equal(log(p + 1), log(p))


def test_the_constants_of_the_proofs_cannot_be_improved():
    (gap,) = positive("delta")
    assert not at_least(proofs.sharp_weight(gap), Rational(401, 100) * proofs.paper_weight(gap, 0))


def test_the_proofs_speak_of_the_weights_that_the_specification_computes():
    setting, z, c = srl.setting(srl.load("two-cluster")[0]), (0, 0), Fraction(1, 50)
    gap, span = Rational(setting.gap(z)), Rational(setting.span)
    assert proofs.paper_weight(gap, Rational(c), span) == Rational(relaxations.paper_weight(setting, z, z, c))
    shortfall = gap - (1 + span / 2) * Rational(c)
    assert proofs.sharp_weight(shortfall, span) == Rational(relaxations.sharp_weight(setting, z, z, c))
