"""Arguments as people pass them: each is understood or refused, and never misread."""

import math
from fractions import Fraction as F

import numpy as np
import pytest

import structured_rl as srl
from structured_rl.formats.examples.classic import bandit

TWO, THREE = bandit([0.5, 0.4]), bandit([0.5, 0.4, 0.3])


@pytest.mark.parametrize(
    "call",
    [
        lambda: srl.kl({0: 0.3, 1: 0.7}, {0: 0.6, 1: 0.4}),
        lambda: srl.is_feasible([{0: 0, 1: 1000}], TWO),
        lambda: srl.is_feasible([0, 100], TWO),
        lambda: srl.is_feasible([[0, -1]], TWO),
        lambda: srl.is_feasible({(0, 2): 1}, TWO),
        lambda: srl.is_feasible([[1, 1]], TWO, lambda model: True),
        lambda: srl.kinf(TWO, (0, 1), bias={0: 0}),
        lambda: srl.kinf(TWO, (0, 1, 0)),
        lambda: srl.kinf(bandit([5, 2]), (0, 1), 3),
        lambda: srl.Lipschitz({0: 5, 1: 7}, [0], 1, 1),
        lambda: srl.Lipschitz([{0: 5}], [0], 1, 1),
        lambda: srl.LinearInFeatures([[{0: 5}]]),
        lambda: srl.is_confusing_at(TWO, (0, 1), bandit([0.5, 7])),
        lambda: srl.feasible_set(TWO, weights="best"),
    ],
)
def test_refusals(call):
    with pytest.raises(srl.InputError):
        call()


def test_the_result_of_load_is_not_a_model():
    with pytest.raises(TypeError, match="load returns"):
        srl.solve(srl.load("two-cluster"))


@pytest.mark.parametrize("pair", [(0, 1), [0, 1], np.array([0, 1])])
def test_pairs(pair):
    assert srl.is_confusing_at(TWO, pair, bandit([0.5, 0.7]))


def test_structures_from_iterators():
    rival = bandit([0.5, 0.6, 0.3])
    for kind, parts in (srl.Intersection, [srl.Unimodal()]), (srl.FiniteSet, [THREE, rival]):
        assert srl.bounds(THREE, kind(iter(parts))).K_structured == srl.bounds(THREE, kind(parts)).K_structured
    assert srl.LinearConstraints(iter([({}, "=", 0)])).conditions(TWO) == srl.LinearConstraints(
        [({}, "=", 0)]
    ).conditions(TWO)


def test_floats_in_structures_mean_their_decimals():
    assert srl.KnownRewards([[0.5, {0: 0.6, 1: 0.4}]]) == srl.KnownRewards.of(TWO)
    assert srl.KnownTransitions(np.ones((1, 2, 1))) == srl.KnownTransitions.of(TWO)
    named = [srl.LinearConstraints([({srl.Reward((0, 1), v): 1}, "<=", 1)]) for v in (0.1, "1/10", F(1, 10))]
    assert named[0] == named[1] == named[2]


def test_feasible_set_finds_the_lipschitz_part():
    mdp, structure = srl.load("lipschitz-bandit")
    rates = srl.bounds(mdp, structure).K_lip.rates
    assert rates in srl.feasible_set(mdp, srl.Intersection([srl.Concave(), structure]))
    assert rates not in srl.feasible_set(mdp, srl.Unstructured())


def test_other_kinds_of_number():
    kinf = srl.kinf(TWO, (0, 1))
    assert 0.02 < kinf < math.inf
    assert math.inf >= srl.INFINITY and not math.inf < srl.INFINITY
    assert (kinf - np.int64(1)).upper < 0


def test_a_certain_reward_with_a_tiny_gap():
    assert F(1, 10**1000) < srl.kinf(bandit(["1e-1000", 0]), (0, 1)).refine("1e-5").upper < F(2, 10**1000)


@pytest.mark.parametrize(("distance", "failed"), [(3, None), (1, "structure")])
def test_a_left_out_reward_of_any_size_still_obeys_l2(distance, failed):
    """In ψ the start state pays 2 more than the arms of the class can."""
    rows = [[[0, 1], [0, 1]]] * 2
    phi = srl.MDP(rows, [["1/2", "1/2"], ["1/2", "1/4"]])
    psi = srl.MDP(rows, [["1/2", "11/4"], ["1/2", "3/4"]])
    assert srl.is_confusing(phi, psi, srl.Lipschitz([0, distance], [0, 1], 1, 100)).failed == failed
