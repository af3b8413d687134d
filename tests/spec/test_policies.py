from fractions import Fraction as F

import structured_rl as srl
from structured_rl.exact.distributions import Vector
from structured_rl.spec.policies import bellman, optimal_bellman
from tests.helpers.worked_models import (
    CHOICE,
)


def test_a_randomised_policy():
    """Leaving state 0 once in four steps gives μ = (4/5, 1/5), and state 0 pays 3/4 · 2/5 + 1/4."""
    assert srl.evaluate(CHOICE, [["3/4", "1/4"], 0]).gain == (F(11, 25),) * 2


def test_bellman_operators():
    h = Vector([F(2), F(5)])
    assert bellman(CHOICE, h) == ((F(12, 5), 6), (2,))
    assert optimal_bellman(CHOICE, h) == (6, 2)
