"""What a structure shows of itself, and what a model outside it is told."""

from fractions import Fraction as F

import pytest

import structured_rl as srl
from structured_rl.formats.examples.catalogue import CATALOGUE
from structured_rl.formats.examples.classic import bandit


def test_lipschitz_shows_what_it_was_given():
    structure = srl.Lipschitz([[0, 0], [1, "1/2"]], range(9), L=2, L_prime=0.25, alpha="1/2")
    assert (structure.L, structure.L_prime, structure.alpha, structure.alpha_prime) == (2, F(1, 4), F(1, 2), 1)
    assert repr(structure) == (
        "Lipschitz(states=[[0, 0], [1, 1/2]], actions=[0, 1, 2, 3, 4, 5, …], "
        "L=2, L_prime=1/4, alpha=1/2, alpha_prime=1)"
    )


def test_the_other_structures_do_too():
    assert srl.KnownRewards([["1/4"]]).rewards == (({0: F(3, 4), 1: F(1, 4)},),)
    assert repr(srl.KnownTransitions([[[1]]])) == "KnownTransitions(transitions=[[{0: 1}]])"
    assert repr(srl.Intersection([srl.Concave(), srl.Unimodal()])) == "Intersection(parts=[Concave(), Unimodal()])"


def test_displays_are_short():
    mdp, _ = srl.load("random:30,4,1")
    structures = [kind.of(mdp) for kind in (srl.KnownRewards, srl.KnownTransitions, srl.KnownSupport)]
    structures += [srl.FiniteSet([mdp]), srl.LinearInFeatures(mdp.transitions)]
    structures += [srl.load(name)[1] for name in CATALOGUE]
    assert max(len(repr(structure)) for structure in structures) < 300


@pytest.mark.parametrize(
    ("means", "structure", "advice"),
    [
        (
            ["0.1", "0.2", "0.3000000000000001234567"],
            srl.LinearInFeatures([[[1], [2], [3]]], "rewards"),
            "1.2e-16, which looks like rounding",
        ),
        ([0.1, 0.2, 0.55], srl.LinearInFeatures([[[1], [2], [3]]], "rewards"), "0.25: correct the model"),
        ([0.2, "0.300000001"], srl.Lipschitz([0], [0, 1], 0, 0.1), "1e-9, which looks like rounding"),
        ([0.9, 0.1, 0.3], srl.Unimodal(), "0.2: correct the model"),
    ],
)
def test_a_model_outside_is_told_how_far_and_what_to_do(means, structure, advice):
    assert f"about {advice}" in srl.bounds(bandit(means), structure).reasons["K_structured"]
