"""Small models whose answers are worked by hand, and seeds for random ones."""

from fractions import Fraction as F

import structured_rl as srl
from structured_rl import MDP
from structured_rl.exact.enclosures import interval
from structured_rl.exact.intervals import Interval
from structured_rl_check.generator.random_models import kernel_with_mean, random_model
from tests.helpers import literal

MODEL = srl.MDP([[["1/2", "1/2"], {"1": 1}], [[0.25, 0.75]]], [["3/4", {"0": "1/2", "1/2": "1/2"}], [8]])

CHOICE = srl.MDP([[[1, 0], [0, 1]], [[1, 0]]], [["2/5", 1], [0]])

SEEDS = [range(first, first + 50) for first in range(0, 300, 50)]

FEWER_SEEDS = [range(first, first + 20) for first in range(0, 80, 20)]

PHI = srl.MDP([[["1/2", "1/2"], ["1/2", "1/2"]], [["1/2", "1/2"], ["1/4", "3/4"]]], [["1/4", "3/4"], ["1/4", "1/8"]])
"""g = 1/2 and h = (1/2, 0). A and B are suboptimal, and tie with the optimal action at the means 3/4 and 3/8."""

SETTING = srl.setting(PHI)

A, B = (0, 0), (1, 1)


def with_means(at_A="1/4", at_B="1/8", optimal="3/4"):
    return srl.MDP(PHI.transitions, [[at_A, optimal], ["1/4", at_B]])


def equals(number, expected):
    return literal.encloses(Interval(*interval(number, F(1, 10**30))), expected)


def changed(z, row=None, reward=None):
    other = srl.MDP([[row or PHI.transitions[z[0]][z[1]]]] * 2, [[PHI[z].r if reward is None else reward]] * 2)
    return PHI.changed({z: other[0, 0]})


FOREST = MDP(
    [[[0.1, 0.9, 0], [1, 0, 0]], [[0.1, 0, 0.9], [1, 0, 0]], [[0.1, 0, 0.9], [1, 0, 0]]], [[0, 0], [0, 1], [4, 2]]
)


def sparse_model(draws):
    return random_model(
        [2] * draws.integer(2, 3), lambda states: kernel_with_mean(draws.sparse_row(states), draws.mean())
    )
