"""`structured-rl-check proofs` notices when a development of one statement is not proved."""

import json
import re

import pytest
from typer.testing import CliRunner

from structured_rl_check.cli.main import app
from structured_rl_check.coq import development
from tests.helpers.commands import run

TRUE = "(* One and one. *)\nDefinition two := 1 + 1 = 2.\n"
PROOF = "Theorem two_holds : two.\nProof. reflexivity. Qed.\n"
CERTIFICATE = "Require Import Uint63.\nDefinition certificate_sound := Uint63.add_spec.\n"


@pytest.fixture
def proofs_of(coq, tmp_path, monkeypatch):
    """Runs the command on a development of one statement."""

    def invoke(statement, proof, *options, certificate=CERTIFICATE):
        (tmp_path / "Certificate.v").write_text(certificate)
        (tmp_path / "Statements.v").write_text(statement)
        (tmp_path / "Sum.v").write_text("From StructuredRL Require Import Statements.\n" + proof)
        monkeypatch.setattr(development, "SOURCES", tmp_path)
        return CliRunner().invoke(app, ["proofs", *options])

    return invoke


def test_a_true_statement_is_printed_with_its_axioms(proofs_of):
    classical = "Require Import Classical.\nTheorem two_holds : two.\nProof. apply NNPP. now intros []. Qed.\n"
    result = proofs_of(TRUE, classical)
    assert result.exit_code == 0
    assert re.search(r"two +4 +One and one\.", result.stdout)
    assert re.search("certificate_sound +7 ", result.stdout)
    assert "4  Classical_Prop.classic" in result.stdout


@pytest.mark.parametrize(
    ("statement", "proof", "reason"),
    [
        (TRUE.replace("= 2", "= 3"), PROOF, "Coq rejects Sum.v"),
        (TRUE, "Theorem two_holds : True.\nProof. easy. Qed.\n", "Coq rejects Proved.v"),
        (TRUE, "Theorem two_holds : two.\nProof. Admitted.\n", "two rests on Sum.two_holds"),
        (TRUE, CERTIFICATE + "Definition two_holds : two := let _ := add_spec in eq_refl.\n", "two rests on"),
    ],
    ids=["false", "another statement", "admitted", "machine integers"],
)
def test_a_failed_proof_has_status_1(proofs_of, statement, proof, reason):
    result = proofs_of(statement, proof, "--json")
    assert result.exit_code == 1
    assert reason in json.loads(result.stdout)["reason"]


def test_an_admitted_certificate_sound_has_status_1(proofs_of):
    result = proofs_of(TRUE, PROOF, certificate="Lemma certificate_sound : False.\nAdmitted.\n")
    assert result.exit_code == 1
    assert "Not proved: certificate_sound rests on Certificate.certificate_sound" in result.stdout


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ('[ "$1" = --print-version ] && echo 9.9.0 5.3.0 || { echo no such name >&2; exit 1; }', "your Coq 9.9.0"),
        ("kill -KILL $$", "signal 9 stopped Coq"),
    ],
    ids=["untested", "killed"],
)
def test_a_failure_that_says_nothing_about_the_proofs_has_status_2(script, cause, tmp_path, monkeypatch):
    (tmp_path / "coqc").write_text(f"#!/bin/sh\n{script}\n")
    (tmp_path / "coqc").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    done = run("structured-rl-check", "proofs", status=2)
    assert cause in done.stderr
    assert "Not proved" not in done.stdout + done.stderr


def test_without_coq_the_status_is_2_and_the_message_installs_it(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "apt-get install" in run("structured-rl-check", "proofs", status=2).stderr
