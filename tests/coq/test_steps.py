"""Coq's Algorithm 1 and the Python's choose alike, as printed and with the repair."""

import re
from dataclasses import replace
from fractions import Fraction

import pytest

from structured_rl.simulation.steps import make_algorithm
from structured_rl.spec import algorithm, estimates
from structured_rl.spec.restriction import CoveringRates, RestrictedSetting
from structured_rl_check.coq import development
from tests.coq import steps
from tests.helpers.planting import change_result, plant

pytestmark = pytest.mark.xdist_group("coq")

STEPS = "From StructuredRL Require Import Steps.\n"

EDITS = [
    (algorithm.step, "+ 1 for a in optimal", "+ 3 for a in optimal"),
    (algorithm.step, "if min(N[x])", "if max(N[x])"),
    (algorithm.step, "* gamma_t)", "* (gamma_t / 2))"),
    (algorithm.step, "plays_by_pair, gamma_t)", "plays_by_pair, gamma_t / 2)"),
    (algorithm.well_sampled, "n >= level", "2 * n >= level"),
    (algorithm.least_played, "min(actions", "max(actions"),
]
EDITS_TO_THE_REPAIR = [
    (algorithm.step, "if F is None and algorithm.repaired", "if False"),
    (algorithm.step, "if F is None and algorithm.repaired", "if F is None"),
    (algorithm.step, "if F is None and algorithm.repaired", "if F is None and not algorithm.repaired"),
    (algorithm.eta_t, "else F_t.rate(z)", "else F_t.rate(z) / 2"),
    (algorithm.eta_t, "return INFINITY", "return ZERO if F_t and not setting.is_optimal(z) else INFINITY"),
    (RestrictedSetting.gapless_as_optimal.func, "if gap == 0", "if 3 * gap < 2"),
    (make_algorithm, "repaired=True", "repaired=False"),
    (make_algorithm, "partial(_zeta_at, ZERO)", "None"),
]


def test_each_version_has_a_history_for_each_branch_which_forbids_an_action():
    cases = steps.stored_cases()
    branches = "monotonize", "estimate", "exploit", "explore", "empty F"
    assert {(case.version, case.branch) for case in cases} == {(v, b) for v in steps.VERSIONS for b in branches}
    assert all(case.decision.action in case.actions for case in cases)
    assert all(len(case.actions) < steps.SHAPE[case.decision.state] for case in cases)
    assert any(len(case.actions) > 1 for case in cases)


def test_coq_allows_what_step_takes_and_forbids_the_rest(compiled):
    lemmas = [case.goal().proved() for case in steps.stored_cases()]
    development.compile_files(compiled, {f"Steps{i}": STEPS + steps.file(lemmas[i::2]) for i in (0, 1)})


@pytest.mark.parametrize(("function", "old", "new"), EDITS + EDITS_TO_THE_REPAIR)
def test_an_edit_to_the_python_changes_the_actions_that_coq_has_proved(function, old, new, monkeypatch):
    honest = [case.actions for case in steps.stored_cases()]
    plant(monkeypatch, function, old, new)
    assert any(case.actions != actions for case, actions in zip(steps.stored_cases(), honest))


def test_a_slightly_smaller_rate_and_an_older_estimate_fail_in_coq(compiled):
    """These edits need not change an action, so Coq's check of the evidence must notice them."""
    lemmas = []
    for edit in [
        lambda patch: change_result(patch, CoveringRates.rate, lambda rate: rate * Fraction(9999, 10000)),
        lambda patch: plant(patch, estimates.Tally.after, "plays.bit_count() == 1", "plays <= 4"),
    ]:
        with pytest.MonkeyPatch.context() as patch:
            edit(patch)
            case = next(case for case in steps.stored_cases() if (case.version, case.branch) == ("tight", "empty F"))
            lemmas.append(case.goal().fails())
    development.compile_files(compiled, {"SmallEdits": STEPS + steps.file(lemmas)})


def test_the_goals_fail_if_coq_turns_its_repair_off(compiled):
    case = next(
        case
        for case in steps.stored_cases()
        if case.version == "repaired" and case.actions != replace(case, version="printed").actions
    )
    goal = case.goal()
    unrepaired = goal.statement.replace(steps.VERSIONS["repaired"][2], steps.VERSIONS["printed"][2])
    lemmas = [replace(goal, statement=unrepaired).fails(), replace(case, version="printed").goal().proved()]
    development.compile_files(compiled, {"RepairOff": STEPS + steps.file(lemmas)})


def test_an_edit_to_the_line_of_the_repair_in_coq_fails_the_lemmas_that_the_goals_use(coq, tmp_path):
    text = development.as_one_file("Phases")
    line = "δ (F (fun z => δ z = 0)) η"
    assert text.count(line) == 1
    edited = text.replace(line, "δ (F (fun z => δ z <= 1 / 2)) η")
    with pytest.raises(development.ProofFails) as failure:
        development.compile_files(tmp_path, {"Edited": edited})
    lines_before = edited.splitlines()[: int(re.search(r"line (\d+)", str(failure.value))[1])]
    assert [line for line in lines_before if line.startswith("Lemma")][-1].startswith("Lemma explores_as_usual")
