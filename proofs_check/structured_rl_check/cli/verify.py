"""`structured-rl-check verify`."""

from collections.abc import Mapping
from decimal import ROUND_FLOOR, Context
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from structured_rl.cli.model_options import Loader, ModelArgument, reads_models
from structured_rl.cli.shell import WRONG_ANSWER, JsonFlag, print_json, progress, require_writable, warn
from structured_rl.errors import InputError

if TYPE_CHECKING:
    from structured_rl.witness.bound import Bound
    from structured_rl_check.certificates import Verified

CoqOption = Annotated[
    Path | None,
    typer.Option(metavar="FILE.v", help="Also write the lower bounds as theorems about regret, which Coq checks."),
]


@reads_models
def verify(
    model: ModelArgument,
    certificate: Annotated[Path, typer.Argument(metavar="CERTIFICATE", help="A file from `analyze --certificate`.")],
    coq: CoqOption = None,
    as_json: JsonFlag = False,
    *,
    load: Loader,
) -> None:
    """Check a certificate with exact arithmetic alone.

    The status is 1 if the proof is false or belongs to another model, and 2 if a file cannot be read or --coq cannot
    run.
    """
    from structured_rl.formats.results import results_document
    from structured_rl_check import certificates
    from structured_rl_check.coq import development, export

    if coq:
        if coq.suffix != ".v":
            raise InputError(f"cannot write {coq}: the name of a Coq file ends in .v")
        require_writable(coq, inputs=[model, certificate])
        development.require_coq()
    try:
        verified = certificates.verify(*load(model), certificate)
        with progress() as report:
            theorems = export.write_theorems(verified, coq, report) if coq else {}
    except (certificates.FalseProof, development.ProofFails) as reason:
        if as_json:
            print_json({"verified": False, "reason": str(reason), "results": None})
        else:
            print(f"Not proved: {str(reason).removesuffix('.')}.")
        raise typer.Exit(WRONG_ANSWER) from None
    if as_json:
        document = {"verified": True, "reason": None, "results": results_document(verified.problem, verified.bounds)}
        print_json(document | {"theorems": list(theorems)} if coq else document)
    else:
        _describe(verified)
        if coq:
            _describe_theorems(coq, theorems)
    if coq and not coq.stem.isidentifier():
        warn(f"to run coqc on {coq.name} yourself, give it a name of letters, digits and _ that starts with a letter")


def _describe(verified: "Verified") -> None:
    from structured_rl.api.sentences import about_the_class
    from structured_rl.display.numbers import number

    problem, gain = verified.problem, verified.problem.solution.gain
    print("Proved:")
    print(f"  the model is {problem.not_ergodic or 'ergodic'}")
    print(f"  the optimal gain is {number(gain[0]) if gain.is_constant else 'as stated for each state'}")
    print(f"  the bias{', gaps' if gain.is_constant else ''} and optimal actions are as stated")
    for name, bound in verified.bounds.items():
        if bound:
            print(f"  {name} is {bound.ends()}" + (f" ({bound.warning})" if bound.warning else ""))
        elif reason := problem.why_not(name):
            print(f"  {name} does not apply: {reason}")
        else:
            print(f"  {name} is not in the certificate")
    if any(verified.bounds.values()):
        for sentence in about_the_class(problem):
            print(sentence)


def _describe_theorems(path: Path, theorems: Mapping[str, "Bound"]) -> None:
    from structured_rl.exact.rationals import to_decimal

    learners = "every learner whose regret is o(T^α), for all α > 0, on the confusing models listed there"
    print(f"Coq has checked {path}. For {learners}:")
    for name, bound in theorems.items():
        lower = to_decimal(bound.lower, Context(prec=10, rounding=ROUND_FLOOR))
        print(f"  liminf regret / log T ≥ {lower:g}, the lower end of {bound.name} (theorem {name})")
