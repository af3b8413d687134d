"""The specification is what runs: whoever edits one of its formulas sees every command change."""

import json
import shutil
from pathlib import Path

import pytest

import structured_rl
from structured_rl.simulation.executors import InProcess
from structured_rl.spec import algorithm, relaxations
from tests.helpers.commands import run, run_json

EDITS = pytest.mark.parametrize(
    ("module", "formula", "times", "over"),
    [(relaxations, "paper_weight", 16, 1), (algorithm, "exploration_level", 1, 2)],
    ids=["the weight of equation (3) times 16", "γ_t halved"],
)
STRUCTURE = structured_rl.Lipschitz([0], [0, 1], 1, 1)

ADAPTER = """
from fractions import Fraction
from tests.helpers.naive_algorithm import decide

del_variant = "del-un"

def del_action(counts, earned, state, gamma, structure):
    t = 1 + sum(n for actions in counts for row in actions for n in row)
    return decide("del-un", counts, earned, state, t, Fraction(gamma), None)[1]
"""
CASE = {
    "id": "twenty-plays",
    "operation": "del_action",
    "purpose": "the level of Exploit",
    "arguments": {"counts": [[[100], [20]]], "earned": [[100, 0]], "state": 0, "gamma": "1", "structure": None},
}


def edited(original, times, over):
    return lambda *arguments: original(*arguments) * times / over


@EDITS
@pytest.mark.parametrize("name", ["del-un", "del-lip"])
def test_an_edit_reaches_a_learner_that_is_already_running(name, module, formula, times, over, monkeypatch):
    """The gap is 1, so F_un and F_lip ask for 2 γ_t = 4 (1 + log 121) = 23.2 plays of arm 1, which has had 20."""
    learner = structured_rl.make_learner(name, 1, 2, structure=STRUCTURE)
    for a in [0] * 99 + [1] * 20:
        learner.update(0, a, 1 - a, 0)
    assert (learner.play(0), learner.decision(0).phase) == (1, "explore")
    monkeypatch.setattr(module, formula, edited(getattr(module, formula), times, over))
    learner.update(0, 0, 1, 0)
    assert (learner.play(0), learner.decision(0).phase) == (0, "exploit")


@EDITS
def test_an_edit_changes_a_second_simulation_in_the_same_process(module, formula, times, over, monkeypatch):
    def regret():
        mdp = structured_rl.load("bandit:1,0")[0]
        return structured_rl.simulate(mdp, learners="del-un", steps=200, seeds=1, executor=InProcess()).runs[0].regret

    assert regret() == 26  # The least integer above 4 (1 + log 200).
    monkeypatch.setattr(module, formula, edited(getattr(module, formula), times, over))
    assert regret() <= 13


@pytest.fixture(scope="module")
def before_the_edit(tmp_path_factory):
    """A folder with a trace and an adapter that both follow the paper, and a case for the adapter."""
    folder = tmp_path_factory.mktemp("before")
    root = str(Path(__file__).parents[2])
    (folder / "adapter.py").write_text(f"import sys\nsys.path.append({root!r})\n{ADAPTER}")
    (folder / "case.json").write_text(json.dumps({"format": 1, "vectors": [CASE]}))
    assert simulated_regret("--trace", folder / "trace.jsonl") == 26
    check(folder, status=0)
    return folder


def simulated_regret(*options):
    options += "--learner", "del-un", "--steps", 200, "--seeds", 1, "--workers", 1
    return int(run_json("structured-rl", "simulate", "bandit:1,0", *options)["runs"][0]["regret"])


def check(folder, status):
    run("structured-rl-check", "audit", folder / "trace.jsonl", status=status)
    run("structured-rl-check", "conform", "adapter.py", "--replay", "case.json", status=status, cwd=folder)


@EDITS
def test_an_edited_file_changes_the_commands(module, formula, times, over, before_the_edit, tmp_path, monkeypatch):
    copy = shutil.copytree(Path(structured_rl.__file__).parent, tmp_path / "structured_rl")
    with (copy / "spec" / Path(module.__file__).name).open("a", encoding="utf-8") as source:
        source.write(f"\n_original = {formula}\n")
        source.write(f"{formula} = lambda *arguments: _original(*arguments) * {times} / {over}\n")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    assert simulated_regret() <= 13
    check(before_the_edit, status=1)
