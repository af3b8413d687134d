import json
import os
import signal
import subprocess
import sysconfig
from fractions import Fraction as F
from pathlib import Path

import pytest

from tests.helpers.commands import run, run_json

CONSTANTS = ["K_un", "K_lip", "K_unstructured", "K_structured"]
TAXICAB = Path(__file__).parents[2] / "examples" / "models" / "taxicab.json"


def analyze(*arguments, **options):
    return run("structured-rl", "analyze", *arguments, **options)


def saved(folder, **model):
    (folder / "model.json").write_text(json.dumps(model))
    return folder / "model.json"


def test_json_follows_the_contract():
    results = run_json("structured-rl", "analyze", "two-cluster:2", "--width", "1e-40")
    assert (results["ergodic"], results["gain"], results["bias"]) == (True, ["1/2", "1/2"], ["4/9", "0"])
    assert (results["gaps"], results["optimal_actions"]) == ([["4/9", "0"], ["16/45", "0"]], [[1], [1]])
    assert (results["span"], results["min_gap"], results["optimal_policies"], results["reasons"]) == (
        "4/9",
        "16/45",
        1,
        {},
    )
    assert results["K_un"] == {"lower": "169/8", "upper": "169/8"}
    assert results["rates"]["K_un"][0] == ["169/8", "inf"]
    assert 0 < F(results["K_unstructured"]["upper"]) - F(results["K_unstructured"]["lower"]) < F(3, 10**40)


@pytest.mark.parametrize(
    ("model", "reason", "others"),
    [
        ("river-swim:201", "--any-size", {"K_lip": "no Lipschitz structure", "K_structured": "no structure"}),
        (TAXICAB, "outside [0, 1]", {}),
    ],
)
def test_every_null_has_a_reason(model, reason, others):
    results = run_json("structured-rl", "analyze", model)
    assert all(results[name] is None and others.get(name, reason) in results["reasons"][name] for name in CONSTANTS)
    assert {key for key, value in results.items() if value is None} <= set(results["reasons"])
    assert reason in analyze(model).stdout


def test_a_gain_that_differs_by_state(tmp_path):
    model = saved(tmp_path, transitions=[[[1, 0]], [[0, 1]]], rewards=[[0], [1]])
    results = run_json("structured-rl", "analyze", model, "--certificate", tmp_path / "proof.json")
    assert (results["gain"], results["gaps"], results["min_gap"]) == (["0", "1"], None, None)
    assert "gaps are not defined" in analyze(model).stdout
    run("structured-rl-check", "verify", model, tmp_path / "proof.json")
    analyze(model, "--plot", tmp_path / "gains.svg")
    assert "optimal gain" in (tmp_path / "gains.svg").read_text(encoding="utf-8")


def test_the_table():
    text = analyze("two-cluster", "--relaxations").stdout
    for expected in "169/4", "≈3.80728", "K_kl", "slope in log T", "Bernoulli rewards", "(2, stay) being optimal":
        assert expected in text


def test_long_tables_are_cut_unless_asked():
    assert "and 4 more" in analyze("river-swim:20").stdout
    assert "more;" not in analyze("river-swim:20", "--all").stdout


def test_a_model_outside_its_structure(tmp_path):
    structure = {"kind": "lipschitz", "states": [0], "actions": [0, 1], "L": 1, "L_prime": 0.1}
    text = analyze(saved(tmp_path, transitions=[[[1], [1]]], rewards=[[0.2, 0.7]], structure=structure)).stdout
    assert "(state 0, action 0) and (state 0, action 1)" in text
    assert "L′ = 1/2" in text


def test_an_unreached_width_is_said():
    assert "did not reach" in analyze("lipschitz-bandit:3", "--structured-width", "1e-30").stderr


def test_labels_stay_text(tmp_path):
    model = saved(
        tmp_path, transitions=[[[1], [1]]], rewards=[[0.2, 0.7]], states=["[red]"], actions=["$x^$", ":smile:"]
    )
    text = analyze(model, "--plot", tmp_path / "gaps.svg").stdout
    assert all(label in text for label in ("[red]", "$x^$", ":smile:"))
    assert "[red], $x^$" in (tmp_path / "gaps.svg").read_text(encoding="utf-8")


def test_results_of_any_length(tmp_path):
    reward = "1/" + "7" * 5000
    model = saved(tmp_path, transitions=[[[1], [1]]], rewards=[[reward, "1/2"]])
    assert len(run_json("structured-rl", "analyze", model, "--certificate", tmp_path / "proof.json")["min_gap"]) > 9000
    assert "≈1.286e-5000" in analyze(model).stdout
    run("structured-rl-check", "verify", model, tmp_path / "proof.json")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["two-cluster:5"], "even number"),
        (["two-cluster:many"], "two-cluster[:STATES]"),
        (["two-cluster:99999999"], "limited"),
        (["bandit:1/2,x"], "not a number"),
        (["no-such-model"], "no-such-model"),
        (["bandit", "--width", "0"], "relative width"),
        (["bandit", "--plot", "gaps.doc"], ".png"),
        (["bandit", "--certificate", "nowhere/proof.json"], "folder does not exist"),
    ],
)
def test_bad_input(arguments, message, tmp_path):
    assert message in analyze(*arguments, status=2, cwd=tmp_path).stderr
    assert not list(tmp_path.iterdir())


def test_the_model_is_never_overwritten(tmp_path):
    model = saved(tmp_path, transitions=[[[1]]], rewards=[[1]])
    before = model.read_text()
    analyze(model, "--certificate", model, status=2)
    assert model.read_text() == before


@pytest.mark.skipif(os.name != "posix", reason="needs SIGINT")
def test_ctrl_c_leaves_the_old_certificate(tmp_path):
    (certificate := tmp_path / "proof.json").write_text("old")
    command = [
        Path(sysconfig.get_path("scripts"), "structured-rl"),
        "analyze",
        "two-cluster:64",
        "--certificate",
        certificate,
    ]
    with subprocess.Popen(
        command,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        assert "K_" in process.stderr.readline()
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.stderr.read()
    assert process.returncode == -signal.SIGINT
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("proof.json", "old")]


def test_help_leads_to_the_built_in_models():
    assert "structured-rl models" in " ".join(run("structured-rl", "--help").stdout.split())
    assert "river-swim-ergodic[:STATES]" in run("structured-rl", "models").stdout


def test_sweep(tmp_path):
    models = run_json("structured-rl", "sweep", "two-cluster", 4, 2, "--plot", tmp_path / "k.png")["models"]
    assert [(each["size"], each["K_un"]["upper"]) for each in models] == [(2, "169/8"), (4, "169/4")]
    assert (tmp_path / "k.png").read_bytes().startswith(b"\x89PNG")
    run("structured-rl", "sweep", "concave", 2, status=2)
