"""The real development compiles, on standard axioms."""

import os
import re

import pytest

from structured_rl_check.coq import development


def test_every_statement_is_listed_and_the_two_files_hold_no_proof():
    definitions, statements = (
        (development.SOURCES / name).read_text(encoding="utf-8") for name in ("Definitions.v", "Statements.v")
    )
    assert re.findall(r"^Definition (\w+)", statements, re.MULTILINE) == list(development.theorems())
    assert not re.search(r"^(Proof|Axiom|Parameter|Hypothesis)", definitions + statements, re.MULTILINE)
    assert re.findall("From StructuredRL .*", definitions + statements) == [
        "From StructuredRL Require Export Definitions."
    ]


def test_this_coq_is_one_that_we_say_we_test(coq):
    if not os.environ.get("CI"):
        pytest.skip("only CI must have such a version")
    assert development.version() in development.TESTED_VERSIONS


@pytest.mark.xdist_group("coq")
def test_the_theorems_rest_on_standard_axioms_alone(compiled):
    everything = ", ".join(f"Proved.{name}" for name in development.theorems())
    text = f"From StructuredRL Require Proved.\nDefinition everything := ({everything}).\n"
    development.compile_files(compiled, {"All": text})
    standard, arithmetic = development.STANDARD_AXIOMS, development.ARITHMETIC_AXIOMS
    assert development.axioms_of(compiled, "All", ["everything"], standard) == {"everything": tuple(standard)}
    used = development.axioms_of(compiled, "Certificate", ["certificate_sound"], arithmetic)
    assert used == {"certificate_sound": tuple(arithmetic)}


def test_a_falsified_theorem_fails(coq, tmp_path):
    """Pinsker's inequality, with the constant 1 in place of 1/2 in Statements.v."""
    text = development.as_one_file("Divergence").replace("l1_distance P Q ^ 2 / 2", "l1_distance P Q ^ 2 / 1", 1)
    with pytest.raises(development.ProofFails, match='expected to have type "pinsker"'):
        development.compile_files(tmp_path, {"Falsified": text})


def test_a_missing_library_is_not_a_failed_proof(coq, tmp_path):
    with pytest.raises(development.CoqUnusable, match="libcoq-interval"):
        development.compile_files(tmp_path, {"Needs": "From Absent Require Import Tactic.\n"})
