"""`structured-rl-check verify`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from structured_rl.cli.reading import Loader, ModelArgument, reads_models
from structured_rl.cli.shell import WRONG_ANSWER, JsonFlag, print_json

if TYPE_CHECKING:
    from structured_rl_check.certificates import Verified


def register(app: typer.Typer) -> None:
    app.command()(verify)


@reads_models
def verify(
    model: ModelArgument,
    certificate: Annotated[Path, typer.Argument(metavar="CERTIFICATE", help="A file from `analyze --certificate`.")],
    as_json: JsonFlag = False,
    *,
    load: Loader,
) -> None:
    """Check a certificate with exact arithmetic alone.

    The status is 1 if the proof is false or belongs to another model, and 2 if a file cannot be read.
    """
    from structured_rl.formats.results import results_document
    from structured_rl_check import certificates

    try:
        verified = certificates.verify(*load(model), certificate)
    except certificates.FalseProof as reason:
        if as_json:
            print_json({"verified": False, "reason": str(reason), "results": None})
        else:
            print(f"Not proved: {reason}.")
        raise typer.Exit(WRONG_ANSWER) from None
    if as_json:
        print_json({"verified": True, "reason": None, "results": results_document(verified.problem, verified.bounds)})
    else:
        _describe(verified)


def _describe(verified: "Verified") -> None:
    from structured_rl.exact.rationals import short_text

    problem, gain = verified.problem, verified.problem.solution.gain
    print("Proved:")
    print(f"  the model is {problem.not_ergodic or 'ergodic'}")
    print(f"  the optimal gain is {short_text(gain[0]) if gain.is_constant else 'as stated for each state'}")
    print(f"  the bias{', gaps' if gain.is_constant else ''} and optimal actions are as stated")
    for name, bound in verified.bounds.items():
        print(f"  {name} {f'is {bound.ends()}' if bound else f'does not apply: {problem.why_not(name)}'}")
