"""A wrong DEL does not pass, and the report says what was exercised and which clause differs."""

import json
from fractions import Fraction
from functools import cache
from types import SimpleNamespace

import pytest

from examples.adapters import numpy_del
from structured_rl_check.conformance import Settings, conform
from structured_rl_check.conformance.auditing import allowed_actions
from structured_rl_check.conformance.cases.case_files import written
from structured_rl_check.conformance.cases.stored import CLAUSES, stored_histories
from structured_rl_check.conformance.inputs.history_input import HistoryInput, PairCounts
from tests.helpers import wrong_dels
from tests.helpers.commands import run

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

PLANTED = [(variant, *bug[:3]) for variant in wrong_dels.EVERY for bug in wrong_dels.BUGS if variant in bug[3]]


@cache
def arguments(history):
    return written(history.fields(), exact=False)


@pytest.mark.parametrize(("variant", "clause", "old", "new"), PLANTED, ids=lambda text: text[:30])
def test_a_planted_bug_plays_a_forbidden_action(variant, clause, old, new):
    """The cases of its own clause come first, and those added last before the others, only to save time."""
    adapter = wrong_dels.adapter(variant, old, new)
    cases = sorted(stored_histories(variant), key=lambda case: (case.purpose != CLAUSES[clause], case.id[-1] != "c"))

    def is_forbidden(history):
        try:
            action = adapter.del_action(**arguments(history))
        except ValueError:  # The kit would report this too, but a bug must not need an exception to be caught.
            return False
        decision = history.decision(variant)
        return action != decision.action and action not in allowed_actions(decision)

    assert any(is_forbidden(case.input) for case in cases)


@pytest.mark.parametrize("variant", wrong_dels.EVERY)
def test_the_two_sides_of_each_boundary_allow_different_actions(variant):
    sides = {case.id: case.input for case in stored_histories(variant)}
    for clause in CLAUSES:
        for number in range(0, 30, 3):
            first, second = (sides[f"{variant}-{clause}-{number}{side}"].decision(variant) for side in "ab")
            assert allowed_actions(first) != allowed_actions(second)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("    visits[x] += 1\n", "    visits[x] += 2\n", "Monotonize"),
        ("if any(N[x] < log(visits[x]) / ", "if any(N[x] < 0 / ", "Estimate if"),
        ("H = h.max() - h.min()", "H = 0", "there are several states"),
        ("1 / len(N))", "0)", "a pair is unplayed"),
    ],
)
def test_the_likely_clause(old, new, cause):
    (result,) = conform(wrong_dels.adapter("del-un", old, new), Settings(examples=0)).results
    assert cause in result.findings[0].cause


@pytest.mark.parametrize(("plays", "declared"), [("del-un", "del"), ("del", "del-un")])
def test_a_right_del_that_declares_the_other_set_is_told_so(plays, declared):
    right = numpy_del.Un().del_action if plays == "del-un" else numpy_del.del_action
    (result,) = conform(SimpleNamespace(del_action=right, del_variant=declared), Settings(examples=0)).results
    assert f'del_variant = "{plays}"' in result.findings[0].cause


@pytest.mark.parametrize("variant", wrong_dels.EVERY)
def test_a_loose_tolerance_for_ties_fails(variant):
    only = Settings(only=["*near-tie"], examples=0)
    assert conform(wrong_dels.adapter(variant, "TIE = 1e-9", "TIE = 1e-8"), only).passed
    assert not conform(wrong_dels.adapter(variant, "TIE = 1e-9", "TIE = 1e-4"), only).passed


def test_the_report_of_a_del_without_estimate(tmp_path):
    source = wrong_dels.SOURCE.replace("if any(N[x] < log(visits[x]) / ", "if any(N[x] < 0 / ")
    (tmp_path / "mine.py").write_text(source)
    text = run("structured-rl-check", "conform", "mine.py:Un", "--examples", 0, status=1, cwd=tmp_path).stdout
    assert "the phase is Estimate" in text
    assert "likely cause    Estimate if" in text
    assert "Explore with F empty" in text


def test_a_pass_exercises_every_branch_and_is_shown_briefly():
    report = conform(numpy_del.Un, Settings(examples=0))
    (result,) = report.results
    assert min(each.passed for each in result.exercised) >= 30
    assert sum(each.passed for each in result.exercised[:7]) == len(result.passed)
    assert len(repr(report)) < 100
    assert "Explore with F empty" in report._repr_html_()


def test_an_adapters_message_stays_text_in_a_notebook():
    def kl(p, q):
        raise ValueError("<script>" + " long" * 1000)

    report = conform(SimpleNamespace(kl=kl), Settings(only=["kl-plain"]))
    assert "&lt;script&gt;" in report._repr_html_()
    assert len(repr(report)) < 400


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


def test_the_exported_histories_serve_without_our_code():
    text = run("structured-rl-check", "vectors", "--learner", "del-un", "--floats").stdout
    vectors = json.loads(text)["vectors"]
    assert len(vectors) > 900
    assert all(numpy_del.Un().del_action(**each["arguments"]) in each["allowed"] for each in vectors)
