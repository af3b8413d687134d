from fractions import Fraction as F

import pytest

import structured_rl as srl
from structured_rl.reading.names import Names
from tests.helpers.worked_models import (
    MODEL,
)


def test_tables():
    assert (MODEL.shape, MODEL.pairs) == ((2, 1), ((0, 0), (0, 1), (1, 0)))
    assert MODEL.transitions == (((F(1, 2), F(1, 2)), (0, 1)), ((F(1, 4), F(3, 4)),))
    assert MODEL.mean_rewards == ((F(3, 4), F(1, 4)), (8,))
    assert MODEL.rewards[0] == (F(3, 4), {0: F(1, 2), F(1, 2): F(1, 2)})
    assert dict(MODEL[0, 0].q) == {0: F(1, 4), 1: F(3, 4)}
    assert srl.MDP([[[1]] * 2], [[0, 1]]).rewards == ((0, 1),)
    assert repr(srl.MDP([[[1]] * 2], [["-1/2", "3/2"]])) == "MDP([[['1'], ['1']]], [['-1/2', '3/2']])"


def test_a_model_is_a_value():
    assert srl.MDP(MODEL.transitions, MODEL.rewards) == eval(repr(MODEL), {"MDP": srl.MDP}) == MODEL
    assert len({MODEL, srl.MDP(MODEL.transitions, MODEL.rewards, Names(("a", "b")))}) == 1
    assert repr(srl.load("two-cluster:12")[0]) == "<MDP with 12 states, 24 pairs and Bernoulli rewards>"
    assert max(len(repr(srl.MDP([[[1]] * arms], [[0] * arms]))) for arms in range(1, 100)) in range(390, 401)
    with pytest.raises(AttributeError):
        MODEL.kernels = ()


def test_changing_and_restricting():
    named = srl.MDP(MODEL.transitions, MODEL.rewards, Names(("a", "b")))
    changed = named.changed({(1, 0): MODEL[0, 1]})
    assert (changed.kernels, changed.names) == (((MODEL[0, 0], MODEL[0, 1]), (MODEL[0, 1],)), named.names)
    assert MODEL.restricted([[1], [0]]).kernels == ((MODEL[0, 1],), (MODEL[1, 0],))


def test_norm():
    phi = srl.MDP([[["1/2", "1/2", 0]], [[1, 0, 0]], [[1, 0, 0]]], [["1/2"], [0], [1]])
    psi = srl.MDP([[["1/5", "1/5", "3/5"]], [[1, 0, 0]], [[1, 0, 0]]], [["3/4"], ["4/5"], [1]])
    assert srl.distance(phi, psi) == srl.distance(psi, phi) == F(1, 4) + F(3, 5)
    for pair in (phi, MODEL), (MODEL, phi):
        with pytest.raises(srl.InputError, match="differ in their states"):
            srl.distance(*pair)
