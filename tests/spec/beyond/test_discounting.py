from fractions import Fraction

import pytest

from structured_rl.api.planning import (
    discounted_values,
)
from structured_rl.formats.examples.draws import Draws
from tests.helpers.worked_models import FOREST, sparse_model


def test_the_values_that_pymdptoolbox_publishes_for_its_forest():
    """From the docstring of its PolicyIteration."""
    assert discounted_values(FOREST, 0.9) == tuple(map(Fraction, ["26.244", "29.484", "33.484"]))


@pytest.mark.parametrize("seed", range(20))
def test_discounted_values_solve_their_equation(seed):
    mdp, discount = sparse_model(Draws(str(seed))), Fraction(seed + 1, 21)
    V = discounted_values(mdp, discount)
    assert tuple(max(k.r + discount * (k.p @ V) for k in mdp.kernels[x]) for x in mdp.states) == V
