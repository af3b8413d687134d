"""`structured-rl-check audit`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from structured_rl.cli import shell
from structured_rl.cli.reading import Loader
from structured_rl.exact.errors import InputError

if TYPE_CHECKING:
    from structured_rl.spec.names import Names
    from structured_rl_check.conformance.auditing import Departure


def audit(
    log: Annotated[Path, typer.Argument(help="CSV, TSV or JSON lines, with a state, action and reward for each step.")],
    load: Loader,
    model: Annotated[
        str | None, typer.Option("--model", metavar="MODEL", help="Take the states, actions and structure from it.")
    ] = None,
    states: Annotated[int | None, typer.Option(help="Their number, if the log may not show them all.")] = None,
    actions: Annotated[int | None, typer.Option(help="Likewise.")] = None,
    learner: Annotated[
        Literal["del", "del-un", "del-lip"] | None, typer.Option(help="The feasible set: F_Φ, F_un or F_lip.")
    ] = None,
    unstructured: Annotated[bool, typer.Option("--unstructured", help="Ignore the model's structure.")] = False,
    gamma: Annotated[str | None, typer.Option(metavar="NUMBER", help="γ; 1 by default.")] = None,
    zeta: Annotated[str | None, typer.Option(metavar="NUMBER", help="A constant in place of the printed ζ_t.")] = None,
    every: Annotated[bool, typer.Option("--all", help="List every such step, not only the first.")] = False,
    json: shell.JsonFlag = False,
) -> None:
    """Find the first step of another DEL's log that Algorithm 1 does not allow."""
    from structured_rl.spec.names import Names
    from structured_rl_check.conformance.auditing import departures
    from structured_rl_check.conformance.logs import read_log

    if model and (states is not None or actions is not None):
        raise InputError("give --model, or else --states and --actions")
    mdp, structure = load(model) if model else (None, None)
    read = read_log(log, None, mdp.shape, mdp.names) if mdp else read_log(log, states, actions, Names())
    if read.shape_inferred:
        shell.warn(f"taking {len(read.shape)} states and {read.shape[0]} actions; see --states and --actions")
    header, found = read.header, []
    name = learner or header.learner
    structure = None if unstructured else structure
    with shell.progress() as progress:
        parameters = gamma or header.gamma, zeta or header.zeta
        for departure in departures(read.steps, read.shape, name, structure, *parameters, progress):
            found.append(_row(departure, read.names))
            if departure.verdict == "forbidden" and not every:
                break
    violations = [row for row in found if row["verdict"] == "forbidden"]
    excused = [row for row in found if row["verdict"] != "forbidden"]
    if json:
        document = {"format": 1, "conforms": not violations, "learner": name, "steps": len(read.steps)}
        shell.print_json(document | {"violations": violations, "not_judged": excused})
    else:
        _print(violations, excused, len(read.steps), name, every)
    raise typer.Exit(shell.WRONG_ANSWER if violations else 0)


def _row(departure: "Departure", names: "Names") -> dict[str, object]:
    from structured_rl_check.conformance.operations.decisions import allowed_actions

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


def _print(
    violations: list[dict[str, object]], excused: list[dict[str, object]], steps: int, name: str, every: bool
) -> None:
    columns = "t", "line", "state", "action", "phase", "allowed", "plays"
    if violations:
        shell.console().print(shell.table(columns, [[_cell(row[key]) for key in columns] for row in violations]))
    for verdict, why in (
        ("paper is silent", "φ′ is multichain, where the paper is silent"),
        ("undecided", "under this structure, another optimal η might allow it"),
    ):
        if times := [row["t"] for row in excused if row["verdict"] == verdict]:
            print(f"Not judged: {len(times):,} steps from t = {times[0]} differ from ours, but {why}.")
    if not violations:
        print(f"No step of the {steps:,} departs from Algorithm 1 ({name}).")
    elif every:
        print(f"Algorithm 1 ({name}) does not allow {len(violations):,} of the {steps:,} steps.")
    else:
        print(f"Algorithm 1 ({name}) does not allow step {violations[0]['t']}. --all lists every such step.")


def _cell(value: object) -> str:
    return ", ".join(map(str, value)) if isinstance(value, list) else str(value)
