from fractions import Fraction as F
from itertools import product

import pytest

import structured_rl as srl
from structured_rl.spec.confusing import Delta_Phi, is_challenging
from structured_rl.spec.decoupling import Delta_Phi_at
from tests.helpers.settings import within
from tests.helpers.worked_models import (
    PHI,
    SETTING,
    A,
    B,
    changed,
    with_means,
)


def test_confusing_models_are_those_that_pass_a_tie():
    grid = list(product([F(1, 4), F(3, 4), F(4, 5)], [F(1, 8), F(3, 8), F(2, 5)]))
    Phi = [with_means(*means) for means in grid]
    assert Delta_Phi(SETTING, Phi) == [with_means(a, b) for a, b in grid if a > F(3, 4) or b > F(3, 8)]
    assert Delta_Phi_at(SETTING, A, Phi) == [with_means(at_A="4/5")]
    assert Delta_Phi_at(SETTING, B, Phi) == [with_means(at_B="2/5")]


@pytest.mark.parametrize(("z", "tie"), [((0, 0), F(3, 4)), ((1, 1), F(3, 8))])
def test_only_a_strict_improvement_confuses(z, tie):
    setting = srl.setting(PHI)
    for excess in F(-1, 10**30), F(0), F(1, 10**30):
        psi = changed(z, reward=tie + excess)
        verdicts = srl.is_confusing(PHI, psi), is_challenging(setting, psi, None), srl.is_confusing_at(PHI, z, psi)
        assert [v.failed for v in verdicts] == ([None] * 3 if excess > 0 else ["policies", "challenge", "challenge"])
    assert "(1, 0) is optimal in both" in srl.is_confusing(PHI, changed(z, reward=tie)).reason


def test_section_5_counts_ties_within_zeta():
    setting = within(srl.setting(PHI), F(1, 8))
    assert is_challenging(setting, changed((0, 0), reward="5/8"), None)
    assert is_challenging(setting, changed((0, 0), reward="0.626"), None)
    assert not is_challenging(setting, changed((0, 0), reward="0.624"), None)


def test_optimal_pairs_must_agree():
    psi = changed((0, 0), reward="9/10").changed({(1, 0): changed((1, 0), reward="1/5")[1, 0]})
    for verdict in srl.is_confusing(PHI, psi), is_challenging(srl.setting(PHI), psi, None):
        assert (verdict.failed, verdict.pair) == ("agreement", (1, 0))
        assert "(state 1, action 0)" in verdict.reason


def test_single_pair_sets_allow_no_second_change():
    psi = changed((0, 0), reward="9/10").changed({(1, 1): changed((1, 1), reward="1/2")[1, 1]})
    assert srl.is_confusing(PHI, psi)
    assert [srl.is_confusing_at(PHI, z, psi).pair for z in [(0, 0), (1, 1)]] == [(1, 1), (0, 0)]


def test_an_optimal_pair_has_no_single_pair_set():
    assert srl.is_confusing_at(PHI, (0, 1), changed((0, 1), reward="9/10")).failed == "challenge"


def test_any_predicate_is_a_structure():
    psi = changed((0, 0), reward="9/10")
    assert srl.is_confusing(PHI, psi, lambda model: model[0, 0].r < 1)
    assert srl.is_confusing(PHI, psi, lambda model: model[0, 0].r < F(4, 5)).failed == "structure"
    assert srl.is_confusing_at(PHI, (0, 0), psi, srl.KnownRewards.of(PHI)).failed == "structure"
    assert "(state 0, action 0) has its known reward" in srl.is_confusing(PHI, psi, srl.KnownRewards.of(PHI)).reason


def test_models_are_compared_by_value():
    psi = changed((0, 0), reward="9/10")
    assert srl.is_confusing(PHI, srl.MDP(psi.transitions, psi.rewards))
