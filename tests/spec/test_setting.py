import pytest

import structured_rl as srl
from structured_rl.display.sentences import why_not_ergodic
from structured_rl.spec.setting import setting_of
from tests.helpers.worked_models import (
    PHI,
    changed,
)


@pytest.mark.parametrize("reward", [8, "-1/2", "3/2", {"-1/2": "1/2", 1: "1/2"}, {"3/2": "1/2", 0: "1/2"}])
def test_section_4_needs_rewards_in_the_unit_interval(reward):
    mdp = srl.MDP([[[1], [1]]], [["1/2", reward]])
    assert srl.bounds(mdp).K_un is None
    with pytest.raises(srl.NotApplicable, match=r"\(state 0, action 1\), a reward lies outside"):
        srl.setting(mdp)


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


def test_the_setting_of_a_bandit():
    bandit = srl.MDP([[[1], [1]]], [["1/2", "1/4"]])
    setting = setting_of(bandit, srl.solve(bandit))
    assert (setting.gain * 4, setting.gap((0, 1)) * 4, list(setting.suboptimal)) == (2, 1, [(0, 1)])
