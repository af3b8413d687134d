from fractions import Fraction as F

import mpmath
import pytest
import sympy

import structured_rl as srl
from structured_rl.spec.confusing import is_challenging
from structured_rl.spec.divergence import absolutely_continuous
from structured_rl.spec.setting import setting_of, why_not_ergodic
from tests.helpers.literal import bernoulli_kl, encloses
from tests.helpers.settings import within

PHI = srl.MDP([[["1/2", "1/2"], ["1/2", "1/2"]], [["1/2", "1/2"], ["1/4", "3/4"]]], [["1/4", "3/4"], ["1/4", "1/8"]])
"""g = 1/2 and h = (1/2, 0). Action 1 is optimal in state 0, and action 0 in state 1."""


def changed(z, row=None, reward=None):
    other = srl.MDP([[row or PHI.transitions[z[0]][z[1]]]] * 2, [[PHI[z].r if reward is None else reward]] * 2)
    return PHI.changed({z: other[0, 0]})


def test_divergence():
    psi = changed((1, 1), ["1/3", "2/3"], "1/2")
    expected = lambda: bernoulli_kl("1/4", "1/3") + bernoulli_kl("1/8", "1/2")  # noqa: E731
    assert encloses(srl.divergence(PHI[1, 1], psi[1, 1]), expected)
    exact = (sympy.log(3) - 2 * sympy.log(2)) / 4 + 3 * (2 * sympy.log(3) - 3 * sympy.log(2)) / 4
    exact += 7 * sympy.log(7) / 8 - 2 * sympy.log(2)
    assert sympy.expand_log(srl.divergence_expression(PHI[1, 1], psi[1, 1]) - exact, force=True, factor=True).equals(0)
    assert srl.divergence(PHI[0, 0], psi[0, 0]) == srl.divergence_expression(PHI[0, 0], psi[0, 0]) == 0


@pytest.mark.parametrize(
    "psi", [changed((1, 1), [1, 0]), changed((1, 1), reward=1), changed((1, 1), reward={"1/8": 1})]
)
def test_losing_support(psi):
    assert srl.divergence(PHI[1, 1], psi[1, 1]) is srl.INFINITY
    assert srl.divergence_expression(PHI[1, 1], psi[1, 1]) == sympy.oo
    assert not absolutely_continuous(PHI, psi)
    verdict = srl.is_confusing(PHI, psi)
    assert (bool(verdict), verdict.failed, verdict.pair) == (False, "support", (1, 1))


def test_kl():
    assert encloses(srl.kl([1, 0], ["1/2", "1/2"]), lambda: mpmath.log(2))
    assert (srl.kl(["1/2", "1/2"], [1, 0]), srl.kl([0.1, 0.9], ["1/10", "9/10"])) == (srl.INFINITY, 0)
    assert absolutely_continuous(changed((1, 1), [1, 0]), PHI)
    with pytest.raises(srl.InputError, match="outcomes"):
        srl.kl([1], [1, 0])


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


def test_hypotheses():
    river, _ = srl.load("river-swim:3")
    assert why_not_ergodic(river) == "not ergodic: under policy (left, left, left), state 0 never reaches state 1"
    assert why_not_ergodic(srl.load("river-swim:20")[0]).count("(" + "left, " * 19 + "left)") == 1
    assert "(" + "left, " * 20 + "…)" in why_not_ergodic(srl.load("river-swim:21")[0])
    with pytest.raises(srl.NotApplicable, match="not ergodic"):
        setting_of(river, srl.solve(river))
    apart = srl.MDP([[[1, 0]], [[0, 1]]], [[0], [1]])
    with pytest.raises(srl.NotApplicable, match="2 closed classes: states 0 and 1 never reach each other; let"):
        srl.is_confusing(apart, apart)
    with pytest.raises(srl.NotApplicable, match=r"at \(state 1, action 1\), a reward lies outside"):
        srl.is_confusing(PHI, changed((1, 1), reward=7))
    with pytest.raises(srl.InputError, match="differ in their states"):
        srl.is_confusing(PHI, river)


def test_models_are_compared_by_value():
    psi = changed((0, 0), reward="9/10")
    assert srl.is_confusing(PHI, srl.MDP(psi.transitions, psi.rewards))


def test_the_setting_of_a_bandit():
    bandit = srl.MDP([[[1], [1]]], [["1/2", "1/4"]])
    setting = setting_of(bandit, srl.solve(bandit))
    assert (setting.gain * 4, setting.gap((0, 1)) * 4, list(setting.suboptimal)) == (2, 1, [(0, 1)])
