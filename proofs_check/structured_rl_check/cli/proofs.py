"""`structured-rl-check proofs`."""

from typing import TYPE_CHECKING

import typer

from structured_rl.cli.shell import WRONG_ANSWER, JsonFlag, print_json, progress, show

if TYPE_CHECKING:
    from structured_rl.display.report import Report
    from structured_rl_check.coq.development import Axioms


def proofs(as_json: JsonFlag = False) -> None:
    """Have Coq check the paper's theorems.

    This takes a minute or two, and prints each theorem with the axioms that it uses. The status is 1 if a proof fails,
    and 2 if Coq is missing, or fails in a version that we have not tested.
    """
    from structured_rl_check.coq import development

    try:
        with progress() as report:
            axioms = development.check_proofs(report)
    except development.ProofFails as reason:
        if as_json:
            print_json({"proved": False, "reason": str(reason), "axioms": None})
        else:
            print(f"Not proved: {reason}")
        raise typer.Exit(WRONG_ANSWER) from None
    if as_json:
        print_json({"proved": True, "reason": None, "axioms": axioms})
    else:
        show(_report(axioms))


def _report(axioms: "Axioms") -> "Report":
    from structured_rl.display.report import Table
    from structured_rl_check.coq import development

    numbers = {axiom: str(number) for number, axiom in enumerate(development.ARITHMETIC_AXIOMS, 1)}
    summaries = development.theorems() | {"certificate_sound": "The tests of `verify --coq` bound the regret."}
    rows = [(name, " ".join(numbers[axiom] for axiom in used), summaries[name]) for name, used in axioms.items()]
    yield Table(("Theorem", "Axioms", "What it says"), rows)
    yield ""
    yield f"Coq has checked all {len(rows)} theorems. Their axioms are those of its standard library:"
    for axiom, subject in development.ARITHMETIC_AXIOMS.items():
        yield f"  {numbers[axiom]}  {axiom} ({subject})"
    yield f"The exact statements are in Definitions.v, Statements.v and proofs/Certificate.v, in {development.SOURCES}"
