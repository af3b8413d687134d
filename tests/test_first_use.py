"""What someone meets in a plain install, in a script, at a prompt or in a type checker."""

import copy
import os
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import pytest

import structured_rl as srl
from structured_rl.simulation.executors import open_executor
from structured_rl_check.conformance import Settings, conform

UNGUARDED = """
import multiprocessing
import structured_rl as srl
from structured_rl.simulation.executors import open_executor

multiprocessing.set_start_method("forkserver", force=True)  # The default from Python 3.14.
with open_executor(workers=2) as pool:
    print(len(srl.simulate(*srl.load("bandit"), learners=["del-un"], steps=5, seeds=2, executor=pool).runs))
"""

TYPED = """
from fractions import Fraction
from typing import assert_type
import numpy as np
import structured_rl as srl

assert_type(srl.solve(srl.MDP(np.ones((1, 2, 1)), [["1/2", {0.5: 1}]])).gain[0], Fraction)
learner = srl.make_learner("del", states=2, actions=[2, 1])
assert_type(learner.play(0), int)
assert isinstance(learner, srl.DELLearner)
assert_type(learner.decision(0).action, int)
repaired = srl.make_learner("del-repaired", states=2, actions=[2, 1])
assert not isinstance(repaired, srl.DELLearner)
repaired.review(0)
assert_type(srl.make_learner(input(), states=2, actions=2).play(0), int)
"""


def python(*arguments, **options):
    done = subprocess.run([sys.executable, *arguments], capture_output=True, encoding="utf-8", timeout=300, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


HOSTILE = srl.Names(["<b>$x$</b>", "_y"], [["<script>", "&"], ["go"]])

NAMED = srl.MDP([[["1/2", "1/2"], ["1/4", "3/4"]], [[1, 0]]], [["1/2", "1/4"], [0]], HOSTILE)


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere a script needs the guard")
def test_a_script_simulates_without_a_main_guard(tmp_path):
    (tmp_path / "script.py").write_text(UNGUARDED)
    assert python("script.py", cwd=tmp_path) == "2\n"


def test_a_script_passes_a_strict_type_check(tmp_path):
    pytest.importorskip("mypy")
    (tmp_path / "script.py").write_text(TYPED)
    environment = os.environ | {"MYPYPATH": str(Path(__file__).parents[1] / "reference")}
    python("-m", "mypy", "--strict", "--follow-imports=silent", "script.py", cwd=tmp_path, env=environment)


@pytest.mark.parametrize(
    ("module", "call", "advice"),
    [
        ("gymnasium", lambda: srl.load("gym:Taxi-v4"), "pip install gymnasium"),
        ("statisticalrl_environments", lambda: srl.load("statisticalrl:x"), "--no-deps statisticalrl-environments"),
        ("distributed", lambda: open_executor(dask="unused").__enter__(), 'pip install ".[dask]"'),
    ],
)
def test_a_missing_package_comes_with_its_install_command(monkeypatch, module, call, advice):
    class Absent:
        def find_spec(self, name, *_):
            if name == module:
                raise ModuleNotFoundError(f"No module named {name!r}", name=name)

    for name in [name for name in sys.modules if name.partition(".")[0] == module]:
        monkeypatch.delitem(sys.modules, name)
    monkeypatch.setattr(sys, "meta_path", [Absent(), *sys.meta_path])
    with pytest.raises(srl.InputError) as refusal:
        call()
    assert advice in str(refusal.value)


def test_a_simulation_and_a_learner_print_briefly():
    only_arm, two_sinks = srl.MDP([[[1]]], [[1]]), srl.MDP([[[1, 0]], [[0, 1]]], [[0], [1]])
    for mdp, mean in (only_arm, "0"), (two_sinks, "undefined"):
        shown = repr(srl.simulate(mdp, learners=["del-un"], steps=3, seeds=1))
        assert shown.splitlines()[0] == f"del-un  1 × 3 steps, mean regret {mean}"
    assert repr(srl.make_learner("del", 2, 2)) == "<del learner at step 1>"


def test_a_conformance_report_prints_briefly():
    class Greedy:
        def gain(self, transitions, rewards):
            return max(rewards[0])

    assert repr(conform(Greedy, Settings(only=["bandit"]))) == "gain: pass, 1 passed, 0 failed\nPassed."


def test_ends_gains_and_regrets_are_plain_fractions():
    bandit = srl.MDP([[[1], [1]]], [["1/2", "1/4"]])
    done = srl.simulate(bandit, learners=["del-un"], steps=4, seeds=1)
    results = srl.bounds(bandit).K_unstructured.lower, srl.solve(bandit).gain[0], done.regret("del-un").mean
    assert {type(result) for result in results} == {Fraction}
    assert results[1:] == (Fraction(1, 2), Fraction(done.runs[0].counts[0][1], 4))


def test_a_slip_in_calling_simulate_is_named():
    with pytest.raises(srl.InputError, match="learners="):
        srl.simulate(NAMED, ["del-un"])
    with pytest.raises(TypeError, match="load returns the pair"):
        srl.simulate(srl.load("bandit"))
    with pytest.raises(KeyError, match="del-un"):
        srl.simulate(NAMED, learners=["del-un"], steps=4, seeds=1).regret("del")


def test_a_failing_report_can_be_copied():
    class Greedy:
        def gain(self, transitions, rewards):
            return [max(row) for row in rewards]

    report = conform(Greedy, Settings(only=["river-swim"]))
    assert not report.passed
    assert repr(copy.deepcopy(report)) == repr(report)
