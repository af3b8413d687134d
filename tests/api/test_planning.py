from fractions import Fraction

import pytest

from structured_rl import MDP, InputError
from structured_rl.api.planning import (
    discounted_values,
    horizon_values,
    kl_optimistic_mean,
    optimistic_gain,
    optimistic_mean,
)
from tests.helpers.worked_models import FOREST


def test_the_forest_over_a_few_steps():
    """With one step left it cuts at age 1 and waits at age 2. With two left it waits everywhere."""
    assert horizon_values(FOREST, 0) == (0, 0, 0)
    assert horizon_values(FOREST, 1) == discounted_values(FOREST, 0) == (0, 1, 4)
    assert horizon_values(FOREST, 2) == tuple(map(Fraction, ["0.9", "3.6", "7.6"]))


def test_one_radius_serves_for_all_pairs():
    """Each state sends 1/8 of its mass to the one that pays, which then is never left."""
    two_sinks = MDP([[[1, 0]], [[0, 1]]], [[0], [1]])
    assert optimistic_gain(two_sinks, "1/4") == (1, 1)
    assert optimistic_gain(two_sinks, 0) == (0, 1)


@pytest.mark.parametrize(
    ("function", "arguments", "message"),
    [
        (discounted_values, (FOREST, 1), "below 1"),
        (discounted_values, (FOREST, -0.5), "at least 0"),
        (horizon_values, (FOREST, 2.5), "whole number"),
        (optimistic_mean, ([1], [0, 1], 1), "2 values for 1 outcomes"),
        (optimistic_mean, ([0.5, 0.4], [0, 1], 1), "sum"),
        (kl_optimistic_mean, ([1], [0], -1), "negative"),
        (optimistic_gain, (FOREST, [[1, 1]]), "one radius for each"),
    ],
)
def test_bad_input_is_refused(function, arguments, message):
    with pytest.raises(InputError, match=message):
        function(*arguments)
