"""Wrong adapters are caught, shrunk and explained. Right ones are never accused."""

import json
import math
from fractions import Fraction
from types import SimpleNamespace

import numpy as np
import pytest

import structured_rl
from examples.adapters import numpy_policy_iteration as howard
from structured_rl.formats.examples.classic import lipschitz_bandit
from structured_rl_check.conformance import Settings, conform
from tests.helpers import right_adapters as right
from tests.helpers.wrong_adapters import BUGS

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def failed(adapter, **settings):
    report = conform(adapter, Settings(**settings))
    return [f"{result.operation}/{failure.case.id}" for result in report.results for failure in result.failures]


@pytest.mark.parametrize("name", BUGS)
def test_a_bug_is_caught_shrunk_and_replayed(name, tmp_path):
    adapter, operation, size, cause = BUGS[name]
    (result,) = conform(adapter, Settings(only=[operation], save_to=tmp_path)).results
    (finding,) = result.findings
    assert finding.smallest.case.input.size[0] <= size
    assert finding.cause is None if cause is None else cause in finding.cause
    assert failed(adapter, replay=finding.replay_file) == [f"{operation}/{finding.smallest.case.id}"]


@pytest.mark.parametrize("name", right.ADAPTERS)
def test_a_right_adapter_passes(name):
    """The second DEL is slow, and meets all the stored histories only in tests/benchmarks/conformance.py."""
    only = ["*-0-*", "*0a", "*0b"] if name.startswith("del") else []
    report = conform(right.ADAPTERS[name], Settings(examples=4, only=only))
    assert [result.verdict for result in report.results] == ["pass"] * len(report.results)


@pytest.mark.parametrize("name", ["numpy_policy_iteration", "scipy_programs", "storm"])
def test_twenty_seeds_raise_no_false_alarm(name):
    pytest.importorskip("stormpy" if name == "storm" else "numpy")
    adapter = pytest.importorskip(f"examples.adapters.{name}")
    for seed in range(1, 21):
        assert failed(adapter, seed=seed, examples=1, only=[f"*-{seed}-0"]) == []


def test_the_structured_constant_agrees_with_the_lipschitz_bandit_program():
    bandits = ["lipschitz-bandit", "lipschitz-plane", "lipschitz-roots", "model-1"]
    report = conform(right.LipschitzBandit, Settings(only=bandits, models=[lipschitz_bandit(8)]))
    assert [len(result.passed) for result in report.results] == [4, 4]


@pytest.mark.parametrize(
    ("error", "tolerance", "passes"), [(4e-7, "5e-7", True), (1e-6, "5e-7", False), (1e-6, 1e-5, True)]
)
def test_the_tolerance_on_a_well_conditioned_model(error, tolerance, passes):
    adapter = SimpleNamespace(gain=lambda *model: howard.gain(*model) + error)
    assert (failed(adapter, only=["square"], tolerance=tolerance) == []) == passes


def test_the_tolerance_follows_the_conditioning():
    adapter = SimpleNamespace(gain=lambda *model: howard.gain(*model) + 1e-5)
    assert failed(adapter, only=["square", "slow-4096"]) == ["gain/square"]


def test_what_doubles_cannot_resolve_is_held_only_against_an_exact_adapter():
    leak = Fraction(1, 2**50)
    model = structured_rl.MDP([[[1 - leak, leak]], [[0, 1]]], [[0], [1]])
    settings = Settings(models=[model], only=["model-1", "one-pair"])
    floats, exact = (SimpleNamespace(gain=lambda _, r: [row[0] for row in r], arithmetic=a) for a in ("float", "exact"))
    assert conform(floats, settings).results[0].not_judged == {"doubles cannot resolve the case": ["model-1"]}
    assert not conform(exact, settings).passed


def test_a_bias_of_any_optimal_policy_is_right_and_gaps_follow_it():
    """Both states may stay for 1/2, so h = (0, c) solves the equation for every c from 1/2 on."""
    settings = {"only": ["equal-classes"]}
    other = {"bias": lambda *_: [0, 1 / 2], "gaps": lambda *_: [[0, 0], [0, 0]]}
    higher = {"bias": lambda *_: [7, 9], "gaps": lambda *_: [[1.5, 0], [0, 1.5]]}
    assert failed(SimpleNamespace(**other), **settings) == []
    assert failed(SimpleNamespace(**higher), **settings) == []
    assert failed(SimpleNamespace(bias=higher["bias"], gaps=other["gaps"]), **settings) == ["gaps/equal-classes"]


def test_one_solver_bug_does_not_fail_the_later_stages():
    paper = right.Paper()
    adapter = SimpleNamespace(
        gain=lambda *_: 0, bias=lambda *_: 0, kinf=paper.kinf, covering_rates=paper.covering_rates
    )
    report = conform(adapter, Settings(examples=1))
    assert [result.verdict for result in report.results] == ["fail", "fail", "pass", "pass"]
    assert report.first_failure == "gain"


@pytest.mark.parametrize("domain", ["ergodic", "communicating", "all"])
@pytest.mark.parametrize("arithmetic", ["float", "exact"])
def test_an_adapter_receives_what_the_contract_says_even_while_shrinking(domain, arithmetic):
    seen = []

    def gain(transitions, rewards):
        seen.append(json.loads(json.dumps([transitions, rewards], default=str)))
        rows = [row for state in transitions for row in state]
        kinds.update(type(number) for row in rows + rewards for number in row)
        sums.update(total for row in rows for total in (sum(row), sum(row[::-1]), sum(map(Fraction, row))))
        transitions.clear()  # It may do as it likes with its arguments.
        return math.pi if len(rewards) > 2 else 0

    kinds, sums = set(), set()
    conform(SimpleNamespace(gain=gain, domain=domain, arithmetic=arithmetic), Settings(examples=1))
    assert (kinds, sums) == ({float if arithmetic == "float" else Fraction}, {1})
    edges = [[np.array([[Fraction(p) for p in row] for row in state], float) for state in model] for model, _ in seen]
    assert all(right.irreducible([state.sum(axis=0) for state in model]) for model in edges) == (domain != "all")
    assert all(right.irreducible([state[0] for state in model]) for model in edges) == (domain == "ergodic")


@pytest.mark.parametrize(
    ("declared", "outcome"), [({}, (0, 0, 1)), ({"ragged": True}, (0, 1, 0)), ({"ragged": False}, (1, 0, 0))]
)
def test_an_adapter_that_needs_rectangular_arrays(declared, outcome):
    adapter = SimpleNamespace(gain=lambda p, r: howard.gain(np.array(p), np.array(r)), **declared)
    (result,) = conform(adapter, Settings(only=["taxicab", "bandit"])).results
    assert (len(result.passed) - 1, len(result.failures), len(result.not_judged)) == outcome


def test_known_failures_are_listed_by_id():
    adapter = BUGS["discounted_policy"].adapter
    report = conform(adapter, Settings(examples=0, known_failures=["patience", "*/slow-*", "bandit"]))
    assert (report.passed, report.results[0].verdict) == (True, "known failure")
    assert report.unused_known_failures == ["bandit"]
    assert failed(adapter, examples=0, known_failures=["gain/patience", "slow-*"]) == ["gain_optimal_policy/patience"]


def test_a_helper_with_the_name_of_an_operation_is_not_called():
    report = conform(SimpleNamespace(kl=right.kl, is_ergodic=lambda chain: True), Settings(examples=0))
    assert report.passed
    assert report.not_tested["is_ergodic"] == "the function takes other arguments"


def test_a_model_outside_the_domain_is_reported_as_not_tested():
    models = [structured_rl.load("two-cluster"), structured_rl.load("river-swim")]
    report = conform(right.ExactHoward, Settings(models=models, only=["gain/model-*"]))
    assert ("model-1" in report.not_tested, "model-2" in report.not_tested) == (False, True)


def test_K_is_asked_about_communicating_models_only_on_request():
    """Theorem 2's formula holds on RiverSwim. On the cycle, a confusing model changes two pairs at once."""
    cases = ["K_unstructured/river-swim", "K_unstructured/bandit", "K_structured/two-step-cycle", "K_lip"]
    functions = {"K_unstructured": right.Paper().K_unstructured, "K_structured": lambda *_: 0.91024}
    ergodic = SimpleNamespace(**functions, structures=["known-transitions"])
    assert [len(result.passed) for result in conform(ergodic, Settings(only=cases)).results] == [1]
    wider = SimpleNamespace(**vars(ergodic), K_domain="communicating")
    unstructured, structured = conform(wider, Settings(only=cases)).results
    assert (len(unstructured.passed), structured.verdict) == (2, "fail")
    wider.K_structured = lambda *_: 1.9111391
    assert failed(wider, only=cases) == []
