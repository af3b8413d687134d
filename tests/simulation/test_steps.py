import json
from dataclasses import replace

import pytest

import structured_rl as srl
from structured_rl.formats.traces import decision_fields
from structured_rl.search.structured import bound
from structured_rl.simulation.executors import InProcess
from structured_rl.simulation.steps import feasible_within, setting_within
from structured_rl.spec.conformity import conforms
from structured_rl.witness.proofs import FalseProof
from tests.helpers.simulations import STRUCTURE, leave_membership_open


def alter_the_proof(monkeypatch, change):
    search = bound.find_structured_proof
    monkeypatch.setattr(bound, "find_structured_proof", lambda *arguments: change(search(*arguments)))


def scale_the_prices(proof):
    return replace(proof, prices=[price / 2 for price in proof.prices])


def learner_after(plays_of_the_worse_arm):
    learner = srl.make_learner("del", 1, 2, structure=STRUCTURE)
    for a, plays, reward in (0, 200, "9/10"), (1, plays_of_the_worse_arm, "1/10"):
        for _ in range(plays):
            learner.update(0, a, reward, 0)
    return learner


def test_del_explores_only_at_rates_that_the_exact_check_accepts(monkeypatch):
    mdp, structure = srl.load("two-cluster")
    setting = setting_within(mdp, zeta="1/10")
    feasible = feasible_within(setting, structure)
    assert feasible.contains({z: feasible.rate(z) for z in setting.suboptimal})
    alter_the_proof(monkeypatch, lambda proof: replace(proof, rates={z: rate / 2 for z, rate in proof.rates.items()}))
    with pytest.raises(FalseProof):
        feasible_within(setting, structure).rate((0, 1))


def test_a_step_that_the_search_decides_says_nothing():
    for plays, phase in (4, "explore"), (100, "exploit"):
        decision = learner_after(plays).decision(0)
        assert (decision.phase, decision.undecided) == (phase, None)
        assert "undecided" not in decision_fields(decision)


def test_an_undecided_membership_is_visible(monkeypatch):
    leave_membership_open(monkeypatch)
    learner = learner_after(100)
    decision = learner.decision(0)
    assert (decision.phase, decision.undecided) == ("explore", "membership")
    assert repr(decision).endswith("membership undecided>")
    assert conforms(decision, 0) is None
    learner.update(0, learner.play(0), 1, 0)
    assert learner.undecided == 1
    assert srl.make_learner("del", 1, 2).undecided is None


def test_rates_that_are_not_proved_cheapest_are_visible(monkeypatch):
    alter_the_proof(monkeypatch, scale_the_prices)
    assert learner_after(4).decision(0).undecided == "rates"


def test_the_trace_and_the_explanation_say_what_is_undecided(monkeypatch, tmp_path):
    leave_membership_open(monkeypatch)
    alter_the_proof(monkeypatch, scale_the_prices)
    mdp, trace = srl.load("bandit:1,0")[0], tmp_path / "trace.jsonl"
    srl.simulate(mdp, STRUCTURE, learners="del", steps=30, seeds=1, trace=trace, executor=InProcess())
    last = json.loads(trace.read_text().splitlines()[-1])
    assert (last["phase"], last["undecided"]) == ("explore", "membership")
    explanation = srl.explain(mdp, STRUCTURE, learner="del", step=30)
    assert "it is undecided whether the counts rule out" in explanation
    assert "not that they are the cheapest" in explanation
