"""What a run of `del_action` exercised: its cases by the branch that Algorithm 1 takes, and by what they are for."""

from collections import Counter
from collections.abc import Sequence

from structured_rl_check.conformance.adapters.contract import Variant
from structured_rl_check.conformance.cases.stored import CLAUSES, RUN
from structured_rl_check.conformance.inputs.history_input import HistoryInput
from structured_rl_check.conformance.operations.del_steps import BRANCHES, branch_of
from structured_rl_check.conformance.results import Exercised, Judgement

_AIMS = {text: f"at the boundary: {name}" for name, text in CLAUSES.items()} | {RUN: "steps of real runs"}


def exercised(judgements: Sequence[Judgement], variant: Variant) -> list[Exercised]:
    """A branch that no case took is listed too."""
    cases: Counter[str] = Counter()
    failed: Counter[str] = Counter()
    for judgement in judgements:
        history = judgement.case.input
        assert isinstance(history, HistoryInput)
        for label in branch_of(history.decision(variant)), _AIMS.get(judgement.case.purpose, ""):
            cases[label] += 1
            failed[label] += judgement.kind != "right"
    labels = [*BRANCHES, *(aim for aim in _AIMS.values() if cases[aim])]
    return [Exercised(label, cases[label] - failed[label], failed[label]) for label in labels]
