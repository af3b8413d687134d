import json

import pytest

from examples.adapters import numpy_del, scipy_programs
from examples.adapters import numpy_policy_iteration as howard
from structured_rl import InputError
from structured_rl_check.conformance import Settings, conform
from structured_rl_check.conformance.cases.case_files import read_cases
from tests.helpers.commands import run
from tests.helpers.conformance import STORED, exported_vectors


def test_the_exported_histories_serve_without_our_code():
    text = run("structured-rl-check", "vectors", "--learner", "del-un", "--floats").stdout
    vectors = json.loads(text)["vectors"]
    assert len(vectors) > 900
    assert all(numpy_del.Un().del_action(**each["arguments"]) in each["allowed"] for each in vectors)


def test_stored_vectors_of_format_1_still_open_and_keep_their_ids():
    current = {(each["operation"], each["id"]): each["arguments"] for each in exported_vectors()}
    stored = json.loads(STORED.read_text())["vectors"]
    assert all(current[each["operation"], each["id"]] == each["arguments"] for each in stored)
    assert len(read_cases(STORED)) == len(stored)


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
