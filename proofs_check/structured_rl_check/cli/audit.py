"""`structured-rl-check audit`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from structured_rl.cli import shell
from structured_rl.cli.model_options import Loader, reads_models
from structured_rl.errors import InputError
from structured_rl_check.conformance.adapters.contract import Variant

if TYPE_CHECKING:
    from structured_rl.reading.names import Names
    from structured_rl_check.conformance.auditing import Departure

Row = dict[str, object]

_EXCUSES = {
    "paper is silent": "a C(y) is empty or φ′ has no single gain and bias, and there the paper is silent",
    "undecided": "under this structure another optimal η might allow them",
}


@reads_models
def audit(
    log: Annotated[Path, typer.Argument(help="CSV, TSV or JSON lines, with a state, action and reward for each step.")],
    load: Loader,
    model: Annotated[
        str | None, typer.Option("--model", metavar="MODEL", help="Take the states, actions and structure from it.")
    ] = None,
    states: Annotated[int | None, typer.Option(help="Their number, if the log may not show them all.")] = None,
    actions: Annotated[int | None, typer.Option(help="Likewise.")] = None,
    learner: Annotated[Variant | None, typer.Option(help="With F_Φ, F_un or F_lip, or our repaired del-tight.")] = None,
    unstructured: Annotated[bool, typer.Option("--unstructured", help="Ignore the model's structure.")] = False,
    gamma: Annotated[str | None, typer.Option(metavar="NUMBER", help="γ; 1 by default.")] = None,
    zeta: Annotated[str | None, typer.Option(metavar="NUMBER", help="A constant in place of the printed ζ_t.")] = None,
    every: Annotated[bool, typer.Option("--all", help="List every such step, not only the first.")] = False,
    json: shell.JsonFlag = False,
) -> None:
    """Find the first step of another DEL's log that Algorithm 1 does not allow."""
    from structured_rl.reading.names import Names
    from structured_rl.simulation.steps import ALGORITHM_1
    from structured_rl.structures.intersection import placed_on
    from structured_rl_check.conformance.auditing import departures
    from structured_rl_check.conformance.logs import read_logs

    if model and (states is not None or actions is not None):
        raise InputError("give --model, or else --states and --actions")
    mdp, structure = load(model) if model else (None, None)
    runs = read_logs(log, None, mdp.shape, mdp.names) if mdp else read_logs(log, states, actions, Names())
    if others := {run.header.learner for run in runs if (learner or run.header.learner) not in ALGORITHM_1}:
        raise InputError(f"{min(others)} is not Algorithm 1; --learner says which feasible set to hold it to")
    if runs[0].shape_inferred:
        shell.warn(f"taking {len(runs[0].shape)} states and {runs[0].shape[0]} actions; see --states and --actions")
    structure = placed_on(mdp, structure) if mdp and not unstructured else None
    violations: list[Row] = []
    excused: list[Row] = []
    with shell.progress() as progress:
        audits = (departures(run, learner or run.header.learner, structure, gamma, zeta, progress) for run in runs)
        for row in (_row(each, run.names) for run, found in zip(runs, audits) for each in found):
            (violations if row["verdict"] == "forbidden" else excused).append(row)
            if violations and not every:
                break
    steps = sum(len(run.steps) for run in runs)
    if json:
        verdict = {"format": 1, "conforms": not violations, "structured": structure is not None, "steps": steps}
        shell.print_json(verdict | {"violations": violations, "not_judged": excused})
    else:
        _print(violations, excused, steps, every, "with no structure" if structure is None else "under the structure")
    raise typer.Exit(shell.WRONG_ANSWER if violations else 0)


def _row(departure: "Departure", names: "Names") -> Row:
    from structured_rl_check.conformance.auditing import allowed_actions

    step, decision = departure.step, departure.decision
    return {
        "t": decision.t,
        "line": step.line,
        "state": _label(names.state(step.state)),
        "action": _label(names.action(step.state, step.action)),
        "phase": decision.phase,
        "allowed": [_label(names.action(step.state, a)) for a in allowed_actions(decision)],
        "plays": list(decision.plays),
        "verdict": departure.verdict,
    }


def _label(name: str) -> str | int:
    return int(name) if name.isdecimal() and len(name) < 10 else name


def _print(violations: list[Row], excused: list[Row], steps: int, every: bool, assumption: str) -> None:
    from structured_rl.display.report import Table

    columns = "t", "line", "state", "action", "phase", "allowed", "plays"
    if violations:
        shell.show([Table(columns, [[_cell(row[key]) for key in columns] for row in violations])])
    for verdict, why in _EXCUSES.items():
        if times := [row["t"] for row in excused if row["verdict"] == verdict]:
            print(f"Not judged: {len(times):,} of the steps, from t = {times[0]}, differ from ours, but {why}.")
    if not violations:
        print(f"Algorithm 1, {assumption}, forbids none of the {steps:,} steps.")
    elif every:
        print(f"Algorithm 1, {assumption}, forbids {len(violations):,} of the {steps:,} steps.")
    else:
        print(f"Algorithm 1, {assumption}, forbids step {violations[0]['t']}. --all lists every such step.")


def _cell(value: object) -> str:
    return ", ".join(map(str, value)) if isinstance(value, list) else str(value)
