import json
import math
import time
from fractions import Fraction
from types import SimpleNamespace

import numpy as np
import pytest

from examples.adapters import numpy_policy_iteration as howard
from structured_rl_check.conformance import Settings, conform
from tests.helpers import right_adapters as right
from tests.helpers.conformance import failed


def test_slowness_on_a_large_model_is_not_an_accusation():
    adapter = SimpleNamespace(gain=lambda _, r: time.sleep(60) if len(r) > 1 else max(r[0]))
    report = conform(adapter, Settings(timeout=1, only=["bandit", "long-improvement"]))
    assert report.passed
    assert list(report.results[0].not_judged.values()) == [["long-improvement"]]


def test_a_bias_that_hangs_does_not_stall_the_operations_that_consult_it():
    calls = []
    adapter = SimpleNamespace(bias=lambda *_: calls.append(1) or time.sleep(60), gaps=howard.gaps)
    report = conform(adapter, Settings(timeout=1, only=["gaps/bandit", "gaps/gain-tie-*", "gaps/communicating-*"]))
    assert len(calls) == 4 < sum(report.results[0].counts)


@pytest.mark.parametrize("domain", ["ergodic", "communicating", "all"])
@pytest.mark.parametrize("arithmetic", ["float", "exact"])
def test_an_adapter_receives_what_the_contract_says_even_while_shrinking(domain, arithmetic):
    seen = []

    def gain(transitions, rewards):
        seen.append(json.loads(json.dumps([transitions, rewards], default=str)))
        rows = [row for state in transitions for row in state]
        are_whole = all(r == int(r) for row in rewards for r in row)
        kinds.update(type(number) for row in rows + ([] if are_whole else rewards) for number in row)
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


def test_whole_rewards_are_also_sent_as_integers(tmp_path):
    def horizon_values(transitions, rewards, horizon):
        P, r = np.array(transitions), np.array(rewards)
        V = np.zeros_like(r[:, 0])
        for _ in range(horizon):
            V[:] = (r + P @ V).max(axis=1)
        return V

    adapter = SimpleNamespace(horizon_values=horizon_values)
    (finding,) = conform(adapter, Settings(save_to=tmp_path)).results[0].findings
    assert finding.smallest.message.startswith("with the rewards as integers, the value")
    assert (finding.cause, "as floats get a right answer" in finding.shared[0]) == (None, True)
    assert failed(adapter, replay=finding.replay_file)
