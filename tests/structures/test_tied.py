from fractions import Fraction as F

import pytest

import structured_rl as srl
from structured_rl.formats.examples.classic import bandit
from structured_rl.spec.structure import violation
from tests.helpers.certified import certified_bound
from tests.helpers.literal import bernoulli_kl, encloses

MIRRORED = srl.MDP([[["1/3", "2/3"]], [["2/3", "1/3"]]], [["1/2"], ["1/4"]])
MIRROR = {(0, 0): [0, 1], (1, 0): [1, 0]}


@pytest.mark.parametrize(
    ("tied", "part", "holds"),
    [
        (MIRROR, "transitions", True),
        (MIRROR, "both", False),
        (MIRROR, "rewards", False),
        ([(0, 0), (1, 0)], "transitions", False),
        ({(0, 0): [0], (1, 0): [1]}, "transitions", False),
        ({(0, 0): [1]}, "rewards", True),
    ],
)
def test_membership(tied, part, holds):
    assert (violation(MIRRORED, srl.Tied([tied], part)) is None) == holds


def test_tied_arms_count_as_one():
    bound = certified_bound(bandit(["1/2", "1/4", "1/4", "1/4"]), srl.Tied([[(0, 1), (0, 2), (0, 3)]]))
    assert encloses(bound, lambda: 1 / bernoulli_kl("1/4", "1/2") / 4, 1e-6)


def test_the_constant_of_river_swim_does_not_grow_with_its_length():
    short, long = (certified_bound(*srl.load(f"tied:{states}")) for states in (6, 18))
    assert 0 < short.lower * F(999, 1000) < long.lower < short.upper * F(1001, 1000)
    assert srl.bounds(srl.load("tied:18")[0]).K_unstructured > 50 * long.upper


@pytest.mark.parametrize(
    ("classes", "cause"),
    [
        ([[]], "at least one pair"),
        ([(0, 0), (1, 0)], "each pair of a class must be a list"),
        ([[(0, 0, 0)]], "a state and an action"),
        ([[(0, 1)]], "not in the model"),
        ([{(0, 0): [0, 2]}], "not in the model"),
        ([{(0, 0): [0, 0]}], "none twice"),
        ([{(0, 0): [0], (1, 0): [0, 1]}], "equally many"),
    ],
)
def test_bad_classes_are_refused(classes, cause):
    with pytest.raises(srl.InputError, match=cause):
        srl.Tied(classes).conditions(MIRRORED)
