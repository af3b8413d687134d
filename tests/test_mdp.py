from fractions import Fraction as F

import numpy as np
import pytest
from scipy.sparse import csr_array

import structured_rl as srl
from structured_rl.reading.laws import check_size
from structured_rl.reading.names import Names
from tests.helpers.worked_models import (
    MODEL,
)


def test_numpy_counts_do_not_overflow():
    counts = np.array([10007, 10009, 10037, 10039, 10061])
    mdp = srl.MDP([[{(x + 1) % 5: 1}] for x in range(5)], [[F(np.int64(1), count)] for count in counts])
    assert srl.solve(mdp).gain[0] == sum(F(1, int(count)) for count in counts) / 5


@pytest.mark.parametrize(
    ("transitions", "rewards", "message"),
    [
        ([], [], "at least one state"),
        ([[[1]]], [[0], [0]], "1 states.* 2"),
        ([[[1, 0]], [[1, 0]]], [[0]], "2 states.* 1"),
        ([[]], [[]], "state 0 has no action"),
        ([[[1]]], [[0, 0]], "state 0 has transitions for 1 actions.* 2"),
        ([[[1], [1]]], [[0]], "state 0 has transitions for 2 actions.* 1"),
        ([[[1], ["1/2"]]], [[0, 0]], r"\(state 0, action 1\).*sum to 1/2"),
        ([[[1, 0]]], [[0]], "2 probabilities for 1 states"),
        ([[[1]], [[1, 0]]], [[0], [0]], "1 probabilities for 2 states"),
        ([[[2, -1]], [[1, 0]]], [[0], [0]], "negative"),
        ([[{1: 1}]], [[0]], "next state 1"),
        ([[{-1: 1}]], [[0]], "next state -1"),
        ([[{"1/2": 1}]] * 2, [[0]] * 2, "next state 1/2 is not one of 0 to 1$"),
        ([[{0: "1/2", "0": "1/2"}]], [[0]], "twice"),
        ([[[1]]], [["often"]], r"reward of \(state 0, action 0\).*not a number"),
        ([["1"]], [[0]], "must be a list"),
    ],
)
def test_refusals(transitions, rewards, message):
    with pytest.raises(srl.InputError, match=message):
        srl.MDP(transitions, rewards)


def test_names():
    names = Names(("low", "high"), (("wait", "work"), ("wait",)))
    assert (names.pair((0, 1)), names.pair((1, 0))) == ("(state low, action work)", "(state high, action wait)")
    assert {names} == {Names(["low", "high"], [["wait", "work"], ["wait"]])}
    for flat in {"actions": ["up", "no"]}, {"states": "ab"}, {"states": [0, 1]}:
        with pytest.raises(srl.InputError, match="list of strings"):
            Names(**flat)
    assert Names().pair((2, 3)) == "(state 2, action 3)"
    for states, actions in (("a", "a"), None), (("a", ""), None), (("a\n",), None), (None, (("a", "b"), ("c",) * 3)):
        with pytest.raises(srl.InputError, match="name"):
            Names(states, actions)


@pytest.mark.parametrize(
    "names",
    [Names(("a",)), Names(("a", "b", "c")), Names(None, (("a",), ("a",))), Names(None, (("a", "b"), ("a", "b")))],
)
def test_names_must_match_the_model(names):
    with pytest.raises(srl.InputError, match="names"):
        srl.MDP(MODEL.transitions, MODEL.rewards, names)


def test_limits():
    check_size(200_000, 1_000_000)
    for states, pairs in (200_001, 200_001), (250_000, 250_000), (1, 1_000_001), (1, 2_000_000):
        with pytest.raises(srl.InputError, match="limited to"):
            check_size(states, pairs)


def test_sizes_beyond_pythons_small_integers():
    row, names = [1] + [0] * 299, Names(tuple(map(str, range(300))))
    assert srl.MDP([[row] * 300] + [[row]] * 299, [[0] * 300] + [[0]] * 299, names).shape[0] == 300


def test_arrays_of_any_precision():
    for dtype in np.float32, np.float64, np.longdouble:
        mdp = srl.MDP(np.array([[["0.1", "0.9"]]] * 2, dtype), np.array([["0.3"]] * 2, dtype))
        assert (mdp[0, 0].p[0], mdp[0, 0].r) == (F(1, 10), F(3, 10))
    assert srl.MDP([csr_array([[0.5, 0.5]])] * 2, [[0]] * 2)[1, 0].p[1] == F(1, 2)


def test_only_the_other_layout_gets_its_hint():
    for states, hinted in (3, True), (4, False), (1, False):
        with pytest.raises(srl.InputError) as refusal:
            srl.MDP([[[1, 0, 0]] * 3] * 2, [[0, 0]] * states)
        assert ("(A, S, S)" in str(refusal.value)) == hinted


def test_long_sparse_rows_and_ragged_layouts():
    assert len(srl.MDP([[dict.fromkeys(range(300), F(1, 300))]] + [[{0: 1}]] * 299, [[0]] * 300)[0, 0].p) == 300
    with pytest.raises(srl.InputError, match=r"rewards have 3$"):
        srl.MDP([[[1, 0]] * 3, [[1, 0]]], [[0]] * 3)


def test_messages_show_the_offending_value():
    with pytest.raises(srl.InputError, match=r"next state 7 is not one of 0 to 2$"):
        srl.MDP([[{"7": 1}]] * 3, [[0]] * 3)
    with pytest.raises(srl.InputError, match="outcome 1/2 is listed twice"):
        srl.MDP([[[1]]], [[{0: "1/2", "1/2": "1/4", "0.5": "1/4"}]])
    with pytest.raises(srl.InputError, match="next state"):
        srl.MDP([[{"9" * 5000: 1}]], [[0]])
