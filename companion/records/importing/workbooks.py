"""The cells of an .xlsx workbook as the text that it shows."""

import io
import re
import warnings
from contextlib import closing
from datetime import datetime, time, timedelta
from typing import Any
from xml.etree.ElementTree import Element
from zipfile import ZipFile

from hardware.base.errors import InputError
from hardware.base.files import MAX_TEXT_BYTES, check_squeeze

# openpyxl reads sheets row by row, but holds the texts of all cells, and makes large objects of styles and the like.
MAX_STYLE_BYTES = 2 * 2**20
UNHELD_PARTS = re.compile(r"xl/(worksheets/|calcChain|pivotCache|charts/|drawings/|comments)")
TOO_LARGE = "the workbook holds too much to be read here; save the sheet alone, as CSV"
MERGED = "\u2191"  # stands in a cell that is merged with the one above it
Flaws = dict[tuple[int, int], str]  # why a cell cannot be trusted, by its row's number and its place in the row
Rows = list[tuple[int, list[str]]]


def is_workbook(content: bytes) -> bool:
    return content.startswith(b"PK\x03\x04")


def read_workbook(content: bytes, max_rows: int, max_columns: int) -> list[tuple[str, Rows, Flaws]]:
    """Each sheet's name, its rows that are not empty, and its flaws."""
    from openpyxl import load_workbook

    try:
        with ZipFile(io.BytesIO(content)) as archive:
            check_squeeze(sum(member.file_size for member in archive.infolist()), len(content))
            _check_parts(archive)
        with (
            warnings.catch_warnings(action="ignore"),  # of styles and extensions, which do not matter here
            closing(load_workbook(io.BytesIO(content), read_only=True)) as book,
        ):
            reader = _SheetReader(max_rows, max_columns)
            return [(sheet.title, *reader.read(sheet)) for sheet in book.worksheets]
    except InputError:
        raise
    except Exception as error:  # a broken workbook can fail anywhere in the library
        raise InputError("this is not a readable .xlsx workbook; save it as CSV") from error


def _check_parts(archive: ZipFile) -> None:
    for part in archive.infolist():
        is_held = part.filename.endswith((".xml", ".rels")) and not UNHELD_PARTS.match(part.filename)
        if is_held and part.file_size > (MAX_TEXT_BYTES if "sharedStrings" in part.filename else MAX_STYLE_BYTES):
            raise InputError(TOO_LARGE)


class _SheetReader:
    """Drives openpyxl's parser itself, because its row-by-row mode hides merged cells and formulas without values."""

    def __init__(self, max_rows: int, max_columns: int) -> None:
        self._rows_left, self._max_columns, self._characters_left = max_rows, max_columns, MAX_TEXT_BYTES

    def read(self, sheet: Any) -> tuple[Rows, Flaws]:
        from openpyxl.cell.read_only import ReadOnlyCell
        from openpyxl.worksheet._reader import FORMULA_TAG, WorkSheetParser

        book, rows, flaws = sheet.parent, dict[int, list[str]](), Flaws()

        class Parser(WorkSheetParser):
            def parse_cell(self, element: Element) -> Any:
                cell, formula = ReadOnlyCell(sheet, **super().parse_cell(element)), element.findtext(FORMULA_TAG)
                place = cell.row, cell.column - 1
                if formula and re.search(r"(?i)\b(TODAY|NOW)\(", formula):
                    flaws[place] = "a formula that changes from day to day"
                elif formula is not None and cell.value is None and element.get("t") != "str":
                    flaws[place] = "a formula with no saved value; open the workbook and save it again"
                elif cell.data_type == "e":
                    flaws[place] = f"the error {cell.value}"
                elif cell.value is not None and cell.has_style and cell.font.strike:
                    flaws[place] = "struck through"
                return cell.column - 1, _shown(cell) or ("?" if place in flaws else "")

        with sheet._get_source() as source:
            parser: Any = Parser(
                source, sheet._shared_strings, True, book.epoch, book._date_formats, book._timedelta_formats
            )
            for number, cells in parser.parse():
                if texts := {column: text for column, text in cells if text}:
                    self._rows_left -= 1
                    self._characters_left -= max(texts) + sum(map(len, texts.values()))
                    if min(self._rows_left, self._characters_left) < 0 or max(texts) >= self._max_columns:
                        raise InputError(TOO_LARGE)
                    rows[number] = [texts.get(column, "") for column in range(max(texts) + 1)]
        for merged in parser.merged_cells.mergeCell if parser.merged_cells else ():
            self._characters_left -= merged.max_row - merged.min_row
            if self._characters_left < 0:
                raise InputError(TOO_LARGE)
            column = merged.min_col - 1
            if any(rows.get(merged.min_row, [])[column : column + 1]):
                for row in filter(None, map(rows.get, range(merged.min_row + 1, merged.max_row + 1))):
                    row += [""] * (column + 1 - len(row))
                    row[column] = MERGED
        return list(rows.items()), flaws


def _shown(cell: Any) -> str:
    value = cell.value
    if isinstance(value, time):
        value = datetime.combine(datetime.min, value) - datetime.min
    if not isinstance(value, timedelta):
        return "" if value is None else str(value)
    minutes, seconds = divmod(value.total_seconds(), 60)
    hours, minutes = divmod(int(minutes), 60)
    # A spreadsheet takes a typed 6:12 for hours and minutes, but goes on showing 6:12.
    if "s" not in cell.number_format.casefold() and not seconds:
        return f"{hours}:{minutes:02}"
    return f"{hours}:{minutes:02}:{seconds:06.3f}".removesuffix(".000")
