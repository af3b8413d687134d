"""Nested sequences, as `MDP(P, R)` and the model file hold them."""

import json
from fractions import Fraction as F

import pytest

import structured_rl as srl
from structured_rl import MDP, InputError, load
from structured_rl.reading.names import Names
from structured_rl.reading.rewards import MeanOnly
from structured_rl.reading.tables import index


def test_an_index():
    assert [index(value, 12, "state") for value in (0, 11, "11", 3.0, F(4), "8/2")] == [0, 11, 11, 3, 4, 4]
    for value in -1, 12, 13, "12", F(1, 2), "3/2", "1" * 5000:
        with pytest.raises(srl.InputError, match=r"is not one of 0 to 11$"):
            index(value, 12, "state")


@pytest.mark.parametrize("count", [1, 3])
def test_too_few_and_too_many(count):
    two = [[[1, 0]] * 2] * 2
    for transitions, rewards, names, message in [
        (two, [[0, 0]] * count, None, f"2 states, but the rewards have {count}$"),
        (two, [[0] * count] * 2, None, f"2 actions, but rewards for {count}"),
        ([[[1] + [0] * (count - 1)]] * 2, [[0]] * 2, None, f"{count} probabilities for 2 states"),
        (two, [[0, 0]] * 2, Names([*"abc"[:count]]), f"{count} state names for 2"),
        (two, [[0, 0]] * 2, Names(None, [[*"abc"[:count]]] * 2), "action names do not match"),
    ]:
        with pytest.raises(srl.InputError, match=message):
            srl.MDP(transitions, rewards, names)


@pytest.mark.parametrize(
    ("reward", "mean", "is_law"),
    [
        (0.9, F(9, 10), True),
        ({"0": "1/4", "1/2": "3/4"}, F(3, 8), True),
        (16, 16, False),
        ({"mean": 0.9}, F(9, 10), False),
        ({"mean": 0.9, "reason": "Gaussian"}, F(9, 10), False),
        ({"by_next_state": {"0": 1, "1": {"0": 0.5, "1": 0.5}}}, F(5, 8), False),
        ({"by_next_state": {1: 1}}, F(3, 4), False),
        ({"by_next_state": {0: 0.5, 1: 0.5}}, F(1, 2), True),
    ],
)
def test_the_constructor_takes_every_reward_form_of_the_model_file(reward, mean, is_law, tmp_path):
    P, R = [[[0.25, 0.75]], [[1, 0]]], [[reward], [0]]
    (tmp_path / "m.json").write_text(json.dumps({"transitions": P, "rewards": R}))
    mdp = MDP(P, R)
    assert (mdp[0, 0].r, isinstance(mdp[0, 0].reward, MeanOnly)) == (mean, not is_law)
    assert mdp == load(tmp_path / "m.json")[0] == MDP(mdp.transitions, mdp.rewards) == eval(repr(mdp))


@pytest.mark.parametrize(
    ("reward", "message"),
    [
        ({"mean": 0, "by_next_state": {}}, "is not {.mean"),
        ({"by_next_state": [1]}, "is not {.mean"),
        ({"by_next_state": {"0": 1, "00": 1}}, "listed twice"),
        ({"by_next_state": {"1": "x"}}, "not a number"),
        ({"by_next_state": {"2": 1}}, "next state 2 is not one of"),
        ({"mean": 0, "reason": "two\nlines"}, "one line of text"),
        ({"0.5": 0.5, "1/2": 0.5}, "listed twice"),
    ],
)
def test_a_bad_reward_gets_its_cause(reward, message):
    with pytest.raises(InputError, match=rf"the reward of \(state 0, action 0\): .*{message}"):
        MDP([[[1, 0]], [[1, 0]]], [[reward], [0]])
