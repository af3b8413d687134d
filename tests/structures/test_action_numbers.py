"""Where states and actions stand."""

from fractions import Fraction as F

import pytest

import structured_rl as srl
from structured_rl.structures.positions import action_numbers, action_points, read_embedding


def test_the_constant_and_exponent_of_an_embedding():
    for constant, exponent in (0, F(1, 100)), (F(1, 2), 100):
        assert read_embedding("states", [2], constant, exponent) == (((2,),), constant, exponent)
    for constant, exponent in (F(-1, 9), 1), (1, F(1, 101)), (1, F(201, 2)):
        with pytest.raises(srl.InputError, match="constant ≥ 0 and an exponent"):
            read_embedding("states", [2], constant, exponent)
    for positions in [], [[]], [[1], [1, 2]]:
        with pytest.raises(srl.InputError, match="same dimension"):
            read_embedding("states", positions, 1, 1)


def test_numbered_actions_stand_at_their_number_or_their_rank():
    assert action_points([["0", "2"], ["2"]], 3) == action_points([["0", "2"], ["2"]], 4) == ((0, 2), (2,))
    assert action_points([["0", "2"], ["2"]], 2) == action_points([["-1", "2"], ["2"]], 2) == ((0, 1), (1,))
    assert action_points([["1", "3"]], 4) == ((1, 3),)
    assert action_numbers([["2", "1"], ["1"]]) == action_numbers([["1", "01"], ["01"]]) == ((0, 1), (1,))
    for names, count in ([["0", "3"]], 3), ([["-1", "2"]], 3), ([["0", "1"], ["1"]], 3), ([["0", "1"]], 1):
        with pytest.raises(srl.InputError, match=f"places {count} actions, but the model has 2"):
            action_points(names, count)
