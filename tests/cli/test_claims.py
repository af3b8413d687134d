"""`structured-rl-check claims`, as a user runs it."""

import json
import shlex
from unittest.mock import Mock

import pytest
from typer.testing import CliRunner

import structured_rl as srl
from structured_rl.spec.setting import Setting
from structured_rl_check.claims import check_claims, oracles
from structured_rl_check.claims.catalogue import CLAIMS
from structured_rl_check.cli.main import app
from structured_rl_check.coq import development
from tests.helpers.commands import run, run_json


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


@pytest.fixture
def coq(monkeypatch):
    """Stands in for compiling the development, which tests/coq does."""

    def answer_with(answer):
        monkeypatch.setattr(development, "check_proofs", Mock(side_effect=[answer]))

    return answer_with


def claims(*arguments):
    return CliRunner().invoke(app, ["claims", "bias-unique", "typo", "--examples", "9", "--workers", "1", *arguments])


def test_coq_runs_only_on_request_and_the_report_says_so(coq):
    coq({"bias_is_unique": ()})
    assert "were not rechecked in this run; --recheck" in claims().stdout
    assert json.loads(claims("--json").stdout)["rechecked"] is False
    assert not development.check_proofs.called
    result = claims("--recheck")
    assert result.exit_code == 0
    assert "were rechecked in this run" in result.stdout
    assert "Proved in Coq, for finitely many reward values: bias_is_unique" in result.stdout
    assert result.stdout.endswith("2 claims: 1 proved, 1 refuted (1 typo). 9 generated cases. Every check passed.\n")


@pytest.mark.parametrize("answer", [{"theorem_1": ()}, development.ProofFails("line 3")], ids=["missing", "false"])
def test_a_theorem_that_coq_does_not_confirm_fails_its_claim(coq, answer):
    coq(answer)
    result = claims("--recheck", "--json")
    assert result.exit_code == 1
    proved, typo = json.loads(result.stdout)["claims"]
    assert proved["failure"]["replay"] == "structured-rl-check proofs"
    assert (typo["passed"], typo["verdict"], typo["erratum"]) == (True, "refuted", "typo")


def test_a_refutation_that_rests_on_coq_fails_if_coq_does_not_confirm_it(coq):
    coq({"algorithms_can_be_followed": ()})
    report = check_claims("theorem-4", recheck=True)
    assert report.failures["theorem-4"].reason == "Coq has no theorem theorem_4_is_false"


def test_a_report_has_short_displays_that_put_failures_first(coq):
    coq(development.ProofFails("<b>"))
    report = check_claims("optimality-equation-as-printed", "key-lemma", examples=5, recheck=True)
    assert not report
    assert len(repr(report)) < 200
    assert "FAILED: key-lemma" in repr(report)
    assert "1 failed" in repr(report) and "proved" not in report.summary()
    table = report._repr_html_().split("<table>")[1]
    assert table.index("key-lemma") < table.index("optimality-equation-as-printed")
    assert "&lt;b&gt;" in table
