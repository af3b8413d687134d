"""A title, a table and notes for a notebook."""

from collections.abc import Iterable, Sequence

from structured_rl.display.report import Table, Title, as_html


def html_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]], notes: Iterable[str] = ()) -> str:
    return as_html([Title(title), Table(header, [list(map(str, row)) for row in rows]), *notes])
