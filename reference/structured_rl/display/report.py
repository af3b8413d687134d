"""A report is a list of titles, tables and notes. It has one renderer for a terminal, and one for a notebook."""

import io
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from html import escape
from itertools import islice
from typing import TypeAlias

from structured_rl.display.numbers import counted

NOTEBOOK_ROWS = 20


@dataclass(frozen=True)
class Title:
    text: str


@dataclass(frozen=True)
class Table:
    """Every cell stays text. With `count`, the rows may be a generator, and only those that are shown are made."""

    header: Sequence[str]
    rows: Iterable[Sequence[str]]
    count: int | None = None

    def first(self, limit: int | None) -> tuple[list[Sequence[str]], int]:
        """The rows to show, and how many that leaves out."""
        if self.count is None:
            rows = list(self.rows)
            return rows[:limit], len(rows) - len(rows[:limit])
        rows = list(islice(self.rows, limit))
        return rows, self.count - len(rows)


Report: TypeAlias = Iterable[Title | Table | str]
"""A string is a note. An empty one is a blank line in a terminal."""


class Reportable:
    """A result that a notebook shows as its report."""

    def report(self) -> Report:
        raise NotImplementedError

    def _repr_html_(self) -> str:
        return as_html(self.report())


def as_text(report: Report, limit: int | None = None, width: int = 120) -> str:
    """For a terminal. A table keeps `limit` rows, and folds its cells to fit the width."""
    lines: list[str] = []
    for part in report:
        if isinstance(part, Table):
            lines += _text_table(part, limit, width)
        else:
            lines.append(part.text if isinstance(part, Title) else part)
    return "\n".join(lines)


def as_html(report: Report) -> str:
    """For a notebook."""
    blocks: list[str] = []
    for part in report:
        if isinstance(part, Table):
            blocks += _html_table(part)
        elif isinstance(part, Title):
            blocks.append(f"<p><b>{_escaped(part.text)}</b></p>")
        elif part:
            blocks.append(f"<p>{_escaped(part)}</p>")
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(blocks)}</div>'


def _text_table(table: Table, limit: int | None, width: int) -> Iterator[str]:
    import rich.box  # Rich is slow to import.
    import rich.console
    import rich.table
    from rich.text import Text

    rows, left_out = table.first(limit)
    columns = [rich.table.Column(Text(title), overflow="fold") for title in table.header]
    grid = rich.table.Table(*columns, box=rich.box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for row in rows:
        grid.add_row(*map(Text, row))
    written = io.StringIO()
    rich.console.Console(file=written, width=width, color_system=None, force_jupyter=False).print(grid)
    for line in written.getvalue().splitlines():
        yield line.rstrip()
    if left_out:
        yield f"… and {left_out} more; --all shows them"


def _html_table(table: Table) -> Iterator[str]:
    rows, left_out = table.first(NOTEBOOK_ROWS)
    yield "<table>"
    yield _html_row("th", table.header)
    for row in rows:
        yield _html_row("td", row)
    yield "</table>"
    if left_out:
        yield f"<p>… and {counted(left_out, 'more row')}.</p>"


def _html_row(tag: str, cells: Iterable[str]) -> str:
    written = "".join(f'<{tag} style="text-align: left">{_escaped(cell)}</{tag}>' for cell in cells)
    return f"<tr>{written}</tr>"


def _escaped(text: str) -> str:
    """Notebooks read what stands between two dollar signs as a formula, unless a tag parts them."""
    return escape(text).replace("$", "<span>$</span>").replace("\n", "<br>")
