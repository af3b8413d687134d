from fractions import Fraction as F

import numpy as np
import pytest

import structured_rl as srl
from tests.helpers.worked_models import CHOICE


@pytest.mark.parametrize("policy", [[0], [0, 0, 0], [0, 1], [-1, 0], [[1], 0], [[1, 0, 0], 0], ["01", 0], [0.0, 0]])
def test_bad_policies(policy):
    with pytest.raises(srl.InputError, match="choice"):
        srl.evaluate(CHOICE, policy)


def test_horizons():
    assert srl.optimal_value(CHOICE, 0) == (0, 0)
    with pytest.raises(srl.InputError, match="whole number"):
        srl.optimal_value(CHOICE, -1)


def test_regret_and_membership_take_a_randomised_policy():
    """In two steps from state 0 the best is 2/5 + 1. A coin earns 7/10, and then as much again half of the time."""
    coin = [["1/2", "1/2"], 0]
    assert srl.regret(CHOICE, coin, 2)[0] == F(7, 5) - F(21, 20)
    assert coin not in srl.optimal_policies(CHOICE)
    assert [[0, 1], np.int64(0)] in srl.optimal_policies(CHOICE)
