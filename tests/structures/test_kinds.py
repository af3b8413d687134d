from fractions import Fraction as F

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


def test_both_lipschitz_exponents_are_1_by_default():
    """With L = L′ = 1, c is then the sum of the two distances."""
    assert srl.Lipschitz([0, 2], [0, 3], 1, 1).c((0, 0), (1, 1)) == 5
