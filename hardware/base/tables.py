"""Finds the header of a table as spreadsheets and people save it."""

import csv
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import islice
from typing import IO, NamedTuple

from hardware.base.errors import InputError

DELIMITERS = ",;\t|"
MAX_TITLE_LINES = 50
MAX_LINE = 120_000  # under the csv module's own limit on a cell


class Header(NamedTuple):
    """A table's header row: its line, its delimiter and its column names."""

    line: int
    delimiter: str
    names: list[str]  # trimmed and in lower case
    titles: list[str]  # the same, before `meaning` was applied


def lines_of(file: IO[str]) -> Iterator[str]:
    for number, line in enumerate(iter(lambda: file.readline(MAX_LINE + 1), ""), start=1):
        if len(line) > MAX_LINE:
            raise InputError(f"row {number} is longer than {MAX_LINE:,} characters")
        yield line


def read_header(lines: Iterator[str], required: set[str], meaning: Callable[[str], str] = str) -> Header:
    """Consume lines up to the one that names the required columns."""
    nearest: set[str] = set()
    for number, line in enumerate(islice(lines, MAX_TITLE_LINES), start=1):
        for delimiter in DELIMITERS:
            try:
                cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            except csv.Error as error:
                raise InputError(f"row {number}: {error}") from error
            titles = [cell.strip().casefold() for cell in cells]
            present = set(titles)  # a column that has the very name goes before one that only means it
            names = [title if (name := meaning(title)) in present else name for title in titles]
            if required <= set(names):
                if repeated := next((name for name, count in Counter(names).items() if name and count > 1), None):
                    raise InputError(f"row {number}: there are two columns named {repeated}")
                return Header(number, delimiter, names, titles)
            nearest = max(nearest, required & set(names), key=len)
    missing = sorted(required - nearest)
    listed = ", ".join(missing[:5]) + (" and more" if len(missing) > 5 else "")
    raise InputError(f"the header row lacks {listed}" if nearest else f"no header row naming {listed} was found")
