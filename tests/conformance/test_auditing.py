import random

import numpy as np
import pytest

import structured_rl
from examples.adapters import numpy_del
from structured_rl_check.conformance.auditing import departures
from tests.helpers import right_adapters as right
from tests.helpers.commands import run, run_json
from tests.helpers.conformance import CHECK, read_log


def played(learner, model, steps, seed):
    mdp, draws, x = structured_rl.load(model)[0], random.Random(seed), 0
    counts, earned = np.zeros((*np.shape(mdp.mean_rewards), len(mdp.states)), int), np.zeros(np.shape(mdp.mean_rewards))
    lines = ["state,action,reward"]
    for _ in range(steps):
        a = learner.del_action(counts, earned, x, 1, None)
        reward, (y,) = int(draws.random() < mdp[x, a].r), draws.choices(mdp.states, mdp.transitions[x][a])
        lines.append(f"{x},{a},{reward}")
        counts[x, a, y] += 1
        earned[x, a] += reward
        x = y
    return "\n".join(lines), mdp.shape


def forbidden(log, learner="del", **options):
    return [each.decision.t for each in departures(log, learner, **options) if each.verdict == "forbidden"]


@pytest.mark.parametrize("model", ["two-cluster:2", "bandit", "river-swim:3"])
@pytest.mark.parametrize("learner", [right.Del(), right.DelUn()], ids=["del", "del-un"])
def test_an_independent_del_that_breaks_ties_otherwise_conforms(learner, model, tmp_path):
    text, shape = played(learner, model, 250, seed=1)
    assert forbidden(read_log(tmp_path, text, actions=shape), learner.del_variant) == []


def test_a_variant_conforms_only_under_its_own_parameters(tmp_path):
    variant = type("Constant", (right.Del,), {"zeta": lambda *_: 0.01})()
    log = read_log(tmp_path, played(variant, "bandit:9/10,1/10", 300, seed=0)[0])
    assert forbidden(log, zeta="1/100") == []
    assert forbidden(log) and forbidden(log, zeta="1/100", gamma=5) and forbidden(log, "del-un", zeta="1/100")


def test_the_first_forbidden_step_is_reported_in_the_logs_own_terms(tmp_path):
    """At t = 2, N(x) = 2 and only the played arm is in C. Its one play is below log² 2 + 1, so it is played again."""
    (file := tmp_path / "log.csv").write_text("state,action,reward\nhome,[red],1\nhome,=1+1,0\nhome,=1+1,0\n")
    (first,) = run_json(CHECK, "audit", file, status=1)["violations"]
    assert first == first | {"t": 2, "line": 3, "action": "=1+1", "phase": "monotonize", "allowed": ["[red]"]}
    shown = run(CHECK, "audit", file, "--all", status=1).stdout
    assert "[red]" in shown and "forbids 1 of the 3 steps" in shown
    assert "Not judged: 1 of the steps, from t = 3" in shown  # Both arms have one play, which is below log² 3.


def test_our_own_trace_of_several_runs_conforms(tmp_path):
    options = "--learner", "del-lip", "--gamma", "1/2", "--steps", 150, "--seeds", 2, "--workers", 1
    run("structured-rl", "simulate", "two-cluster", *options, "--trace", tmp_path / "trace.jsonl")
    report = run_json(CHECK, "audit", tmp_path / "trace.jsonl", "--model", "two-cluster")
    assert (report["conforms"], report["steps"], report["not_judged"]) == (True, 300, [])


def test_a_step_on_which_the_paper_is_silent_is_not_held_against_the_log(tmp_path):
    """Action 0 keeps each state, and only it is well sampled. So φ′ has two classes, with the gains 1 and 0."""
    rows = ["0,0,1"] * 6 + ["0,1,0"] + ["1,0,0"] * 6 + ["1,1,0"]
    log = read_log(tmp_path, "\n".join(["state,action,reward", *rows, *["0,0,1"] * 3]))
    verdicts = {each.decision.t: each.verdict for each in departures(log, "del")}
    assert (verdicts[4], verdicts[17]) == ("forbidden", "paper is silent")


def test_del_tight_is_audited_with_new_estimates_or_lagging_ones(tmp_path):
    eager = read_log(tmp_path, played(numpy_del.Tight(), "bandit:9/10,6/10,1/10", 300, seed=0)[0])
    assert forbidden(eager, "del-tight") == [] != forbidden(eager, "del")
    printed = read_log(tmp_path, played(numpy_del, "bandit:9/10,6/10,1/10", 300, seed=0)[0])
    assert forbidden(printed, "del-tight")
    options = "--learner", "del-tight", "--steps", 300, "--seeds", 1, "--workers", 1
    run("structured-rl", "simulate", "two-cluster", *options, "--trace", tmp_path / "trace.jsonl")
    assert run_json(CHECK, "audit", tmp_path / "trace.jsonl")["conforms"]
