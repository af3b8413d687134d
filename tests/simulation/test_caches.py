from fractions import Fraction

import pytest

import structured_rl
from structured_rl.formats.traces import decision_fields
from structured_rl.simulation.caches import KeptSets
from structured_rl.simulation.steps import feasible_within, setting_within
from structured_rl.spec import algorithm, optimality
from tests.helpers.simulations import drive, learner_for


@pytest.mark.parametrize("model", ["random:3,2,1", "bandit:1,1,1/2", "bandit:1/2,1/2,3/4"])
def test_del_tight_decides_as_the_specification_does_without_caches(model):
    mdp, _ = structured_rl.load(model)
    learner = learner_for("del-tight", mdp, gamma="1/10")
    plain = algorithm.DEL(Fraction(1, 10), feasible_within, zeta=lambda t: Fraction(0), repaired=True, lazy=True)
    phases = set()
    for x, _ in drive(learner, mdp, 500):
        assert learner.trace_fields(x) == decision_fields(algorithm.step(plain, learner.counts, x, learner.t))
        phases.add(learner.phase)
    assert {"monotonize", "explore"} <= phases


def test_a_level_between_two_kept_ones_is_decided_exactly():
    """kl(1/4, 1/2) = 0.13081204, so ten plays cover the levels up to ten times that."""
    F = KeptSets()(setting_within(structured_rl.load("bandit:1/4,1/2")[0]))
    levels = ["1.3", "1.30812", "1.308121", "1.30812", "1.4"]
    assert [F.contains({(0, 0): Fraction(10)}, Fraction(level)) for level in levels] == [True, True, False, True, False]
    assert F.contains({(0, 0): Fraction(11)}, Fraction("1.4"))


def test_del_tight_seldom_solves_its_estimate(monkeypatch):
    solved, solve = [], optimality.solve
    monkeypatch.setattr(optimality, "solve", lambda *arguments: solved.append(1) or solve(*arguments))
    mdp, _ = structured_rl.load("two-cluster:2")
    list(drive(learner_for("del-tight", mdp, gamma="1/10"), mdp, 3000))
    assert 20 < len(solved) < 150
