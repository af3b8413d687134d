"""`structured-rl-check claims`, as a user runs it."""

import json
import shlex

import pytest
from typer.testing import CliRunner

import structured_rl as srl
from structured_rl.spec.setting import Setting
from structured_rl_check.claims import oracles
from structured_rl_check.claims.catalogue import CLAIMS
from structured_rl_check.cli.main import app
from tests.commands import run, run_json


def test_a_claim_gives_the_same_result_alone_and_among_others_and_leaves_no_file(tmp_path):
    options = "--examples", 25, "--seed", 3
    together = run_json(
        "structured-rl-check", "claims", "key-lemma", "lip-inclusion", "refuted", *options, cwd=tmp_path
    )
    alone = run_json("structured-rl-check", "claims", "lip-inclusion", *options, cwd=tmp_path)
    assert alone["claims"][0] in together["claims"]
    assert alone["claims"][0]["cases"] == 25
    assert all({"id", "verdict", "cases", "nontrivial"} <= set(claim) for claim in together["claims"])
    assert not list(tmp_path.iterdir())


def test_the_list_states_every_claim():
    listed = CliRunner().invoke(app, ["claims", "--list"]).stdout
    assert all(f"{name}: {claim.verdict}" in listed and claim.text in listed for name, claim in CLAIMS.items())


@pytest.mark.parametrize(("arguments", "cause"), [(["lemma-9"], "no claim has"), (["--examples", "0"], "from 1 to")])
def test_bad_usage(arguments, cause):
    assert cause in run("structured-rl-check", "claims", *arguments, status=2).stderr


def test_a_failure_prints_model_files_and_a_line_that_replays_it(monkeypatch, tmp_path):
    monkeypatch.setattr(Setting, "challenges", lambda self, z, kernel: kernel.value(self.bias) >= self.threshold(z))
    first = CliRunner().invoke(app, ["claims", "key-lemma", "gain-gap", "--examples", "60", "--workers", "1"])
    assert first.exit_code == 1
    printed = dict(line.strip().split(": ", 1) for line in first.stdout.split("FAILED key-lemma")[1].splitlines()[2:5])
    for name in "phi.json", "psi.json":
        (tmp_path / name).write_text(printed[name])
    phi, psi = (srl.load(tmp_path / name)[0] for name in ("phi.json", "psi.json"))
    assert all(phi[z].p.total <= 2 and phi[z].r.denominator <= 2 for z in phi.pairs)
    assert oracles.optimal_policies(phi) < oracles.optimal_policies(psi)

    again = CliRunner().invoke(app, [*shlex.split(printed["Replay"])[1:], "--json"])
    assert again.exit_code == 1
    assert json.loads(again.stdout)["claims"][0]["failure"]["values"]["psi"] == json.loads(printed["psi.json"])
