"""Auditing logs of an independent DEL, of our own, and as people save them."""

import json
import random

import numpy as np
import pytest

import structured_rl
from structured_rl import InputError
from structured_rl.reading.names import Names
from structured_rl_check.conformance.auditing import departures
from structured_rl_check.conformance.logs import read_logs
from tests.helpers import right_adapters as right
from tests.helpers.commands import run, run_json

CHECK = "structured-rl-check"
NO_NAMES = Names()
STEPS = [(0, 0, "1/2"), (1, 1, "1"), (1, 0, "0"), (0, 1, "1/4")]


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


def read(folder, text, name="log.csv", states=None, actions=None, names=NO_NAMES):
    (file := folder / name).write_text(text, encoding="utf-8", newline="")
    return read_logs(file, states, actions, names)[0]


def forbidden(log, learner="del", **options):
    return [each.decision.t for each in departures(log, learner, **options) if each.verdict == "forbidden"]


@pytest.mark.parametrize("model", ["two-cluster:2", "bandit", "river-swim:3"])
@pytest.mark.parametrize("learner", [right.Del(), right.DelUn()], ids=["del", "del-un"])
def test_an_independent_del_that_breaks_ties_otherwise_conforms(learner, model, tmp_path):
    text, shape = played(learner, model, 250, seed=1)
    assert forbidden(read(tmp_path, text, actions=shape), learner.del_variant) == []


def test_a_variant_conforms_only_under_its_own_parameters(tmp_path):
    variant = type("Constant", (right.Del,), {"zeta": lambda *_: 0.01})()
    log = read(tmp_path, played(variant, "bandit:9/10,1/10", 300, seed=0)[0])
    assert forbidden(log, zeta="1/100") == []
    assert forbidden(log) and forbidden(log, zeta="1/100", gamma=5) and forbidden(log, "del-un", zeta="1/100")


def test_the_first_forbidden_step_is_reported_in_the_logs_own_terms(tmp_path):
    """At t = 2, N(x) = 2 and only the played arm is in C. Its one play is below log² 2 + 1, so it is played again."""
    (file := tmp_path / "log.csv").write_text("state,action,reward\nhome,[red],1\nhome,=1+1,0\nhome,=1+1,0\n")
    (first,) = run_json(CHECK, "audit", file, status=1)["violations"]
    assert first == first | {"t": 2, "line": 3, "action": "=1+1", "phase": "monotonize", "allowed": ["[red]"]}
    shown = run(CHECK, "audit", file, "--all", status=1).stdout
    assert "[red]" in shown and "forbids 2 of the 3 steps" in shown


def test_our_own_trace_of_several_runs_conforms(tmp_path):
    options = "--learner", "del-lip", "--gamma", "1/2", "--steps", 150, "--seeds", 2, "--workers", 1
    run("structured-rl", "simulate", "two-cluster", *options, "--trace", tmp_path / "trace.jsonl")
    report = run_json(CHECK, "audit", tmp_path / "trace.jsonl", "--model", "two-cluster")
    assert (report["conforms"], report["steps"], report["not_judged"]) == (True, 300, [])


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "state,action,reward\n0,0,0.5\n1,1,1\n1,0,0\n0,1,0.25"),
        (
            "a.CSV",
            "\ufeffMy run\r\n\r\nReward ; Note; STATE;Action\r\n0,5;x;0;0\r\n1;;1;1\r\n;;;\r\n0;;1;0\r\n25%;;0;1\r\n",
        ),
        ("a.tsv", "t\tx\ta\tr\tnext state\n1\t1\t1\t1/2\t2\n2\t2\t2\t1\t2\n3\t2\t1\t0\t1\n4\t1\t2\t.25\t1\n"),
        ("a.txt", "# state,action,reward\n0.0e+00,0.0,5e-1\n1.0e+00,1.0,1\n1.0e+00,0.0,0\n0.0e+00,1.0,0.25"),
        ("a.csv", "state,action,reward\nété,go,0.5\nhiver,$x$,1\nhiver,go,0\ne\u0301te\u0301,$x$,0.25"),
        (
            "a.jsonl",
            "\ufeff"
            + "\r\n\r\n".join(json.dumps({"State": x, "action": a, "reward": r, "q": []}) for x, a, r in STEPS),
        ),
    ],
)
def test_a_log_as_people_save_it_reads_the_same(name, text, tmp_path):
    log = read(tmp_path, text, name)
    assert ([(x, a, str(r)) for _, x, a, r in log.steps], log.shape) == (STEPS, (2, 2))


def test_a_models_names_fix_the_order(tmp_path):
    names = Names(("a", "b"), (("stay", "move"), ("back",)))
    log = read(tmp_path, "state,action,reward\nb,back,0\na,move,1", actions=(2, 1), names=names)
    assert [step[1:3] for step in log.steps] == [(1, 0), (0, 1)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no header"),
        ("state,action,rewrd\n0,0,0", "no column named reward"),
        ("state,action,reward\n0,0,2", r"line 2: DEL needs rewards in \[0, 1\]"),
        ("state,action,reward\n0,0,1e-999999999", "line 2.*exponent"),
        ("state,action,reward\n0,0,0\nO,0,0", "line 3: 'O' is not one of"),
        ("state,action,reward\n0,0,0\n2,0,0", "line 3: 2 is not one of the states 0 to 1.*--states"),
        ("state,action,reward,next_state\n0,0,0,99999999999", "line 2: .* is not one of the states"),
        ("state,action,reward,next_state\n0,0,0,1\n0,0,0,1", "line 3: the state is not the next state"),
        ("t,state,action,reward\n1,0,0,0\n3,0,0,0", "line 3: t is 3 where 2 is due"),
        ("state,action,reward\n" + "".join(f"{x},0,0\n" for x in range(5000)), "at most"),
        ('{"state": 0, "action": 0}', "line 1: the step has no reward"),
        ('{"state": 0, "action": 0, "reward": NaN}', "line 1: the reward must be a finite number"),
        ('{"state": 0, "x": 1, "action": 0, "reward": 0}', "two keys give the state"),
        ('{"format": 2}', "format 1"),
        ('{"format": 1, "actions": [99999999999]}\n{"state": 0, "action": 0, "reward": 0}', "at most"),
        ('{"format": 1, "actions": [1, 0]}\n{"state": 0, "action": 0, "reward": 0}', "at least"),
        ("[" * 200_000, "nests"),
    ],
    ids=lambda value: value[:40],
)
def test_a_bad_log_is_refused_with_its_cause(text, message, tmp_path):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text, "log")


def test_a_step_on_which_the_paper_is_silent_is_not_held_against_the_log(tmp_path):
    """Action 0 keeps each state, and only it is well sampled. So φ′ has two classes, with the gains 1 and 0."""
    rows = ["0,0,1"] * 6 + ["0,1,0"] + ["1,0,0"] * 6 + ["1,1,0"]
    log = read(tmp_path, "\n".join(["state,action,reward", *rows, *["0,0,1"] * 3]))
    verdicts = {each.decision.t: each.verdict for each in departures(log, "del")}
    assert (verdicts[4], verdicts[17]) == ("forbidden", "paper is silent")
