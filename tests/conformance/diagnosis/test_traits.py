import pytest

from examples.adapters import numpy_del
from structured_rl_check.conformance import Settings, conform
from tests.helpers import wrong_dels

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


@pytest.mark.parametrize(
    ("old", "new", "trait"),
    [
        ("if any(N[x] < log(visits[x]) / ", "if any(N[x] < 0 / ", "the phase is Estimate"),
        ("H = h.max() - h.min()", "H = 0", "Explore by the rates"),
        ("1 / len(N))", "0)", "a pair is unplayed"),
    ],
)
def test_failures_share_a_trait_and_get_no_guessed_cause(old, new, trait):
    (result,) = conform(wrong_dels.adapter("del-un", old, new), Settings(examples=0)).results
    (finding,) = result.findings
    assert trait in finding.shared[0]
    assert finding.cause is None


def test_a_pass_exercises_every_branch_and_is_shown_briefly():
    report = conform(numpy_del.Un, Settings(examples=0))
    (result,) = report.results
    assert min(each.passed for each in result.exercised) >= 30
    assert sum(each.passed for each in result.exercised[:8]) == len(result.passed)
    assert len(repr(report)) < 100
    assert "Explore with F empty" in report._repr_html_()
