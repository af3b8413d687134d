"""From rows to the laws of a model."""

import math

import pytest

from structured_rl import MDP
from structured_rl.errors import PastLimit
from structured_rl.reading.laws import check_size


def test_the_size_of_a_model():
    check_size(200_000, 1_000_000)
    for size in (200_001, 1), (1, 1_000_001):
        with pytest.raises(PastLimit):
            check_size(*size)


def test_the_number_of_transitions():
    check_size(transitions=2_000_000)
    with pytest.raises(PastLimit, match="2,000,000 transitions"):
        check_size(transitions=2_000_001)


def test_an_unavailable_action_may_hold_any_row():
    mdp = MDP([[None, [math.nan], [1]]], [[-math.inf, "-inf", 1]])
    assert (mdp, mdp.names.actions) == (MDP([[[1]]], [[1]]), (("2",),))
