"""What every command shares: exit statuses, JSON output, consoles and progress."""

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from structured_rl.exact.errors import InputError, Undecided

if TYPE_CHECKING:
    from rich.console import Console

WRONG_ANSWER = 1
BAD_INPUT = 2

JsonFlag = Annotated[bool, typer.Option("--json", help="Print one JSON document instead of tables.")]


def application(summary: str, epilog: str | None = None) -> typer.Typer:
    # Plain help spares importing Rich and Markdown, which would triple the time of --help.
    return typer.Typer(
        help=summary,
        epilog=epilog,
        rich_markup_mode=None,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
    )


def run(app: typer.Typer) -> None:
    """Run a command. Bad input ends in one message and status 2."""
    for stream in sys.stdout, sys.stderr:
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    try:
        app()
    except (InputError, Undecided) as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(BAD_INPUT)


def print_json(document: object) -> None:
    print(json.dumps(document, ensure_ascii=False))


def console(stderr: bool = False) -> "Console":
    """Markup and emoji codes are off, so that a label such as [red] stays text."""
    from rich.console import Console

    width = None if (sys.stderr if stderr else sys.stdout).isatty() else 120
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False, width=width)


@contextmanager
def progress() -> Iterator[Callable[[str], None]]:
    """A status line on standard error. When that is not a terminal, a plain line every few seconds."""
    if sys.stderr.isatty():
        from rich.text import Text

        with console(stderr=True).status("") as status:
            yield lambda message: status.update(Text(message))
        return
    from time import monotonic

    last = monotonic()

    def report(message: str) -> None:
        nonlocal last
        if monotonic() - last > 5:
            print(message, file=sys.stderr)
            last = monotonic()

    yield report
