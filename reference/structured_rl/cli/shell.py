"""What every command shares: exit statuses, JSON output, consoles and progress."""

import errno
import json
import os
import shutil
import signal
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING, Annotated

import typer

from structured_rl.cli.streams import replace_streams
from structured_rl.errors import InputError, Undecided

if TYPE_CHECKING:
    from structured_rl.display.report import Report

WRONG_ANSWER = 1
BAD_INPUT = 2

JsonFlag = Annotated[bool, typer.Option("--json", help="Print one JSON document instead of tables.")]
WorkersOption = Annotated[
    int | None, typer.Option("--workers", min=1, metavar="N", help="Local processes.  [default: one per core]")
]
DaskOption = Annotated[
    str | None, typer.Option("--dask", metavar="ADDRESS", help="Run on the Dask scheduler at this address instead.")
]


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"structured-rl {version('structured-rl')}")
        raise typer.Exit


def _options(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    pass


def application(summary: str, epilog: str | None = None) -> typer.Typer:
    # Plain help spares importing Rich and Markdown, which would triple the time of --help.
    return typer.Typer(
        callback=_options,
        help=summary,
        epilog=epilog,
        rich_markup_mode=None,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
    )


def run(app: typer.Typer) -> None:
    """Run a command. Bad input, or output that cannot be written, ends in one message and status 2.

    A reader that stops early, as `head` does, changes neither the status nor the files that the command writes.
    """
    output = replace_streams()
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # Python's own handler would wait for FLINT to return.
    status = _status_of(app)
    sys.stdout.flush()
    if output.failure and not isinstance(output.failure, BrokenPipeError):
        cause = "it is closed" if output.failure.errno == errno.EBADF else output.failure.strerror
        print(f"error: cannot write to standard output: {cause}", file=sys.stderr)
        status = status or BAD_INPUT
    sys.exit(status)


def _status_of(app: typer.Typer) -> int | str | None:
    try:
        app()
    except SystemExit as end:
        return end.code
    except (InputError, Undecided, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return BAD_INPUT
    except MemoryError:
        print("error: there is not enough memory", file=sys.stderr)
        return BAD_INPUT
    return 0


def print_json(document: object) -> None:
    print(json.dumps(document, ensure_ascii=False))


def show(report: "Report", limit: int | None = None) -> None:
    """Print a report, with at most `limit` rows of each table."""
    from structured_rl.display.report import as_text

    width = shutil.get_terminal_size().columns if sys.stdout.isatty() else 120
    print(as_text(report, limit, width))


def warn(message: str) -> None:
    print(f"note: {message}", file=sys.stderr)


def require_writable(*outputs: Path | None, inputs: Iterable[str | Path] = ()) -> None:
    """Call this before a long computation. No output may be an input, a folder or another output."""
    taken = {Path(source).resolve() for source in inputs}
    for path in filter(None, outputs):
        if path.resolve() in taken:
            raise InputError(f"cannot write {path}: this command also uses that file for something else")
        if os.path.isdir(path):
            raise InputError(f"cannot write {path}: it is a folder")
        if not os.path.isdir(path.parent):
            raise InputError(f"cannot write {path}: its folder does not exist")
        taken.add(path.resolve())


@contextmanager
def progress() -> Iterator[Callable[[str], None]]:
    """A status line on standard error. When that is not a terminal, a plain line every few seconds."""
    if sys.stderr.isatty():
        try:
            yield _show_status
        finally:
            _show_status("")
        return
    last = monotonic()

    def report(message: str) -> None:
        nonlocal last
        if monotonic() - last > 5:
            print(message, file=sys.stderr)
            last = monotonic()

    yield report


def _show_status(message: str) -> None:
    """Each message overwrites the last, and so must fit on one line."""
    width = shutil.get_terminal_size().columns - 1
    print(f"\r{message:{width}.{width}}\r", end="", file=sys.stderr, flush=True)
