"""A file's cells as text, in one table for each sheet, whether it is CSV, a workbook or a JSON export."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from msgspec import Struct

from companion.records.exports import FORMAT
from companion.records.importing.headings import meaning_of
from companion.records.importing.workbooks import Flaws, is_workbook, read_workbook
from companion.referee.log_rows import as_text
from companion.referee.sheets import RowSplitter, text_lines, tidy
from hardware.base.errors import InputError
from hardware.base.files import decode_text, parse_json
from hardware.base.tables import DELIMITERS, MAX_TITLE_LINES

MAX_ROWS = 100_000
MAX_COLUMNS = 100
SAMPLE = 200  # different cells, by which a column is judged
FIGURE = re.compile(r"\d[\d:.,/ -]{0,30}[a-z+]{0,7}")  # a number, a time or a date
Row = tuple[int, list[str]]


class Table(NamedTuple):
    """The rows of one sheet that are not empty, each with its number."""

    name: str  # of a workbook's sheet
    columns: list[str]  # each one's heading, or its letter if it has no heading of its own
    lines: list[tuple[int, str]]  # with tabs between the cells, since a text for each cell would not fit a small Pi
    above: list[Row]  # the rows before the headings
    delimiter: str
    flaws: Flaws

    def place(self, number: int) -> str:
        return f"sheet {self.name}, row {number}" if self.name else f"row {number}"

    @property
    def rows(self) -> Iterator[Row]:
        """Each row's number and cells, of which there are at least as many as columns."""
        for number, line in self.lines:
            cells = line.split("\t")
            yield number, cells + [""] * (len(self.columns) - len(cells))

    def samples(self) -> list[list[str]]:
        """The first different cells of each column."""
        found: list[dict[str, None]] = [{} for _ in self.columns]
        for _, cells in self.rows:
            for sample, cell in zip(found, cells, strict=False):
                if cell and len(sample) < SAMPLE:
                    sample[cell] = None
        return [list(sample) for sample in found]

    def cells(self, column: int) -> list[str]:
        """The different cells of a column, without the empty one."""
        return list(dict.fromkeys(cells[column] for _, cells in self.rows if cells[column]))


class _ExportFile(Struct, frozen=True):
    """A JSON export, of the records or of an event."""

    runs: list[dict[str, object]]


def read_tables(content: bytes) -> list[Table]:
    if is_workbook(content):
        sheets = read_workbook(content, MAX_ROWS + MAX_TITLE_LINES, MAX_COLUMNS)
        return [_table(name, rows, ",", flaws) for name, rows, flaws in sheets]
    text = decode_text(content)
    if text.lstrip().startswith("{") or re.search(r'"runs": ?\[', text[:5000]):
        runs = parse_json(text, _ExportFile, FORMAT).runs
        keys = list(dict.fromkeys(key for run in runs for key in run))[:MAX_COLUMNS]
        return [_table("", enumerate(chain([keys], ([_cell(run.get(key)) for key in keys] for run in runs))), ",", {})]
    first = list(islice(text_lines(text), MAX_TITLE_LINES))
    splits = ((next(csv.reader([line], delimiter=it), []), it, n) for n, line in enumerate(first) for it in DELIMITERS)
    headings, delimiter, titles = max(splits, key=lambda it: _likeness_to_headings(it[0]), default=([], ",", 0))
    above = [(number, next(csv.reader([line], delimiter=delimiter), [])) for number, line in enumerate(first, 1)]
    needed = [place for place, cell in enumerate(headings) if meaning_of(cell) in ("player", "time", "score")]
    splitter = RowSplitter(delimiter, len(headings), max(needed, default=0))
    rows = splitter.rows(islice(text_lines(text), titles, None), titles + 1)
    return [_table("", chain(above[:titles], rows), delimiter, {})]


def _cell(value: object) -> str:
    """A JSON value as the CSV export writes it."""
    return " ".join(map(str, value)) if isinstance(value, list) else as_text("" if value is None else str(value))


def _likeness_to_headings(cells: Sequence[str]) -> tuple[int, bool, int]:
    meanings = len({meaning_of(cell) for cell in cells[:MAX_COLUMNS]} - {None})
    is_words = any(cells) and not any(re.search(rf"(^|[{DELIMITERS}]) *\d|\d:\d\d", cell) for cell in cells)
    return meanings if meanings > 1 else 0, is_words, sum(map(bool, cells))


def _table(name: str, found: Iterable[tuple[int, Sequence[str]]], delimiter: str, flaws: Flaws) -> Table:
    lines = list[tuple[int, str]]()
    for number, cells in found:
        if number > MAX_ROWS + MAX_TITLE_LINES:
            raise InputError(f"the file may hold at most {MAX_ROWS:,} rows")
        if line := "\t".join(map(tidy, cells)).rstrip("\t"):
            lines.append((number, line))
        if line.count("\t") >= MAX_COLUMNS:
            raise InputError(f"row {number} has more than {MAX_COLUMNS} cells")
    if not lines:
        return Table(name, [], [], [], delimiter, flaws)
    first = [(number, line.split("\t")) for number, line in lines[:MAX_TITLE_LINES]]
    top = max(range(len(first)), key=lambda place: _likeness_to_headings(first[place][1]))
    headings, above, below = first[top][1], first[:top], lines[top + 1 :]
    if not any(_likeness_to_headings(headings)[:2]):
        headings, above, below = [], [], lines
    # In a CSV file, a cell beyond the headings is more likely a stray comma than a column.
    width = len(headings) if headings and not name else 1 + max(line.count("\t") for _, line in lines)
    folded = [cell.casefold() for cell in headings]
    below = [(number, line) for number, line in below if line.casefold() != "\t".join(folded)]
    columns = [_letter(place) for place in range(width)]
    for place, heading in enumerate(headings):
        if heading:
            columns[place] = heading if folded.count(folded[place]) == 1 else f"{heading} (column {columns[place]})"
    return Table(name, columns, below, above, delimiter, flaws)


def _letter(column: int) -> str:
    return (_letter(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)
