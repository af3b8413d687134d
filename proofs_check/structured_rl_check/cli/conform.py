"""`structured-rl-check conform`, `starter` and `vectors`."""

import signal
import sys
from pathlib import Path
from typing import Annotated

import typer

from structured_rl.cli import shell
from structured_rl.cli.model_options import Loader, reads_models
from structured_rl.errors import InputError
from structured_rl_check.conformance.adapters.contract import Variant

_IDS = "OPERATION, CASE or OPERATION/CASE, with * as a wildcard. May be repeated."


@reads_models
def conform(
    adapter: Annotated[
        list[str],
        typer.Argument(metavar="ADAPTER.py | -- COMMAND…", help="FILE.py, FILE.py:CLASS, or -- and a command."),
    ],
    load: Loader,
    model: Annotated[
        list[str] | None, typer.Option("--model", metavar="MODEL", help="Add a model of your own.")
    ] = None,
    seed: Annotated[int, typer.Option(help="The seed of the generated cases.")] = 0,
    examples: Annotated[int, typer.Option(help="Generated cases of each family.")] = 8,
    tolerance: Annotated[str, typer.Option(metavar="NUMBER", help="On a well-conditioned case.")] = "5e-7",
    timeout: Annotated[float, typer.Option(metavar="SECONDS", help="The longest that one call may take.")] = 10,
    only: Annotated[list[str] | None, typer.Option(metavar="ID", help=f"Run only this: {_IDS}")] = None,
    known_failure: Annotated[list[str] | None, typer.Option(metavar="ID", help=f"Expect to fail: {_IDS}")] = None,
    replay: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Run a saved case, and show what the adapter prints.")
    ] = None,
    save_to: Annotated[Path, typer.Option(metavar="FOLDER", help="Where shrunk failures go.")] = Path(
        "conformance-failures"
    ),
    python: Annotated[
        str | None, typer.Option(metavar="INTERPRETER", help="Run the adapter file there. It needs nothing of ours.")
    ] = None,
    json: shell.JsonFlag = False,
) -> None:
    """Judge another implementation, and find the smallest case on which it is wrong."""
    from structured_rl_check import conformance

    is_command = "--" in sys.argv
    if len(adapter) > 1 and not is_command:
        raise InputError("give one adapter file, or put -- before a command")
    target = adapter if is_command else adapter[0]
    models = [load(source) for source in model or ()]
    ids = only or (), known_failure or ()
    settings = conformance.Settings(seed, examples, tolerance, timeout, *ids, models, replay, save_to, python)
    if signal.getsignal(signal.SIGINT) is signal.SIG_DFL:
        signal.signal(signal.SIGINT, signal.default_int_handler)  # Ctrl-C must also stop an adapter that hangs.
    with shell.progress() as progress:
        report = conformance.conform(target, settings, progress)
    if json:
        shell.print_json(report.document())
    else:
        shell.show(report.report())
    raise typer.Exit(0 if report.passed else shell.WRONG_ANSWER)


def starter(file: Annotated[Path, typer.Argument(help="A new Python file.")] = Path("adapter.py")) -> None:
    """Write an adapter to fill in."""
    from structured_rl.formats.files import write_file
    from structured_rl_check.conformance.starter import starter_text

    if file.exists():
        raise InputError(f"{file} exists already; name a new file")
    write_file(file, starter_text())
    print(f"Wrote {file}. Fill in what you have, and run: structured-rl-check conform {file}")


def vectors(
    file: Annotated[Path | None, typer.Argument(help="Where to write them, in place of standard output.")] = None,
    floats: Annotated[bool, typer.Option("--floats", help="Doubles in place of exact fractions.")] = False,
    learner: Annotated[Variant | None, typer.Option(help="Write this DEL's stored histories instead.")] = None,
) -> None:
    """Export the fixed test vectors, with their answers, as plain JSON."""
    from structured_rl.formats.files import write_file
    from structured_rl_check.conformance.cases.case_files import exported, exported_histories, to_text

    text = to_text(exported_histories(learner, floats) if learner else exported(floats))
    if file:
        write_file(file, text)
    else:
        print(text, end="")
