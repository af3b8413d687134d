"""`structured-rl-check claims`."""

from typing import Annotated

import typer

from structured_rl.cli import shell
from structured_rl.cli.shell import DaskOption, WorkersOption
from structured_rl_check.claims import DEFAULT_EXAMPLES


def claims(
    names: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="NAME", help="Ids such as key-lemma, sections such as 4.2, verdicts, or error, typo or caveat."
        ),
    ] = None,
    examples: Annotated[
        int, typer.Option(metavar="N", help="Cases for each property. Costly claims run a fixed share of them.")
    ] = DEFAULT_EXAMPLES,
    seed: Annotated[int, typer.Option(metavar="S", help="The same seed gives the same cases.")] = 0,
    listing: Annotated[bool, typer.Option("--list", help="Print the statements, and run nothing.")] = False,
    recheck: Annotated[
        bool, typer.Option("--recheck", help="Also have Coq check the theorems that the claims name.")
    ] = False,
    workers: WorkersOption = None,
    dask: DaskOption = None,
    as_json: shell.JsonFlag = False,
) -> None:
    """Check the statements of the paper, each with an honest verdict.

    Claims that are selected by name are also printed in full. The status is 1 if a check fails. A refuted claim
    passes when its counterexample does.
    """
    from structured_rl.simulation.executors import open_executor
    from structured_rl_check.claims import catalogue, reports, running

    names = names or []
    chosen = catalogue.select(names)
    if listing:
        if as_json:
            shell.print_json({"claims": [reports.description(claim) for claim in chosen]})
        else:
            print("\n\n".join("\n".join(reports.explanation(claim)) for claim in chosen))
        return
    batches = len(running.plan(chosen, examples, seed))
    with open_executor(workers, dask, batches) as executor, shell.progress() as progress:
        report = reports.check_claims(
            *names, examples=examples, seed=seed, recheck=recheck, executor=executor, progress=progress
        )
    if as_json:
        shell.print_json(report.document())
    else:
        for claim in chosen:
            if names or claim.verdict == "asymptotic":
                shell.show([*reports.explanation(claim, report.results[claim.id]), ""])
        shell.show(report.report("--recheck"))
    if not report.passed:
        raise typer.Exit(shell.WRONG_ANSWER)
