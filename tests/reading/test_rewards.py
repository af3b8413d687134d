"""Rewards that have no law on [0, 1]."""

from fractions import Fraction as F

import pytest

from structured_rl.reading.rewards import LAWS, MeanOnly


@pytest.mark.parametrize("mean", [F(-1, 9), F(0), F(1, 2), F(1), F(10, 9)], ids=str)
def test_scaling_is_advised_only_outside_0_and_1(mean):
    assert ("scale the rewards" in MeanOnly(mean, "the law is continuous").reason) == (mean in (F(-1, 9), F(10, 9)))


def test_a_mean_is_bernoulli_from_0_to_1():
    laws = [LAWS["bernoulli"](F(n, 3)) for n in range(-1, 5)]
    assert [isinstance(law, MeanOnly) for law in laws] == [True, False, False, False, False, True]
    assert (laws[1], laws[2], laws[4]) == ({0: 1}, {0: F(2, 3), 1: F(1, 3)}, {1: 1})
