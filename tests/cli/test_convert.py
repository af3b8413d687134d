"""`convert`, and the reading options that every command has."""

import resource
import subprocess
import sysconfig
from pathlib import Path

import numpy as np
import pytest

import structured_rl as srl
from tests.helpers.commands import run, run_json

EXAMPLES = Path(__file__).parents[2] / "examples" / "models"
HEADER = "state,action,next_state,probability,reward\n"


def test_a_chain_of_conversions_keeps_the_model(tmp_path):
    source = EXAMPLES / "taxicab.json"
    for name in "a.csv", "b.npz", "c.json":
        assert run("structured-rl", "convert", source, tmp_path / name).stderr == ""
        source = tmp_path / name
    original, _ = srl.load(EXAMPLES / "taxicab.json")
    assert srl.load(source)[0] == original and srl.load(source)[0].names == original.names


def test_a_loss_needs_the_flag(tmp_path):
    (output := tmp_path / "m.csv").write_text("precious")
    assert "the structure" in run("structured-rl", "convert", "two-cluster", output, status=2).stderr
    assert output.read_text() == "precious"
    assert "loses the structure" in run("structured-rl", "convert", "two-cluster", output, "--lossy").stderr
    assert "also uses that file" in run("structured-rl", "convert", output, output, status=2).stderr


def test_options_reach_the_reader_and_its_changes_go_to_standard_error(tmp_path):
    np.savez(tmp_path / "m.npz", P=[[[1, 1], [1, 3]], [[2, 2], [1, 1]]], R=[[0.5, 0.25], [1, 0]])
    options = "--layout", "ass", "--reward-layout", "sa", "--normalise", "--rewards", "Deterministic"
    done = run("structured-rl", "convert", tmp_path / "m.npz", tmp_path / "m.json", *options)
    assert done.stderr.startswith("note: 4 rows of probabilities got divided by the sum")
    # The first action everywhere spends 2/3 of the time in state 1.
    assert run_json("structured-rl", "analyze", tmp_path / "m.npz", *options)["gain"] == ["5/6", "5/6"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("exponent.json", '{"transitions": [[[1]]], "rewards": [[1e-999999999]]}'),
        ("quoted.json", '{"transitions": [[[1]]], "rewards": [["1e-999999999"]]}'),
        ("brackets.json", "[" * 200_000),
        ("far.json", '{"transitions": [[{"99999999999": 1}]], "rewards": [[0]]}'),
        ("far.csv", HEADER + "0,0,99999999999,1,0"),
    ],
    ids=lambda value: value[:14],
)
def test_past_the_limits_under_a_memory_cap(name, text, tmp_path):
    (tmp_path / name).write_text(text)
    done = subprocess.run(
        [Path(sysconfig.get_path("scripts"), "structured-rl"), "convert", name, "out.json"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31)),
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert done.stderr.startswith(f"error: {name}") and "memory" not in done.stderr
