from types import SimpleNamespace

import pytest

from structured_rl_check.conformance import Settings, conform
from tests.helpers import right_adapters as right
from tests.helpers.conformance import failed
from tests.helpers.wrong_adapters import BUGS

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


@pytest.mark.parametrize("name", right.ADAPTERS)
def test_a_right_adapter_passes(name):
    """The second DEL is slow, and meets all the stored histories only in campaigns/conformance/right_adapters.py."""
    only = ["*-0-*", "*0a", "*0b", "*not-ergodic-*0"] if name.startswith("del") else []
    report = conform(right.ADAPTERS[name], Settings(examples=4, only=only))
    assert [result.verdict for result in report.results] == ["pass"] * len(report.results)


@pytest.mark.parametrize("name", ["numpy_policy_iteration", "scipy_programs", "storm"])
def test_twenty_seeds_raise_no_false_alarm(name):
    pytest.importorskip("stormpy" if name == "storm" else "numpy")
    adapter = pytest.importorskip(f"examples.adapters.{name}")
    for seed in range(1, 21):
        assert failed(adapter, seed=seed, examples=1, only=[f"*-{seed}-0"]) == []


def test_one_solver_bug_does_not_fail_the_later_stages():
    paper = right.Paper()
    adapter = SimpleNamespace(
        gain=lambda *_: 0, bias=lambda *_: 0, kinf=paper.kinf, covering_rates=paper.covering_rates
    )
    report = conform(adapter, Settings(examples=1))
    assert [result.verdict for result in report.results] == ["fail", "fail", "pass", "pass"]
    assert report.first_failure == "gain"


def test_known_failures_are_listed_by_id():
    adapter = BUGS["discounted_policy"].adapter
    report = conform(adapter, Settings(examples=0, known_failures=["patience", "*/slow-*", "near-tie-*", "bandit"]))
    assert (report.passed, report.results[0].verdict) == (True, "known failure")
    assert report.unused_known_failures == ["bandit"]
    others = ["gain/patience", "slow-*", "near-tie-*"]
    assert failed(adapter, examples=0, known_failures=others) == ["gain_optimal_policy/patience"]
