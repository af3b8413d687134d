import json
from collections import Counter
from fractions import Fraction
from itertools import product

import pytest

import structured_rl
from structured_rl import MDP, NotApplicable, simulate
from structured_rl.simulation.environments import Environment, uniform_below
from tests.helpers.simulations import DICE, MODEL


class Digits:
    def __init__(self, *digits):
        self.left = list(digits)

    def random(self):
        return self.left.pop(0) / 2**53


def test_sampling_reads_digits_until_the_outcome_is_certain():
    """The first 53 bits of 1/3 leave both sides of it possible."""
    third = 2**53 // 3
    assert [uniform_below(3, Digits(third + shift)) for shift in (-1, 1)] == [0, 1]
    assert [uniform_below(3, Digits(third, more)) for more in (0, 2**53 - 1)] == [0, 1]
    assert uniform_below(10**40, Digits(*[2**53 - 1] * 3)) == 10**40 - 1


def test_outcomes_have_their_joint_law():
    mdp = MDP([[["1/3", "2/3"]], [[1, 0]]], [[{0: "1/7", "1/2": "6/7"}], [0]])
    environment = Environment(mdp, 0)
    seen = Counter(environment.step(0, 0) for _ in range(21_000))
    for (reward, q), (y, p) in product([(0, 1), (Fraction(1, 2), 6)], [(0, 1), (1, 2)]):
        assert abs(seen[reward, y] - 1000 * p * q) < 4 * (1000 * p * q) ** 0.5


def test_a_pair_returns_the_same_whatever_else_is_played():
    alone, mixed = Environment(MODEL[0], 5), Environment(MODEL[0], 5)
    assert [alone.step(0, 1) for _ in range(50)] == [(mixed.step(1, 0), mixed.step(0, 1))[1] for _ in range(50)]


@pytest.mark.parametrize("learner", [DICE, "del-repaired"])
@pytest.mark.parametrize("reward", [{"mean": 0.5, "reason": "Gaussian, sd 1"}, 5])
def test_a_reward_with_no_law_is_refused_for_every_learner(learner, reward, tmp_path):
    (tmp_path / "noisy.json").write_text(json.dumps({"transitions": [[[1], [1]]], "rewards": [[{"0": 1}, reward]]}))
    with pytest.raises(NotApplicable, match=r"action 1\) has only a mean.*--rewards"):
        simulate(*structured_rl.load(tmp_path / "noisy.json"), learners=learner)


def test_a_reward_that_depends_on_the_next_state_is_paid_as_it_does(tmp_path):
    paid = {"by_next_state": {"0": {"0": 1}, "1": {"3": 1}}}
    document = {"transitions": [[["1/2", "1/2"]]] * 2, "rewards": [[paid]] * 2}
    (tmp_path / "model.json").write_text(json.dumps(document))
    environment = Environment(structured_rl.load(tmp_path / "model.json")[0], 0)
    assert {environment.step(0, 0) for _ in range(50)} == {(0, 0), (3, 1)}
