from itertools import product

import pytest

import structured_rl as srl
from structured_rl.formats.examples.classic import bandit
from structured_rl.spec.confusing import Delta_Phi
from structured_rl.spec.covering import K_Phi, P
from structured_rl.spec.decoupling import Delta_Phi_at, F_decoupled, Kinf, lemma_1
from tests.helpers.literal import bernoulli_kl
from tests.helpers.worked_models import PHI, SETTING, A, B, equals, with_means


def test_a_confusing_model_agrees_on_optimal_pairs_and_keeps_the_support():
    moved, certain = with_means(at_A="9/10", optimal="4/5"), with_means(at_A=1)
    assert Delta_Phi(SETTING, [moved, certain]) == []
    assert Delta_Phi_at(SETTING, A, [moved, certain]) == [certain]
    assert F_decoupled(SETTING, [certain]).rows == []
    assert Kinf(SETTING, A, [moved, certain]) is srl.INFINITY


def test_kinf_is_the_least_divergence():
    Phi = [with_means(at_A=mean) for mean in ("9/10", 1, "4/5", "3/4", "5/6")]
    assert equals(Kinf(SETTING, A, Phi), lambda: bernoulli_kl("1/4", "4/5"))
    assert Kinf(SETTING, B, Phi) is srl.INFINITY


def test_separate_alternatives_are_paid_for_separately():
    """The gaps are 1/2 and 1/4."""
    Phi = [PHI, with_means(at_A="9/10"), with_means(at_A="4/5"), with_means(at_B="1/2")]
    expected = lambda: 1 / (2 * bernoulli_kl("1/4", "4/5")) + 1 / (4 * bernoulli_kl("1/8", "1/2"))  # noqa: E731
    assert [list(row) for row in F_decoupled(SETTING, Phi).rows] == [[A], [A], [B]]
    assert equals(P(SETTING, F_decoupled(SETTING, Phi)), expected)
    assert equals(K_Phi(SETTING, Phi), expected)


@pytest.mark.parametrize(("at_A", "at_B"), list(product(["1/2", "4/5"], ["1/4", "1/2"])))
def test_lemma_1_holds_at_suboptimal_pairs(at_A, at_B):
    psi = with_means(at_A, at_B)
    assert lemma_1(PHI, {A: psi[A]}, {B: psi[B]}) is True


def test_lemma_1_fails_when_an_optimal_pair_changes():
    """Neither change alone lets the second arm pass the first."""
    phi, psi = bandit(["3/4", "1/4"]), bandit(["2/5", "3/5"])
    assert lemma_1(phi, {(0, 0): psi[0, 0]}, {(0, 1): psi[0, 1]}) is False
