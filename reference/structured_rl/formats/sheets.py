"""CSV and TSV files as people save them: named columns, with the line of each row."""

import csv
import io
import re
import reprlib
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, cached_property
from itertools import chain, islice
from pathlib import Path
from typing import TypeAlias

from structured_rl.errors import InvalidNumber
from structured_rl.exact.rationals import exact_text, is_decimal, plain_text, rational
from structured_rl.formats.files import FilePastLimit, UnreadableFile, write_file
from structured_rl.reading.floats import as_meant
from structured_rl.reading.names import tidy

Headings: TypeAlias = Mapping[str, Collection[str]]
"""Each column's name, and its other headings. Letter case, spaces and punctuation do not count."""
Cell: TypeAlias = str | int | float | Fraction | None

MAX_ROWS = 2_000_000
MAX_TITLE_LINES = 50

_FORMULA = re.compile(r"(?!-[0-9]+(\.[0-9]+)?\Z)'*+[-=+@\t\r]")
_PLAIN = re.compile(r"[0-9]{1,50}(\.[0-9]{1,50})?")
_WITH_COMMA = re.compile(r"[-+]?[0-9]*+,[0-9]++([eE][-+]?[0-9]++)?\s*+%?")
LIKE_THOUSANDS = re.compile(r"[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}")


@dataclass(frozen=True)
class Sheet:
    """The cells of the columns that were asked for and found. Row i is on line `lines[i]`."""

    source: str
    delimiter: str
    lines: Sequence[int]
    columns: Mapping[str, Sequence[str]]

    def error(self, row: int, cause: str) -> UnreadableFile:
        return UnreadableFile(f"{self.source}, line {self.lines[row]}: {cause}")

    def labels(self, column: str) -> list[str]:
        """Tidied, and without the guard that `write_sheet` adds."""
        return list(map(cache(_label), self._filled(column)))

    def numerals(self, column: str, also: Callable[[str], bool] = lambda cell: False) -> list[str]:
        """Numbers spelt as `rational` reads them, which shows the decimals. Cells that pass `also` stay as they are."""
        cells, spelt = self._filled(column), {}
        for cell in dict.fromkeys(cells):
            try:
                spelt[cell] = cell if also(cell) else self._numeral(cell)
            except InvalidNumber as cause:
                raise self.error(cells.index(cell), f"the {column} {cause}") from None
        return [spelt[cell] for cell in cells]

    def numbers(self, column: str) -> list[Fraction]:
        return list(map(cache(rational), self.numerals(column)))

    def _filled(self, column: str) -> Sequence[str]:
        if "" in (cells := self.columns[column]):
            row = cells.index("")
            start = next((other[row] for other in self.columns.values() if other[row]), None)
            raise self.error(row, f"the {column} is empty" + (f" in the row of {reprlib.repr(start)}" if start else ""))
        return cells

    def _numeral(self, cell: str) -> str:
        if LIKE_THOUSANDS.fullmatch(cell):
            comma_is_decimal = self._shows_decimal_comma or (self.delimiter == ";" and "," in cell)
            if ("," in cell) != comma_is_decimal:
                raise InvalidNumber(f"{cell} may be a decimal or thousands; add a final 0, or remove the separator")
        if _PLAIN.fullmatch(cell):
            return cell
        numeral = cell.replace("−", "-")
        numeral = numeral.replace(",", ".") if _WITH_COMMA.fullmatch(numeral) else numeral
        bare = numeral.removesuffix("%").rstrip()
        value = rational(bare)
        if bare == numeral:
            return numeral
        return f"{bare}e-2" if is_decimal(bare) and "e" not in bare.lower() else plain_text(value / 100)

    @cached_property
    def _shows_decimal_comma(self) -> bool:
        cells = {cell for column in self.columns.values() for cell in column}
        return any(_WITH_COMMA.fullmatch(cell) and not LIKE_THOUSANDS.fullmatch(cell) for cell in cells)


def parse_sheet(text: str, source: str, required: Headings, optional: Headings | None = None) -> Sheet:
    """The header is the first line that names every required column. Empty rows are skipped."""
    stream = io.StringIO(text, newline=None)
    above, delimiter, width, places = _header(stream, source, required, optional or {})
    reader = csv.reader(stream, delimiter=delimiter, skipinitialspace=True, strict=True)
    columns: dict[str, list[str]] = {name: [] for name in places}
    targets = [(columns[name].append, place) for name, place in places.items()]
    lines, line = [], above + 1
    try:
        for cells in reader:
            if len(cells) != width:
                if "".join(cells[width:]).strip():
                    raise csv.Error(f"{len(cells)} cells under {width} headings; quote a cell that holds {delimiter!r}")
                cells += [""] * (width - len(cells))
            if "".join(cells).strip():
                lines.append(line)
                for append, place in targets:
                    append(cells[place].strip())
            line = above + reader.line_num + 1
            if reader.line_num > MAX_ROWS:
                raise FilePastLimit(f"{source}: a table is limited to {MAX_ROWS:,} rows")
    except csv.Error as cause:
        raise UnreadableFile(f"{source}, line {line}: {cause}") from None
    if not lines:
        raise UnreadableFile(f"{source} has no rows below its header")
    return Sheet(source, delimiter, lines, columns)


def write_sheet(path: Path, header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> None:
    write_file(path, sheet_text(header, rows, path.suffix))


def sheet_text(header: Sequence[str], rows: Iterable[Sequence[Cell]], suffix: str) -> str:
    """With tabs for .tsv, and otherwise commas. Fractions are exact, and text never becomes a formula."""
    spelt, text = cache(_spelt), io.StringIO()
    writer = csv.writer(text, delimiter="\t" if suffix.lower() == ".tsv" else ",", lineterminator="\n")
    for row in chain([header], rows):
        writer.writerow([spelt(cell) if isinstance(cell, str | Fraction) else cell for cell in row])
    return text.getvalue()


def _spelt(cell: str | Fraction) -> str:
    if isinstance(cell, Fraction):
        # As a decimal, a number next to a simple fraction would be read as that fraction.
        text = plain_text(cell)
        return text if as_meant(text) == cell else exact_text(cell)
    return f"'{cell}" if _FORMULA.match(cell) else cell


def _label(cell: str) -> str:
    label = tidy(cell)
    return label[1:] if label.startswith("'") and _FORMULA.match(label[1:]) else label


def _header(
    stream: Iterable[str], source: str, required: Headings, optional: Headings
) -> tuple[int, str, int, dict[str, int]]:
    """The header's line, delimiter and number of cells, and the place of each column."""
    known = {_key(heading): name for name, more in {**required, **optional}.items() for heading in (name, *more)}
    nearest, least_missing = None, list(required)
    for line, text in enumerate(islice(stream, MAX_TITLE_LINES + 1), 1):
        for delimiter in ",;\t":
            cells = next(csv.reader([text[: csv.field_size_limit()]], delimiter=delimiter, skipinitialspace=True), [])
            names = [known.get(_key(cell)) for cell in cells]
            if missing := [name for name in required if name not in names]:
                if len(missing) < len(least_missing):
                    nearest, least_missing = line, missing
                continue
            places = {name: place for place, name in enumerate(names) if name}
            for name, place in places.items():
                if (first := names.index(name)) != place:
                    both = f"{reprlib.repr(cells[first])} and {reprlib.repr(cells[place])}"
                    raise UnreadableFile(f"{source}, line {line}: the columns {both} both give the {name}")
            return line, delimiter, len(cells), places
    if nearest is None:
        columns = f"the columns {', '.join(required)}, with commas, semicolons or tabs between them"
        raise UnreadableFile(f"{source} has no header that names {columns}")
    raise UnreadableFile(f"{source}, line {nearest}: the header has no column named {' or '.join(least_missing)}")


def _key(heading: str) -> str:
    """s′ keeps its prime, which tells it from s."""
    return re.sub(r"[^\w']|_", "", re.sub("[′’]", "'", heading.casefold()))
