import json
from fractions import Fraction
from types import SimpleNamespace

import numpy as np
import pytest

import structured_rl as srl
from examples.adapters import numpy_del
from structured_rl.display.report import as_text
from structured_rl_check.conformance import Settings, conform
from structured_rl_check.conformance.cases.case_files import written
from structured_rl_check.conformance.inputs.del_inputs import HistoryInput, PairCounts
from tests.helpers import wrong_dels
from tests.helpers.conformance import failed


@pytest.mark.parametrize("variant", wrong_dels.EVERY)
def test_a_loose_tolerance_for_ties_fails(variant):
    only = Settings(only=["*near-tie"], examples=0)
    assert conform(wrong_dels.adapter(variant, "TIE = 1e-9", "TIE = 1e-8"), only).passed
    assert not conform(wrong_dels.adapter(variant, "TIE = 1e-9", "TIE = 1e-4"), only).passed


def test_a_decision_that_hangs_on_a_rounding_error_is_not_judged(tmp_path):
    """At t = 1,021 an arm with a gap of 1 is explored while 20 ≤ 2 γ_t, that is from γ = 0.261263 on."""
    pairs = ((PairCounts((1000,), 1000), PairCounts((20,), 0)),)
    exploits = SimpleNamespace(del_action=lambda *_: 0, del_variant="del-un")
    for gamma, verdict in ("0.26", (2, 0)), ("0.2613", (1, 0)), ("0.263", (1, 1)):
        cases = [
            {
                "id": each,
                "operation": "del_action",
                "arguments": written(HistoryInput(pairs, 0, Fraction(each)).fields(), True),
            }
            for each in ("0.1", gamma)
        ]
        (file := tmp_path / "cases.json").write_text(json.dumps({"format": 1, "vectors": cases}))
        (result,) = conform(exploits, Settings(replay=file)).results
        assert (len(result.passed), len(result.failures)) == verdict


def test_a_del_that_needs_an_ergodic_estimate_fails():
    def plan(P, r, C):
        np.linalg.inv(np.c_[np.ones(len(r)), (np.eye(len(r)) - P[np.arange(len(r)), C.argmax(axis=1)])[:, 1:]])
        return numpy_del.plan(P, r, C)

    fragile = wrong_dels.mutant("TIE = 1e-9", "TIE = 1e-9")
    fragile.plan = plan
    (result,) = conform(fragile.Un, Settings(only=["*not-ergodic*"])).results
    assert "LinAlgError" in result.findings[0].smallest.message


@pytest.mark.parametrize(
    ("counts", "earned", "right_actions"),
    [
        # Both states keep to themselves under their one well-sampled action, so φ′ has two classes.
        ([[[9, 0], [0, 1]], [[0, 9], [1, 0]]], [[9, 0], [0, 0]], [0, 1]),
        ([[[9, 0], [0, 1]], [[0, 9], [1, 0]]], [[9, 0], [9, 0]], [0, 1]),
        # State 1 is only transient. With N(0) = 11, one play is below log 11 / (1 + log log 11) = 1.28: Estimate.
        ([[[9, 0], [0, 1]], [[9, 0], [1, 0]]], [[9, 0], [0, 0]], [1]),
    ],
)
def test_where_only_a_ruling_decides_any_legal_action_is_right(counts, earned, right_actions, tmp_path):
    arguments = {"counts": counts, "earned": earned, "state": 0, "gamma": 1, "structure": None}
    case = {"id": "mine", "operation": "del_action", "arguments": arguments}
    (file := tmp_path / "case.json").write_text(json.dumps({"format": 1, "vectors": [case]}))
    accepted = [a for a in range(3) if not failed(SimpleNamespace(del_action=lambda *_, a=a: a), replay=file)]
    assert accepted == right_actions


@pytest.mark.parametrize("variant", ["del", "del-un", "del-lip", "del-tight"])
def test_a_right_learner_passes(variant):
    learner = type("Mine", (numpy_del.Learner,), {"del_variant": variant})
    report = conform(learner, Settings(examples=2, models=["two-cluster:2"]))
    assert (report.passed, len(report.results[0].passed)) == (True, 5)


def test_our_own_del_tight_passes_though_its_estimates_lag():
    class Ours:
        del_variant = "del-tight"

        def __init__(self, states, actions, gamma):
            ours = srl.make_learner("del-tight", states, actions, gamma)
            self.reset, self.play, self.update = ours.reset, ours.play, ours.update

        reset = play = update = None

    assert conform(Ours, Settings(examples=2)).passed


@pytest.mark.parametrize(("gamma", "passes"), [(3, True), (1, False)])
def test_a_learner_that_takes_no_gamma_is_held_to_its_own(gamma, passes):
    class Fixed(numpy_del.Learner):
        def __init__(self, states, actions):
            super().__init__(states, actions, gamma)

        def play(self, state):
            return numpy_del.del_action(self.counts, self.earned, state, 3, None)

    assert conform(Fixed, Settings(models=["bandit:9/10,1/10"], only=["model-1"])).passed == passes


@pytest.mark.parametrize("kept", ["counts", "earned", "steps"])
def test_a_reset_that_forgets_too_little_fails(kept, tmp_path):
    timed = wrong_dels.mutant("t = visits.sum()", "t = structure")

    class Forgetful(numpy_del.Learner):
        def reset(self, state):
            old = getattr(self, kept, None)
            super().reset(state)
            self.steps = 0
            if old is not None:
                setattr(self, kept, old)

        def play(self, state):
            self.steps += 1
            return timed.del_action(self.counts, self.earned, state, self.gamma, self.steps, "del-un")

        del_variant = "del-un"

    (result,) = conform(Forgetful, Settings(examples=4, save_to=tmp_path)).results
    assert all(each.message.startswith("the first run conforms, but after reset") for each in result.failures)
    assert failed(Forgetful, replay=result.findings[0].replay_file)


@pytest.mark.parametrize(("action", "problem"), [(0, "the phase is"), (7, "it played 7"), (None, "it played None")])
def test_another_learner_is_told_that_only_del_gets_a_verdict(action, problem):
    learner = type("Constant", (numpy_del.Learner,), {"play": lambda *_: action})
    text = as_text(conform(learner, Settings(examples=1)).report())
    assert problem in text and "no verdict on whole learners other than DEL" in text


def test_a_learner_may_leave_a_set_C_empty_by_its_choice_where_the_paper_is_silent():
    """It plays the least-played action whenever the gain varies, even before Monotonize."""
    old = "    shortfall = (gains"
    other = wrong_dels.mutant(
        old, "    if np.ptp(gains) > TIE or not C.any(axis=1).all(): return N[x].argmin()\n" + old
    )
    assert conform(other.Learner, Settings(only=["run-0-0"])).passed
