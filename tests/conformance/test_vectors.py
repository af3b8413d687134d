"""The exported vectors: permanent, readable again, and right by an independent solver."""

import json
from fractions import Fraction
from pathlib import Path

import pytest

from examples.adapters import numpy_policy_iteration as howard
from examples.adapters import scipy_programs
from structured_rl import InputError
from structured_rl_check.conformance import Settings, conform
from structured_rl_check.conformance.cases.case_files import exported, read_cases, to_text
from tests.helpers.commands import run

STORED = Path(__file__).with_name("vectors-1.json")


@pytest.fixture(scope="module")
def exact():
    return json.loads(to_text(exported(floats=False)))["vectors"]


def test_stored_vectors_of_format_1_still_open_and_keep_their_ids(exact):
    current = {(each["operation"], each["id"]): each["arguments"] for each in exact}
    stored = json.loads(STORED.read_text())["vectors"]
    assert all(current[each["operation"], each["id"]] == each["arguments"] for each in stored)
    assert len(read_cases(STORED)) == len(stored)


def test_answers_found_by_hand(exact):
    expected = {f"{each['operation']}/{each['id']}": each["expected"] for each in exact}
    assert expected["gain/three-classes"] == ["9/16", "1/4", "1", "1/2"]
    assert expected["gain/slow-32768"] == ["8/9", "8/9"]
    assert expected["optimal_actions/tied-rows"] == [[0, 1], [0]]
    assert expected["K_un/bandit"] == str(2 / Fraction(5, 8) + 2 / Fraction(3, 8))
    assert expected["kl/kl-infinite"] == expected["kinf/kinf-unreachable"] == "inf"
    assert expected["is_ergodic/hidden-trap"] is False
    confusing = [name for name, answer in expected.items() if name.startswith("is_confusing") and answer]
    assert confusing == ["is_confusing/psi-better-arm", "is_confusing/psi-moves-row"]


def test_each_decision_vector_is_in_the_phase_that_it_is_for():
    phases = [case.input.decision("del").phase for name, case in read_cases(STORED) if name == "del_action"]
    assert phases == ["monotonize", "estimate", "exploit", "explore", "explore", "explore"]


def test_the_float_vectors_serve_without_our_code():
    solvers = {"gain": howard.gain, "kl": scipy_programs.kl, "kinf": scipy_programs.kinf}
    vectors = json.loads(run("structured-rl-check", "vectors", "--floats").stdout)["vectors"]
    used = [each for each in vectors if each["operation"] in solvers]
    assert len(used) > 50
    for each in used:
        expected = float("inf") if each["expected"] == "inf" else each["expected"]
        assert solvers[each["operation"]](**each["arguments"]) == pytest.approx(expected, abs=1e-9), each["id"]


@pytest.mark.parametrize(
    ("operation", "arguments"),
    [
        ("solve", {}),
        ("kl", {"p": [1]}),
        ("kl", {"p": [1], "q": [0.5, 0.5]}),
        ("kinf", {"p": [1], "mean": 2, "bias": [0], "threshold": 1}),
        ("covering_rates", {"costs": [1], "weights": [[0]]}),
        ("gain_of_policy", {"transitions": [[[1]]], "rewards": [[0]], "policy": [1]}),
        ("gain", {"transitions": None, "rewards": [[0]]}),
        ("is_confusing", {"transitions": [[[1]]], "rewards": [[0]], "psi_transitions": 1, "psi_rewards": 1}),
        ("del_action", {"counts": [[[1]]], "earned": [[2]], "state": 0, "gamma": 1, "structure": None}),
        ("del_action", {"counts": "x", "earned": [[2]], "state": 0, "gamma": 1, "structure": None}),
    ],
)
def test_a_damaged_case_is_refused_by_its_id(operation, arguments, tmp_path):
    vector = {"id": "mine", "operation": operation, "arguments": arguments}
    (file := tmp_path / "case.json").write_text(json.dumps({"format": 1, "vectors": [vector]}))
    with pytest.raises(InputError, match="case mine: "):
        conform(howard, Settings(replay=file))
