"""Theorems about one model, and `verify --coq` as a user runs it."""

import re
from fractions import Fraction

import pytest
from typer.testing import CliRunner

import structured_rl as srl
from structured_rl.errors import PastLimit
from structured_rl_check import certificates
from structured_rl_check.cli.main import app
from structured_rl_check.coq import development, export
from structured_rl_check.coq.tables import rational
from tests.helpers.commands import run

CERTIFICATE = "From StructuredRL Require Import Certificate.\n"


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    path = tmp_path_factory.mktemp("certificate") / "proof.json"
    run("structured-rl", "analyze", "two-cluster", "--certificate", path)
    return path


def test_both_lower_bounds_become_theorems(coq, certificate, tmp_path):
    done = run("structured-rl-check", "verify", "two-cluster", certificate, "--coq", tmp_path / "Regret.v")
    written = (tmp_path / "Regret.v").read_text(encoding="utf-8")
    for name in "regret_above_K_unstructured", "regret_above_K_structured":
        assert name in done.stdout
        assert f"Theorem {name} : regret_is_at_least model" in written
    assert "StructuredRL" not in written
    assert "≥ 4.665473241, the lower end of K_unstructured" in done.stdout


def test_a_file_that_is_not_coq_is_left_alone(certificate):
    before = certificate.read_bytes()
    done = run("structured-rl-check", "verify", "two-cluster", certificate, "--coq", certificate, status=2)
    assert "ends in .v" in done.stderr
    assert certificate.read_bytes() == before


def test_without_coq_nothing_is_written(certificate, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    done = run("structured-rl-check", "verify", "two-cluster", certificate, "--coq", tmp_path / "Regret.v", status=2)
    assert "apt-get install" in done.stderr
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("limit", ["MAX_ENTRIES", "MAX_LOGARITHMS"])
def test_a_model_past_a_limit_is_refused(certificate, tmp_path, monkeypatch, limit):
    monkeypatch.setattr(export, limit, 10)
    with pytest.raises(PastLimit, match="the limit is 10"):
        export.write_theorems(certificates.verify(*srl.load("two-cluster"), certificate), tmp_path / "Regret.v")


def test_an_admitted_lemma_is_not_a_proof(coq, certificate, tmp_path, monkeypatch):
    text = development.as_one_file("Certificate")
    admitted = re.sub(r"(Lemma certificate_sound .*?\nProof\.).*?Qed\.", r"\1 Admitted.", text, count=1, flags=re.S)
    assert admitted != text
    monkeypatch.setattr(development, "as_one_file", lambda *_: admitted)
    result = CliRunner().invoke(app, ["verify", "two-cluster", str(certificate), "--coq", str(tmp_path / "Regret.v")])
    assert result.exit_code == 1
    assert "rests on Regret.certificate_sound" in result.stdout
    assert not list(tmp_path.iterdir())


RESTARTS = srl.MDP(
    [[[0, 1, 0]], [[0, 1, 0], [0, "1/2", "1/2"]], [[0, 1, 0], [0, 0, 1]]],
    [["-1"], ["1/2", "1/5"], [{0: "1/2", "1/3": "1/2"}, "1/4"]],
    srl.Names(states=['*) Abort. "', "(* é", "{0}"]),
)
"""State 0 is left out, with a reward outside [0, 1], state 2 must be walked to, and the names would end a comment."""


def _bounds(mdp, structure=None):
    found = srl.bounds(mdp, structure)
    return [bound for bound in (found.K_unstructured, found.K_structured) if bound]


@pytest.mark.xdist_group("coq")
def test_theorems_about_models_that_are_not_ergodic(compiled):
    models = [_bounds(*srl.load("river-swim:4")), _bounds(*srl.load("queue:3")), _bounds(RESTARTS)]
    assert all(bounds[0].lower > 0 for bounds in models)
    modules = [f"Module M{i}.\n{export.theorems_text(bounds)}End M{i}.\n" for i, bounds in enumerate(models)]
    development.compile_files(compiled, {"Models": CERTIFICATE + "".join(modules)})


def _dearer(bound, text):
    price = max(bound.proof.prices)
    return text.replace(rational(price), rational(price * Fraction(100001, 100000)))


# Each forgery is named after the test of Certificate.v that must catch it.
FORGERIES = {
    "prices_pass": _dearer,
    "bound_passes": lambda bound, text: text.replace(
        rational(bound.lower), rational(bound.lower + Fraction(1, 10**30))
    ),
    "model_passes": lambda _, text: text.replace("optimal_gain := (1 # 2)", "optimal_gain := (51 # 100)"),
    "alternatives_pass": lambda _, text: re.sub(r"except model\s+\[", "(fun same _ => same) model [", text, count=1),
}


@pytest.mark.xdist_group("coq")
@pytest.mark.parametrize(("check", "forge"), FORGERIES.items(), ids=FORGERIES)
def test_a_forged_theorem_fails(compiled, check, forge):
    bound = srl.bounds(*srl.load("two-cluster")).K_structured
    with pytest.raises(development.ProofFails, match=f'expected to have type\\s+"{check}'):
        development.compile_files(compiled, {"Forged": CERTIFICATE + forge(bound, export.theorems_text([bound]))})
