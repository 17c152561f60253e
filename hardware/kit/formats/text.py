"""Writes Markdown and CSV, in which names from a board file stay plain text."""

import csv
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

Row = Sequence[str | float]


def printable(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text)


def file_stem(text: str) -> str:
    """A name made safe for a file. Two names may give the same one, so put a number before it."""
    return re.sub(r"[^A-Za-z0-9]+", "-", text).strip("-")[:40] or "piece"


def some_of(ids: Sequence[str], most: int = 6) -> str:
    return ", ".join(ids[:most]) + (f" and {len(ids) - most} more" if len(ids) > most else "")


def markdown(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|&~])", r"\\\1", printable(text))


def markdown_table(header: Sequence[str], rows: Iterable[Row]) -> str:
    lines = [header, ["---"] * len(header), *([markdown(str(cell)) for cell in row] for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def write_text(path: Path, *paragraphs: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n\n".join(filter(None, paragraphs)) + "\n", encoding="utf-8")


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Row]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, *([_no_formula(cell) for cell in row] for row in rows)])


def _no_formula(cell: str | float) -> str | float:
    if not isinstance(cell, str):
        return cell
    text = printable(cell)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
