"""What a structure shows of itself, and what a model outside it is told."""

from fractions import Fraction as F

import structured_rl as srl
from structured_rl.formats.examples.catalogue import CATALOGUE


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
