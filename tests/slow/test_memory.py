"""Every kind of input, at its limit and in its costliest shape, fits a Pi of 512 MB. `-s` prints each peak."""

import gzip
import io
import itertools
import json
import re
import subprocess
import sys
import zipfile
from functools import cache
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import urlopen

import msgspec
import numpy as np
import openpyxl
import psutil
import pytest
from PIL import Image
from pillow_heif import register_heif_opener

from companion.records.backups import archives
from companion.records.importing import tables as result_tables
from companion.referee import log_rows
from hardware.base import files, recording
from hardware.base.board import MAX_PIECES
from hardware.vision import mapping
from tests.boards import DATA, FULL, SMALL
from tests.mapping.boards import random_board
from tests.mapping.photos import render_photo, render_scan

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")]

BUDGET_MIB = 280  # test_boot.py checks that this much is free beside the system and a running companion
PEAK = """
import atexit, pathlib, re, runpy
atexit.register(lambda: print(re.search(r"VmHWM:\\s*(\\d+)", pathlib.Path("/proc/self/status").read_text())[1]))
runpy.run_module("companion", run_name="__main__")
"""
RIG = DATA / "rig-a"
WIDE = "🐸"  # one such letter makes Python spend four bytes on every letter of the text


@pytest.fixture
def fits(request, data_folder):
    def run(*words, says=None):
        """With `says`, the command is to be refused in those words."""
        done = subprocess.run([sys.executable, "-c", PEAK, *map(str, words)], capture_output=True, text=True)
        peak_mib = int(done.stdout.split()[-1]) // 1024
        print(f"\n{request.node.name}: {words[0]} peaks at {peak_mib} MiB")
        assert says in done.stderr if says else done.returncode == 0, done.stderr[-500:]
        assert peak_mib <= BUDGET_MIB

    return run


@cache
def photo():
    return Image.open(io.BytesIO(render_photo(FULL, 0)))


PICTURES = {
    "jpeg": ("JPEG", "RGB", {}),
    "progressive jpeg": ("JPEG", "RGB", {"progressive": True, "subsampling": 0}),
    "png": ("PNG", "RGBA", {"compress_level": 1}),
    "tiff": ("TIFF", "RGB", {"compression": "tiff_adobe_deflate"}),
    "tiff in one strip": ("TIFF", "RGB", {"compression": "tiff_adobe_deflate", "strip_size": 2**30}),
    "heic": ("HEIF", "RGB", {"quality": 50, "enc_params": {"preset": "ultrafast"}}),
    "bmp": ("BMP", "L", {}),
    "webp": ("WEBP", "RGB", {"method": 0}),
    "lossless webp": ("WEBP", "RGBA", {"lossless": True, "method": 0, "quality": 0}),
}


@pytest.mark.parametrize("kind", PICTURES)
def test_a_photo(fits, tmp_path, kind):
    register_heif_opener()
    form, mode, options = PICTURES[kind]
    pixels = mapping.MAX_PHOTO_PIXELS if kind == "jpeg" else mapping.SMALL_PI_PIXELS
    scale = (pixels / photo().width / photo().height) ** 0.5
    picture = photo().convert(mode).resize([int(side * scale) for side in photo().size], Image.Resampling.NEAREST)
    if mode == "RGBA":
        picture.putalpha(254)
    with (tmp_path / "photo").open("wb") as file:
        picture.save(file, form, **options)
        assert file.tell() <= mapping.SMALL_PI_PHOTO_BYTES
        file.truncate(mapping.SMALL_PI_PHOTO_BYTES)
    fits("map", tmp_path / "photo", "--size", "{}x{}".format(*FULL.size_mm), "--output", tmp_path / "board.json")


def test_a_scan_and_a_photo_of_the_solved_board(fits, tmp_path):
    dpi = int(25.4 * (mapping.SMALL_PI_PIXELS / 230 / 320) ** 0.5)
    render_scan(FULL, 0, (230, 320), (7, 7), dpi=dpi).save(tmp_path / "scan", "JPEG", dpi=(dpi, dpi), progressive=True)
    solved = Image.open(io.BytesIO(render_photo(FULL, 0, piece_colours=((0.9, 0.7, 0.1),))))
    scale = (mapping.SMALL_PI_PIXELS / solved.width / solved.height) ** 0.5
    solved.resize([int(side * scale) for side in solved.size]).save(tmp_path / "solved", "WEBP", method=0)
    fits("map", tmp_path / "scan", "--solved", tmp_path / "solved", "--output", tmp_path / "board.json")


def test_a_photo_of_the_largest_board(fits, tmp_path):
    side = int(mapping.SMALL_PI_AREA_MM2**0.5)
    (tmp_path / "photo").write_bytes(
        render_photo(random_board(1, (side, side)), 0, pixels=3000).ljust(mapping.SMALL_PI_PHOTO_BYTES, b"\0")
    )
    fits("map", tmp_path / "photo", "--size", f"{side}x{side}", "--output", tmp_path / "board.json")


@pytest.fixture
def server(data_folder):
    """The address and the process of a running companion."""
    command = [sys.executable, "-m", "companion", "play", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().split()[-1], psutil.Process(process.pid)
        finally:
            process.terminate()


def test_the_server_is_no_larger_after_a_photo(server):
    address, process = server
    query = urlencode({"with": json.dumps({"size_mm": FULL.size_mm})})
    before = process.memory_info().rss
    with urlopen(f"{address}api/editor/photo?{query}", render_photo(FULL, 0)) as answer:
        assert len(json.load(answer)["board"]["sockets"]) == len(FULL.sockets)
    grown_mib = (process.memory_info().rss - before) / 2**20
    print(f"\nthe server grew by {grown_mib:.0f} MiB")
    assert grown_mib < 10


def padded(text):
    return text + " " * (files.MAX_TEXT_BYTES - len(text.encode()))


@pytest.mark.parametrize("filling", ["[]", '{"a":1.5}', '"ab"', "1.5"])
def test_a_json_file_of_tiny_values(fits, tmp_path, filling):
    board = msgspec.json.encode(SMALL).decode()[:-1]
    most = (files.MAX_JSON_MARKS - 20_000) // (1 + sum(map(filling.count, "[{:")))
    for count, says in ((most, None), (files.MAX_TEXT_BYTES // (len(filling) + 1) - 20_000, "values")):
        (tmp_path / "board.json").write_text(padded(f'{board},"notes":["{WIDE}",{",".join([filling] * count)}]}}'))
        fits("board", "--board", tmp_path / "board.json", says=says)


def test_a_board_with_the_most_pieces_and_the_finest_outlines(fits, tmp_path):
    outline = [[n / 100, 1.5] for n in range(files.MAX_JSON_MARKS // MAX_PIECES // 3 - 10)]
    ids = [f"S{n}" for n in range(MAX_PIECES)]
    board = {
        "format": 1,
        "name": WIDE,
        "size_mm": [5000, 5000],
        "sockets": [{"id": it, "at": [n % 40 * 99, n // 40 * 99]} for n, it in enumerate(ids)],
        "pieces": [{"id": it, "socket": it, "role": "single", "family": it, "outline": outline} for it in ids],
    }
    (tmp_path / "board.json").write_text(padded(json.dumps(board, ensure_ascii=False)))
    fits("board", "--board", tmp_path / "board.json")


def table(header, row, rows, spare_columns):
    """As many rows as are allowed and fit. Spare columns fill the file up to its limit."""
    room = files.MAX_TEXT_BYTES // rows - len(row(rows).encode()) - 2
    spare = max(0, room // 3) if spare_columns else 0
    lines = itertools.chain(
        [header + "".join(f",x{n}" for n in range(spare))], (row(n) + ",ab" * spare for n in range(rows - 1))
    )
    return "\n".join(lines)


def test_a_log(fits, tmp_path):
    def row(n):
        return f"{n},{WIDE},A1,A1,{'remove' if n % 2 else 'place'}"

    (tmp_path / "log.csv").write_text(table("time,player,piece,socket,action", row, log_rows.MAX_ROWS, True))
    fits("referee", "free-play", tmp_path / "log.csv")


def largest_spreadsheet():
    def row(n):
        return f"{WIDE}{n % 50},{3 + n % 9}:{n % 60:02}.{n % 97:02},2026-01-{1 + n % 28:02}"

    return table("player,time,date", row, result_tables.MAX_ROWS, True)


def test_a_spreadsheet_given_to_the_page(server):
    address, process = server
    before_mib = process.memory_info().rss / 2**20
    with urlopen(f"{address}api/records/import?game=time", largest_spreadsheet().encode()) as answer:
        assert json.load(answer)["added"] == result_tables.MAX_ROWS - 1
    peak_mib = int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1]) / 1024
    kept_mib = process.memory_info().rss / 2**20 - before_mib
    print(f"\nthe server grew by {peak_mib - before_mib:.0f} MiB, and keeps {kept_mib:.0f}")
    assert peak_mib - before_mib <= BUDGET_MIB


def test_a_spreadsheet_of_results_and_the_exports_of_it(fits, tmp_path):
    (tmp_path / "times.csv").write_text(largest_spreadsheet())
    fits("import", tmp_path / "times.csv")
    for form in ("csv", "json"):
        export = tmp_path / f"export.{form}"
        fits("export", "--format", form, "--output", export)
        if form == "csv":
            text = export.read_bytes()[: files.MAX_TEXT_BYTES].rpartition(b"\n")[0]
        else:
            whole = json.loads(export.read_bytes())
            marks = sum(map(export.read_bytes().count, b",:[{"))
            share = 0.98 * min(files.MAX_TEXT_BYTES / export.stat().st_size, files.MAX_JSON_MARKS / marks)
            text = msgspec.json.encode(whole | {"runs": whole["runs"][: int(share * len(whole["runs"]))]})
        export.write_bytes(text)
        fits("import", export)
    fits("backup", "--output", tmp_path / "backup.zip")
    fits("restore", tmp_path / "backup.zip")


def test_a_workbook(fits, tmp_path):
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    sheet.append(["player", "time", "note"])
    for n in range(result_tables.MAX_ROWS - 1):
        sheet.append([f"{WIDE}{n % 50}", f"{3 + n % 9}:{n % 60:02}.{n % 97:02}", f"Run number {n}"])
    book.save(tmp_path / "times.xlsx")
    fits("import", tmp_path / "times.xlsx")


def write_recording(path, source, rows):
    with gzip.open(source, "rt") as file:
        header, *scans = itertools.islice(file, 101)
    with path.open("w") as file:
        file.write(header)
        file.writelines(f"{n * 5},{scans[n % 100].partition(',')[2]}" for n in range(rows - 1))
    return path


def test_recordings(fits, tmp_path):
    """A replay holds one block of rows at a time, so it is given fewer than its limit."""
    empty, solved = (
        write_recording(tmp_path / f"{name}.csv", RIG / f"{name}.csv.gz", recording.MAX_STILL_ROWS)
        for name in ("empty", "solved")
    )
    board, calibration = ("--board", RIG / "board.json"), tmp_path / "calibration.json"
    fits("calibrate", *board, "--empty", empty, "--solved", solved, "--lit", solved, "--output", calibration)
    fits("replay", empty, *board, "--calibration", calibration)


def test_a_backup_of_the_most_files_and_one_larger_than_the_memory(fits, tmp_path):
    noise = np.random.default_rng(0).bytes(2**20)
    with zipfile.ZipFile(tmp_path / "backup.zip", "w") as backup:
        backup.writestr(archives.MARKER, archives.MARKER_TEXT)
        with backup.open("boards/large.stl", "w") as file:
            for _ in range(600):
                file.write(noise)
        for n in range(archives.MAX_FILES - 2):
            backup.writestr(f"boards/{n}.txt", "a note")
    fits("restore", tmp_path / "backup.zip")
