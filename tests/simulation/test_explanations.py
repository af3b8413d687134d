import pytest

import structured_rl
from structured_rl import MDP
from structured_rl.simulation.runs import explain
from tests.helpers.simulations import DICE


@pytest.mark.parametrize(
    ("model", "learner", "step", "words"),
    [
        ("bandit:0,1", "del-un", 1, "Monotonize: each action of O has fewer than log² N(x) + 1 = 1 plays"),
        ("bandit:0,1", "del-un", 2, "Monotonize"),
        ("bandit:0,1", "del-un", 2000, "Exploit: at γ_t = 17.202"),
        ("bandit:0,1", "del-un", 30, "η γ_t: 17.605 for action 0, ∞ for action 1"),
        ("bandit:1/2,2/5", "del", 500, "F is empty"),
        ("bandit:0,1", "del-repaired", 2, "Estimate: some actions have not been played"),
        ("bandit:0,1", "del-repaired", 500, "exceeds the level"),
        ("bandit:0,1", DICE, 1, "gives no reasons"),
    ],
)
def test_a_step_is_explained(model, learner, step, words):
    assert words in explain(*structured_rl.load(model), learner=learner, step=step)


def test_the_estimates_and_the_bias_are_shown():
    """Two states alternate, and the first pays 1. So g = 1/2 and h(0) − h(1) = 1/2."""
    said = explain(MDP([[[0, 1]], [[1, 0]]], [[1], [0]]), learner="del-tight", step=9)
    assert ["0", "4", "1", "1", "1", "to", "state", "1"] in [line.split() for line in said.splitlines()]
    assert "the gain 0.5 and the bias h(0) = 0.5, h(1) = 0" in said


def test_the_repair_and_each_ruling_are_marked():
    tied = MDP([[[1], [1], [1]]], [[1, 1, 0]])
    steps = [explain(tied, learner="del-tight", step=step) for step in range(1, 20)]
    assert all(("our repair" in said) == ("F is empty" in said) for said in steps)
    assert any("our repair" in said for said in steps) and any("our ruling 7" in said for said in steps)
    assert "our ruling 6" in explain(tied, learner="del-un", step=50)
    two_gains = MDP([[[1, 0], [0, 1]], [[0, 1]]], [[1, 0], [0]])
    assert "our ruling 8" in explain(two_gains, learner="del", step=40)
