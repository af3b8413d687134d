import math
from fractions import Fraction

import numpy as np
import pytest

from structured_rl import INFINITY, MDP, InputError, load
from structured_rl.api.planning import (
    discounted_values,
    horizon_values,
    kl_optimistic_mean,
    optimistic_gain,
    optimistic_mean,
)
from structured_rl.spec import regret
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


def test_our_own_rows_are_read_as_their_probabilities():
    """The row of waiting at age 1 is (1/10, 0, 9/10)."""
    for row in FOREST[1, 0].p, {0: 0.1, 2: 0.9}:
        assert optimistic_mean(row, [0, 5, 1], "2/5") == Fraction(9, 5)
        assert kl_optimistic_mean(row, [0, 5, 1], 1) is kl_optimistic_mean([0.1, 0, 0.9], [0, 5, 1], 1)
    with pytest.raises(InputError, match="outcome 2 is not one of"):
        optimistic_mean(FOREST[1, 0].p, [0, 1], 1)


@pytest.mark.parametrize("radius", [math.inf, INFINITY, "inf", np.float32("inf")])
def test_an_infinite_radius_allows_every_law(radius):
    assert optimistic_mean([1, 0], [2, 7], radius) == kl_optimistic_mean([1, 0], [2, 7], radius) == 7
    assert optimistic_gain(FOREST, radius) == optimistic_gain(FOREST, [[radius, 0]] * 3) == (4, 4, 4)
    with pytest.raises(InputError):
        optimistic_mean([1, 0], [2, 7], -math.inf)


def test_tied_kl_indices_can_be_compared():
    indices = [kl_optimistic_mean([0.5, 0.5], [0, 1], "1/10") for _ in range(2)]
    assert max(indices) == indices[1]


@pytest.mark.parametrize("name", ["river-swim", "queue", "garnet"])
def test_scaling_the_rewards_changes_no_value(name):
    mdp, _ = load(name)
    assert horizon_values(mdp, 60) == regret.optimal_value(mdp, 60)
