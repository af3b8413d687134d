from fractions import Fraction as F

import pytest

import structured_rl as srl
from structured_rl.spec.structure import Reward, violation

PHI = srl.MDP([[[0, 1]], [["1/2", "1/2"]]], [["1/2"], ["1/4"]])


def test_each_pair_pays_only_the_values_that_are_named_for_it():
    half, third = Reward((0, 0), F(1, 2)), Reward((1, 0), F(1, 3))
    structure = srl.LinearConstraints([({half: 1}, "<=", 1), ({third: 1}, "<=", 1)])
    rows = [[[0, 1]], [[1, 0]]]
    assert violation(srl.MDP(rows, [[{"1/2": 1}], [{"1/3": 1}]]), structure) is None
    for rewards in [[{"1/3": 1}], [0]], [[0], [{"1/2": 1}]]:
        assert "pays only" in violation(srl.MDP(rows, rewards), structure)


@pytest.mark.parametrize(("value", "exists"), [("-1/2", False), (0, True), (1, True), ("3/2", False)])
def test_a_constraint_names_rewards_in_the_unit_interval(value, exists):
    structure = srl.LinearConstraints([({Reward((0, 0), F(value)): 1}, "<=", 1)])
    if exists:
        assert violation(PHI, structure) is None
    else:
        with pytest.raises(srl.InputError, match="cannot occur"):
            violation(PHI, structure)
