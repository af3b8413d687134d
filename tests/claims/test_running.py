"""The runner fails what it should: false, vacuous and toothless claims, and planted bugs."""

from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import pytest
from hypothesis import strategies as st

from structured_rl import Undecided, api
from structured_rl.spec import confusing, relaxations
from structured_rl.spec.setting import Setting
from structured_rl_check.claims import running
from structured_rl_check.claims.catalogue import CLAIMS, select
from structured_rl_check.claims.claim import Exhausted, Proved, Sampled
from structured_rl_check.claims.running import Job, plan, run_job, run_jobs
from structured_rl_check.claims.sampling import Outcome

DIGITS = st.tuples(*[st.integers(0, 9)] * 4)


@pytest.fixture
def run(monkeypatch):
    def run(kind, check, examples=30):
        extra = {"twin": "a twin"} if kind is Sampled else {}
        monkeypatch.setitem(CLAIMS, "mine", kind("mine", "3", "here", "a statement", "nothing", **extra)(check))
        return run_job(Job("mine", examples, 0))

    return run


def test_a_false_property_is_shrunk(run):
    failure = run(Sampled, lambda case: Outcome(case.draw(st.integers(0, 99), "n") < 40)).failure
    assert failure.values == {"n": "40"}
    assert failure.replay == "structured-rl-check claims mine --examples 30 --seed 0"


def test_an_exception_is_a_failure_with_its_case(run):
    failure = run(Sampled, lambda case: Outcome(1 / case.draw(st.integers(0, 9), "n") > 0)).failure
    assert "ZeroDivisionError" in failure.reason
    assert failure.values == {"n": "0"}


def test_a_vacuous_property_fails(run):
    result = run(Sampled, lambda case: Outcome(True, nontrivial=not any(case.draw(DIGITS)[:3]), twin=lambda: False))
    assert "could have failed" in result.failure.reason
    assert 0 < 10 * result.tally.nontrivial < result.tally.cases


def test_undecided_cases_are_not_passes(run):
    def check(case):
        case.draw(DIGITS)
        raise Undecided

    result = run(Sampled, check)
    assert result.failure
    assert result.tally.undecided == result.tally.cases


def test_a_twin_that_survives_fails(run):
    assert "false twin" in run(Sampled, lambda case: Outcome(case.draw(st.integers(0, 50)) >= 0)).failure.reason


def test_targeting_finds_the_tight_case(run):
    def check(case):
        return Outcome(True, slack=Fraction(sum(9 - digit for digit in case.draw(DIGITS)) + 1), twin=lambda: False)

    assert run(Sampled, check, examples=300).tally.least_slack == 1


def test_false_steps_and_grid_cases_fail(run):
    assert run(Proved, lambda: [("true", True), ("1 = 2", False)]).failure.reason == "this step is false: 1 = 2"
    assert run(Exhausted, lambda: (({"n": n}, Outcome(n != 3)) for n in range(9))).failure.values == {"n": "3"}
    assert run(Exhausted, list).failure


def test_a_long_run_is_split_and_does_not_depend_on_the_executor(monkeypatch):
    monkeypatch.setattr(running, "BATCH", 10)
    jobs = plan(select(["gain-gap", "bias-step"]), 25, 7)
    assert [(job.claim, job.examples) for job in jobs] == [
        ("gain-gap", 10),
        ("bias-step", 10),
        ("gain-gap", 10),
        ("gain-gap", 5),
    ]
    assert len({job.seed for job in jobs}) == 3
    with ThreadPoolExecutor(3) as threads:
        assert run_jobs(jobs, threads) == run_jobs(jobs)


def ties_confuse(setting, z, kernel):
    return kernel.value(setting.bias) >= setting.threshold(z)


def forgets_the_span(setting, z, target, c):
    return max(0, setting.gap(target) - 2 * c) ** 2 / 2


def forgets_the_distance(setting, z, target, c):
    return relaxations.paper_weight(setting, z, target, 0)


@pytest.mark.parametrize(
    ("name", "plant"),
    [
        ("key-lemma", lambda patch: patch.setattr(Setting, "challenges", ties_confuse)),
        ("key-lemma", lambda patch: patch.setattr(confusing, "keeps_support", lambda phi, psi: True)),
        ("un-inclusion", lambda patch: patch.setitem(api.WEIGHTS, "paper", forgets_the_span)),
        ("lip-inclusion", lambda patch: patch.setitem(api.WEIGHTS, "paper", forgets_the_distance)),
    ],
)
def test_a_planted_bug_is_found(name, plant, monkeypatch):
    plant(monkeypatch)
    failure = run_job(Job(name, 300, 0)).failure
    assert failure.reason == "it is false on this case"
    assert {"phi", "psi"} <= set(failure.values)
