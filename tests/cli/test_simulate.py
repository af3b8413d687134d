import csv
import json
import os
import shutil
import signal
import subprocess
import sysconfig
import time
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

import structured_rl
from structured_rl.simulation.steps import printed_step
from structured_rl.spec.estimates import Counts
from tests.helpers.commands import run, run_json

HERE = Path(__file__).parent


@pytest.fixture(autouse=True)
def folder_with_learners(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(HERE.parent / "helpers" / "outsiders.py", tmp_path)


def simulate(*arguments, **options):
    return run("structured-rl", "simulate", *arguments, **options)


def test_json_is_the_same_for_any_number_of_workers_and_in_a_file():
    arguments = (
        "simulate",
        "bandit:1/2,1/4",
        "--steps",
        60,
        "--seeds",
        2,
        "--learner",
        "del",
        "--learner",
        "outsiders:Dice",
    )
    document = run_json("structured-rl", *arguments, "--workers", 1)
    assert run_json("structured-rl", *arguments, "--workers", 2, "--output", "runs.json") == document
    assert json.loads(Path("runs.json").read_text(encoding="utf-8")) == document
    assert [(each["learner"], each["seed"]) for each in document["runs"]] == [
        (learner, seed) for learner in ("del", "outsiders:Dice") for seed in (0, 1)
    ]
    assert all(Fraction(each["regret"]) == Fraction(each["counts"][0][1], 4) for each in document["runs"])


def test_tables_plot_and_csv():
    out = simulate("two-cluster", "--steps", 200, "--seeds", 2, "--plot", "regret.svg", "--output", "runs.csv").stdout
    assert "del-lip: the paper's Algorithm 1 as printed, faults included" in out
    assert "η* of K_structured" in out
    assert "asymptotic lower bound: 3.81 log T" in Path("regret.svg").read_text(encoding="utf-8")
    rows = list(csv.DictReader(Path("runs.csv").read_text().splitlines()))
    assert [row["learner"] for row in rows] == ["del-lip"] * 2 + ["del-repaired"] * 2
    assert all(sum(int(row[key]) for key in row if key.startswith("N_")) == 200 for row in rows)
    assert f"{(float(rows[0]['regret']) + float(rows[1]['regret'])) / 2:.1f}" in out


def test_a_trace_of_a_rate_and_an_ignored_structure_are_said():
    out = simulate("linear", "--steps", 20, "--seeds", 1, "--workers", 1).stdout
    assert "≈0" in out and "e-0" not in out and "0.000" not in out
    assert "structure that is not used in full by del-un, del-repaired" in out


def test_a_model_that_is_not_ergodic_is_drawn_against_its_bound():
    out = simulate(
        "river-swim", "--learner", "outsiders:Dice", "--label", "$mine$", "--steps", 50, "--plot", "a.svg"
    ).stdout
    K = float(structured_rl.bounds(*structured_rl.load("river-swim")).K_unstructured)
    assert f"K_unstructured: {K:.3g}" in out
    picture = Path("a.svg").read_text(encoding="utf-8")
    assert f"asymptotic lower bound: {K:.3g} log T" in picture and "<!-- $mine$ -->" in picture


def test_files_keep_the_numbers_of_actions_when_one_is_unavailable():
    np.savez("model.npz", P=np.ones((1, 3, 1)), R=[[0.5, -np.inf, 0.25]])
    arguments = (
        "model.npz",
        "--layout",
        "SAS",
        "--rewards",
        "bernoulli",
        "--steps",
        9,
        "--seeds",
        1,
        "--output",
        "runs.csv",
    )
    assert run_json("structured-rl", "simulate", *arguments)["actions"] == [["0", "2"]]
    assert ",N_0_0,N_0_2," in Path("runs.csv").read_text()


def test_a_trace_replays_under_the_specification():
    out = simulate("two-cluster", "--steps", 150, "--trace", "steps.jsonl", "--explain", 100).stdout
    lines = [json.loads(line) for line in Path("steps.jsonl").read_text().splitlines()]
    assert [line["learner"] for line in lines if line.get("format") == 1] == ["del-lip", "del-repaired"]
    assert len(lines) == 302
    mdp, structure = structured_rl.load("two-cluster")
    step, counts = printed_step("del-lip", structure), Counts.start(mdp.shape)
    for line in lines[1:151]:
        decision = step(counts, line["state"], line["t"])
        assert (line["phase"], line["action"]) == (decision.phase, decision.action)
        assert tuple(map(Fraction, line["bias"])) == decision.restriction.bias
        if line["t"] > 1:
            assert Fraction(line["gamma_t"]["lower"]) < decision.gamma_t < Fraction(line["gamma_t"]["upper"])
        counts = counts.after(line["state"], line["action"], Fraction(line["reward"]), line["next_state"])
    assert f"Step 100 of del-lip, seed 0: {mdp.names.pair((lines[100]['state'], lines[100]['action']))}" in out


def test_a_seed_still_gives_the_stored_trace_of_format_1():
    simulate("two-cluster:2", "--steps", 12, "--learner", "del-lip", "--trace", "steps.jsonl", "--json")
    written = Path("steps.jsonl").read_text().replace(', "action_names": [["stay", "move"], ["stay", "move"]]', "")
    assert written == (HERE.parent / "simulation" / "trace-1.jsonl").read_text()


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


STALLING = ["bandit", "--learner", "outsiders:Stalling", "--steps", "50", "--seeds", "4", "--output", "runs.json"]


def interrupt(arguments, when, how):
    Path("stall").touch()
    script = Path(sysconfig.get_path("scripts"), "structured-rl")
    with subprocess.Popen(
        [script, "simulate", *arguments],
        stderr=subprocess.PIPE,
        encoding="utf-8",
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as command:
        try:
            wait_for(when)
        finally:
            command.send_signal(how)
        # Workers share the pipe, so it closes only when they too have ended.
        _, said = command.communicate(timeout=60)
    Path("stall").unlink()
    assert said.replace("made a learner", "").strip() == "" and command.returncode == -how


@pytest.mark.skipif(os.name != "posix", reason="sends a signal")
@pytest.mark.parametrize("how", ["SIGINT", "SIGKILL"])
def test_a_stopped_command_resumes_from_its_folder_and_leaves_no_worker(how):
    arguments = [*STALLING, "--workers", "2", "--resume", "kept"]
    Path("runs.json").write_text("precious")
    interrupt(arguments, lambda: len(list(Path().glob("kept/*.json"))) == 2, getattr(signal, how))
    assert Path("runs.json").read_text() == "precious"

    assert "reused 1 kept run" in simulate(*arguments, "--json").stderr
    resumed = Path("runs.json").read_text()
    simulate(*STALLING, "--json")
    assert Path("runs.json").read_text() == resumed


@pytest.mark.skipif(os.name != "posix", reason="sends a signal")
def test_without_a_folder_nothing_is_kept():
    started = Path("started")
    started.touch()
    interrupt([*STALLING, "--workers", "1"], lambda: len(started.read_text().split()) == 3, signal.SIGINT)
    simulate(*STALLING, "--json")
    assert len(started.read_text().split()) == 3 + 4


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--learner", "del-lip"], "needs a Lipschitz structure"),
        (["--learner", "outsiders:Dice(favourite=7)", "--workers", 2], "not an action of state 0"),
        (["--learner", "outsiders:Quitting(when='playing')", "--workers", 2], "it called sys.exit(0)"),
        (["--learner", "outsiders:Quitting(when='crash')", "--workers", 2], "a worker process crashed"),
        (["--learner", "del-repaired", "--gamma", 50], "would not change del-repaired"),
        (["--log-regret"], "add --plot FILE"),
        (["--label", "mine"], "--label for each --learner"),
        (["--gamma", "none"], "not a number"),
        (["--steps", 5, "--explain", 6], "no step 6"),
        (["--output", "runs.txt"], "must end in .json or .csv"),
        (["--trace", "missing/steps.jsonl"], "folder does not exist"),
        (["--dask", "not-a-scheme://"], "cannot reach a Dask scheduler"),
    ],
)
def test_bad_input_is_refused(arguments, message):
    if "--dask" in arguments:
        pytest.importorskip("distributed")
    assert message in simulate("bandit", *arguments, status=2).stderr


def test_a_learner_that_is_named_by_its_file_is_told_its_module():
    Path("mine.py").touch()
    assert "as in mine:Greedy" in simulate("bandit", "--learner", "mine.py:Greedy", status=2).stderr


def test_the_plot_is_drawn_even_if_no_one_reads_the_tables(tmp_path):
    script = Path(sysconfig.get_path("scripts"), "structured-rl")
    command = [script, "simulate", "bandit", "--steps", "50", "--seeds", "1", "--plot", tmp_path / "regret.png"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        process.stdout.close()
    assert (tmp_path / "regret.png").exists()


def test_the_bound_is_stated_only_for_a_start_in_the_closed_class(tmp_path):
    model = tmp_path / "model.json"
    model.write_text('{"transitions": [[[1, 0], [0, 1]], [[0, 1], [0, 1]]], "rewards": [[0.5, 0], [0.5, 0.25]]}')
    outside, inside = (
        run("structured-rl", "simulate", model, "--steps", 5, "--workers", 1, "--start", x).stdout for x in (0, 1)
    )
    assert "No lower bound: it is about a start in the closed class, such as --start 1" in outside
    assert "1.91" not in outside and "K_unstructured: 1.91" in inside
