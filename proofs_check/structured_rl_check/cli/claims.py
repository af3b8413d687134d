"""`structured-rl-check claims`."""

from typing import Annotated

import typer

from structured_rl.cli import shell
from structured_rl.cli.workers import DaskOption, WorkersOption

DEFAULT_EXAMPLES = 300


def register(app: typer.Typer) -> None:
    app.command()(claims)


def claims(
    names: Annotated[
        list[str] | None,
        typer.Argument(metavar="NAME", help="Ids such as key-lemma, sections such as 4.2, or verdicts."),
    ] = None,
    examples: Annotated[
        int, typer.Option(metavar="N", help="Cases for each sampled claim. Costly claims run a fixed share of them.")
    ] = DEFAULT_EXAMPLES,
    seed: Annotated[int, typer.Option(metavar="S", help="The same seed gives the same cases.")] = 0,
    listing: Annotated[bool, typer.Option("--list", help="Print the statements, and run nothing.")] = False,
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

    chosen = catalogue.select(names or ())
    if listing:
        if as_json:
            shell.print_json({"claims": [reports.description(claim) for claim in chosen]})
        else:
            print("\n\n".join("\n".join(reports.explanation(claim)) for claim in chosen))
        return
    jobs = running.plan(chosen, examples, seed)
    with open_executor(workers, dask, len(jobs)) as executor, shell.progress() as progress:
        results = running.run_jobs(jobs, executor, progress)
    passed = not any(result.failure for result in results.values())
    if as_json:
        entries = [reports.entry(claim, results[claim.id]) for claim in chosen]
        shell.print_json({"examples": examples, "seed": seed, "passed": passed, "claims": entries})
    else:
        for claim in chosen:
            if names or claim.verdict == "asymptotic":
                print(*reports.explanation(claim, results[claim.id].notes), "", sep="\n")
        table = shell.table(reports.COLUMNS, [reports.row(claim, results[claim.id]) for claim in chosen])
        table.padding = 0  # So that it fits 80 columns.
        shell.console().print(table)
        for claim in chosen:
            if failure := results[claim.id].failure:
                print("", *reports.complaint(claim, failure), sep="\n")
        print(f"\n{reports.summary(chosen, results)}")
    if not passed:
        raise typer.Exit(shell.WRONG_ANSWER)
