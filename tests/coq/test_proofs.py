"""The development compiles, on standard axioms, and `proofs` notices when it does not."""

import json
import re

import pytest
from typer.testing import CliRunner

from structured_rl_check.cli.main import app
from structured_rl_check.coq import development
from tests.helpers.commands import run

TRUE = "(* One and one. *)\nDefinition two := 1 + 1 = 2.\n"
PROOF = "Theorem two_holds : two.\nProof. reflexivity. Qed.\n"


@pytest.fixture
def proofs_of(coq, tmp_path, monkeypatch):
    """Runs the command on a development of one statement."""

    def invoke(statement, proof, *options):
        (tmp_path / "Statements.v").write_text(statement)
        (tmp_path / "Sum.v").write_text("From StructuredRL Require Import Statements.\n" + proof)
        monkeypatch.setattr(development, "SOURCES", tmp_path)
        return CliRunner().invoke(app, ["proofs", *options])

    return invoke


def test_every_statement_is_listed_and_the_two_files_hold_no_proof():
    definitions, statements = (
        (development.SOURCES / name).read_text(encoding="utf-8") for name in ("Definitions.v", "Statements.v")
    )
    assert re.findall(r"^Definition (\w+)", statements, re.MULTILINE) == list(development.theorems())
    assert not re.search(r"^(Proof|Axiom|Parameter|Hypothesis|Variable)", definitions + statements, re.MULTILINE)
    assert re.findall("From StructuredRL .*", definitions + statements) == [
        "From StructuredRL Require Export Definitions."
    ]


def test_a_true_statement_is_printed_with_its_axioms(proofs_of):
    classical = "Require Import Classical.\nTheorem two_holds : two.\nProof. apply NNPP. now intros []. Qed.\n"
    result = proofs_of(TRUE, classical)
    assert result.exit_code == 0
    assert re.search(r"two +4 +One and one\.", result.stdout)
    assert "4  Classical_Prop.classic" in result.stdout


@pytest.mark.parametrize(
    ("statement", "proof", "reason"),
    [
        (TRUE.replace("= 2", "= 3"), PROOF, "Coq rejects Sum.v"),
        (TRUE, "Theorem two_holds : True.\nProof. easy. Qed.\n", "Coq rejects Proved.v"),
        (TRUE, "Theorem two_holds : two.\nProof. Admitted.\n", "two rests on Sum.two_holds"),
    ],
    ids=["false", "another statement", "admitted"],
)
def test_a_failed_proof_has_status_1(proofs_of, statement, proof, reason):
    result = proofs_of(statement, proof, "--json")
    assert result.exit_code == 1
    assert reason in json.loads(result.stdout)["reason"]


def test_a_missing_library_is_not_a_failed_proof(coq, tmp_path):
    with pytest.raises(development.CoqMissing, match="libcoq-interval"):
        development.compile_file(tmp_path / "Needs.v", "From Absent Require Import Tactic.\n")


def test_without_coq_the_status_is_2_and_the_message_installs_it(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "apt-get install" in run("structured-rl-check", "proofs", status=2).stderr
