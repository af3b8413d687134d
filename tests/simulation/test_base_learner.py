import math
import pickle
from fractions import Fraction

import numpy as np
import pytest

import structured_rl
from structured_rl import InputError, make_learner
from structured_rl.simulation.learners import NAMES
from tests.helpers.simulations import drive, learner_for


def test_the_public_calls():
    learner = make_learner("del", states=2, actions=2, gamma=1, structure=None)
    learner.reset(1)
    assert learner.play(1) == learner.play(1) == 0
    learner.update(1, 0, 1, 1)
    assert learner.counts.plays == ((0, 0), (1, 0))
    learner.reset(0)
    assert (learner.t, learner.counts.plays) == (1, ((0, 0), (0, 0)))


@pytest.mark.parametrize("name", ["del", "del-un", "del-repaired"])
def test_rewards_of_every_numeric_kind_mean_the_same(name):
    learner = make_learner(name, np.int64(1), np.array([2]))
    for reward in 0.1, np.float32(0.1), np.float64(0.1), Fraction(1, 10), "1/10", True, np.True_, np.int8(1), 0, -0.0:
        learner.update(np.int64(0), np.int32(1), reward, np.uint8(0))
    assert learner.counts.tallies[0][1].kernel.r == Fraction(35, 100)
    assert type(learner.play(np.int64(0))) is int


@pytest.mark.parametrize(
    "outcome",
    [(0, 0, 2, 0), (0, 0, -0.1, 0), (0, 0, math.nan, 0), (0, 0, None, 0), (2, 0, 0, 0), (0, -1, 0, 0), (0, 0, 0, 0.5)],
)
def test_a_bad_outcome_is_refused_and_changes_nothing(outcome):
    learner = make_learner("del", 2, 2)
    with pytest.raises(InputError):
        learner.update(*outcome)
    assert (learner.t, learner.counts.plays) == (1, ((0, 0), (0, 0)))


@pytest.mark.parametrize("name", NAMES)
def test_memory_does_not_grow_with_time(name):
    """A pickled learner also goes on as the original does."""
    mdp, structure = structured_rl.load("two-cluster:2")
    learner, sizes = learner_for(name, mdp, None if name == "del" else structure), []
    for t, (x, a) in enumerate(drive(learner, mdp, 1000), 1):
        if t % 100 == 0:
            sizes.append(len(saved := pickle.dumps(learner)))
            assert pickle.loads(saved).play(x) == a
    assert max(sizes[5:]) < max(sizes[:5]) + 500
