"""Recordings: CSV or gzip of it, one scan of raw codes a row."""

import gzip
import zlib
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from pathlib import Path

import numpy as np

from firmware_bridge.scans import Scan
from hardware.base.errors import InputError
from hardware.base.files import check_squeeze, file_errors, replacing
from hardware.base.magnets import FULL_SCALE, Floats
from hardware.base.tables import Header, lines_of, read_header

MAX_ROWS = 5_000_000  # nearly three hours at 500 scans a second
MAX_STILL_ROWS, STILL_ROWS_USED = 60_000, 20_000
ROWS_AT_ONCE, CHARACTERS_AT_ONCE = 2000, 2_000_000


def read_scans(path: Path, channels: int) -> Iterator[Scan]:
    for block in _read_blocks(path, channels, MAX_ROWS):
        yield from map(Scan, block[:, 0].tolist(), np.ascontiguousarray(block[:, 1:]))


def read_still(path: Path, channels: int) -> Floats:
    """The codes of a short recording, one scan a row. A long one is checked whole, but its start is enough to keep."""
    kept: list[Floats] = []
    for block in _read_blocks(path, channels, MAX_STILL_ROWS):
        if sum(map(len, kept)) < STILL_ROWS_USED:
            kept.append(block[:, 1:])
    return np.concatenate(kept)


def write_scans(path: Path, channels: int, scans: Iterable[Scan]) -> int:
    count = 0
    with replacing(path) as raw, gzip.open(raw, "wb", 3) if path.suffix == ".gz" else nullcontext(raw) as file:
        file.write(",".join(_columns(channels)).encode() + b"\n")
        for scan in scans:
            codes = np.clip(np.rint(scan.codes), 0, FULL_SCALE).astype(int).tolist()
            file.write(f"{scan.t_ms:.2f},{','.join(map(str, codes))}\n".encode())
            count += 1
    return count


def _columns(channels: int) -> list[str]:
    return ["t_ms", *(f"ch{channel}" for channel in range(channels))]


def _read_blocks(path: Path, channels: int, max_rows: int) -> Iterator[Floats]:
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    with file_errors(path), opener(path, "rt", encoding="utf-8-sig") as file:
        try:
            yield from _parse(lines_of(file), channels, max_rows, path.stat().st_size if opener is gzip.open else None)
        except (EOFError, zlib.error) as error:
            raise InputError("the compressed recording is cut short or garbled") from error


def _chunks(numbered: Iterator[tuple[int, str]], packed_bytes: int | None) -> Iterator[list[tuple[int, str]]]:
    chunk, characters, full_at = [], 0, CHARACTERS_AT_ONCE
    for row in numbered:
        chunk.append(row)
        characters += len(row[1])
        if characters >= full_at or len(chunk) == ROWS_AT_ONCE:
            if packed_bytes:
                check_squeeze(characters, packed_bytes)
            yield chunk
            chunk, full_at = [], characters + CHARACTERS_AT_ONCE
    if chunk:
        yield chunk


def _parse(lines: Iterator[str], channels: int, max_rows: int, packed_bytes: int | None) -> Iterator[Floats]:
    header = read_header(lines, set(_columns(channels)))
    places = {name: index for index, name in enumerate(header.names)}
    columns = [places[name] for name in _columns(channels)]
    numbered, blank = enumerate(lines, start=header.line + 1), f'{header.delimiter}" \t\n'
    latest_ms = float("-inf")
    for chunk in _chunks(numbered, packed_bytes):
        if chunk[-1][0] > max_rows:
            raise InputError(f"the recording has more than {max_rows:,} rows")
        rows = [(number, line) for number, line in chunk if line.strip(blank)]
        if not rows:
            continue
        block = _numbers(rows, header, columns)
        times, codes = block[:, 0], block[:, 1:]
        for good, cause in (
            (((codes >= 0) & (codes <= FULL_SCALE)).all(axis=1), f"a code lies outside 0 to {FULL_SCALE}"),
            ((codes == np.rint(codes)).all(axis=1), "a code is not a whole number; is there a thousands mark?"),
            (np.isfinite(times), "t_ms is not a number"),
            (np.diff(times, prepend=latest_ms) >= 0, "t_ms goes backwards"),
        ):
            if not good.all():
                raise InputError(f"row {rows[int(good.argmin())][0]}: {cause}")
        latest_ms = block[-1, 0]
        yield block
    if latest_ms == float("-inf"):
        raise InputError("the recording has no scans")


def _numbers(rows: list[tuple[int, str]], header: Header, columns: list[int]) -> Floats:
    width = max(index for index, name in enumerate(header.names) if name) + 1
    for number, line in rows:
        cells = line.rstrip(f"{header.delimiter} \n").count(header.delimiter) + 1
        if not max(columns) < cells <= width:
            raise InputError(f"row {number}: {cells} values where the header has {width}; it is cut short or garbled")
    texts = [line if header.delimiter == "," else line.replace(",", ".") for _, line in rows]
    try:
        return np.loadtxt(texts, delimiter=header.delimiter, usecols=columns, ndmin=2, quotechar='"', comments=None)
    except ValueError as error:
        if len(rows) == 1:
            raise InputError(f"row {rows[0][0]}: {str(error).split(' to float')[0]} to a number") from error
        return np.concatenate([_numbers([row], header, columns) for row in rows])
