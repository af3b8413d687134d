from functools import cache

import pytest

from structured_rl_check.conformance.auditing import allowed_actions
from structured_rl_check.conformance.cases.case_files import written
from structured_rl_check.conformance.cases.stored import CLAUSES, stored_histories
from tests.helpers import wrong_dels

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


PLANTED = [
    (variant, *bug[:3]) for variant in (*wrong_dels.EVERY, "del-tight") for bug in wrong_dels.BUGS if variant in bug[3]
]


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
