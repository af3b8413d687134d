from fractions import Fraction as F
from itertools import product

import pytest

import structured_rl as srl
from structured_rl.formats.examples.classic import bandit
from structured_rl.spec.structure import Mean, NextState, Reward, violation

PHI = srl.MDP([[[0, 1]], [["1/2", "1/2"]]], [["1/2"], ["1/4"]])
MOVED = srl.MDP([[[0, 1]], [["1/3", "2/3"]]], [["1/2"], ["1/4"]])
SPREAD = srl.MDP([[["1/9", "8/9"]], [["1/2", "1/2"]]], [["1/2"], ["1/4"]])
SURE = srl.MDP([[[0, 1]], [["1/2", "1/2"]]], [[{"1/2": 1}], ["1/4"]])


@pytest.mark.parametrize(
    ("structure", "inside"),
    [
        (srl.Unstructured(), [PHI, MOVED, SPREAD, SURE]),
        (srl.KnownRewards.of(PHI), [PHI, MOVED, SPREAD]),
        (srl.KnownTransitions.of(PHI), [PHI, SURE]),
        (srl.KnownSupport.of(PHI), [PHI, MOVED, SURE]),
        (srl.FiniteSet([MOVED, SURE]), [MOVED, SURE]),
        (srl.Intersection([srl.KnownRewards.of(PHI), srl.KnownSupport.of(PHI)]), [PHI, MOVED]),
        (srl.LinearConstraints([({NextState((1, 0), 1): 2, Mean((0, 0)): 1}, "<=", "3/2")]), [PHI, SPREAD, SURE]),
        (srl.LinearConstraints([({NextState((1, 0), 1): 3}, ">=", 2)]), [MOVED]),
        (srl.LinearConstraints([({NextState((1, 0), 1): 2}, "=", 1)]), [PHI, SPREAD, SURE]),
        (srl.LinearConstraints([({Reward((0, 0), F(1)): 1}, "<=", "1/2")]), [PHI, MOVED, SPREAD]),
        (srl.LinearConstraints([({Reward((0, 0), F(1, 2)): 1}, ">=", "1/2")]), [SURE]),
    ],
)
def test_membership(structure, inside):
    assert [mdp for mdp in (PHI, MOVED, SPREAD, SURE) if violation(mdp, structure) is None] == inside


def test_shapes_on_a_grid():
    for r in product([F(0), F(1, 2), F(1)], repeat=4):
        valley = any(r[i] > r[j] < r[k] for i in range(4) for j in range(i, 4) for k in range(j, 4))
        assert (violation(bandit(r), srl.Unimodal()) is None) == (not valley)
        assert (violation(bandit(r), srl.Concave()) is None) == (r[1] - r[0] >= r[2] - r[1] >= r[3] - r[2])


def test_linear_features():
    features = [[[1, 0], [0, 1]], [["1/2", "1/2"], [1, 0]]]
    rows, means = [[[1, 0], [0, 1]], [["1/2", "1/2"], [1, 0]]], [[0, "1/2"], ["1/4", 0]]
    other_rows, other_means = [rows[0], rows[0]], [[0, "1/2"], ["1/4", "1/9"]]
    models = [srl.MDP(rows, means), srl.MDP(other_rows, means), srl.MDP(rows, other_means)]
    for part, expected in ("both", [1, 0, 0]), ("rewards", [1, 1, 0]), ("transitions", [1, 0, 1]):
        assert [violation(mdp, srl.LinearInFeatures(features, part)) is None for mdp in models] == expected


@pytest.mark.parametrize(
    "structure",
    [
        srl.KnownRewards.of(bandit()),
        srl.FiniteSet([bandit()]),
        srl.LinearInFeatures([[[1]]]),
        srl.LinearConstraints([({Mean((0, 1)): 1}, "<=", 1)]),
        srl.LinearConstraints([({NextState((0, 0), 2): 1}, "<=", 1)]),
    ],
)
def test_a_structure_must_fit_the_model(structure):
    with pytest.raises(srl.InputError):
        violation(PHI, structure)


@pytest.mark.parametrize(("middle", "inside"), [("1/4", True), ("24/100", False)])
def test_concave_takes_the_chord_between_unevenly_numbered_actions(middle, inside):
    """From 0 at action 0 to 1 at action 4, the chord is 1/4 at action 1. Mirrored, it is 3/4."""
    names = srl.Names(None, [["0", "1", "4"]])
    for means in [0, middle, 1], [1, F(middle) + F(1, 2), 0]:
        assert (violation(srl.MDP([[[1]] * 3], [means], names), srl.Concave()) is None) == inside


def test_linear_transitions_are_equalities():
    """The structure asks that both states have the same law. Each next state's condition fails on either side."""
    alike = srl.LinearInFeatures([[[1]], [[1]]], "transitions")
    assert [condition.holds(PHI) for condition in alike.conditions(PHI)] == [False, False]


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


def test_both_lipschitz_exponents_are_1_by_default():
    """With L = L′ = 1, c is then the sum of the two distances."""
    assert srl.Lipschitz([0, 2], [0, 3], 1, 1).c((0, 0), (1, 1)) == 5
