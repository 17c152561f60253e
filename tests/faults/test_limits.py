"""Input past a limit is refused by the limit itself, and docs/reliability.md states what the code holds."""

import gzip
import io
import re
import struct
import zipfile
import zlib

import msgspec
import pytest

from companion.records.backups import archives
from companion.records.importing import tables as result_tables
from companion.referee import log_rows, match
from companion.web import app, connection_limiter, feed
from firmware_bridge.pico import wire
from hardware.base import board, files, recording, tables
from hardware.vision import mapping
from tests.boards import DATA, ROOT, SMALL
from tests.faults.disks import contents
from tests.sites import site_for

MIB = 2**20
RIG = DATA / "rig-a"
SCANS = ",".join(["t_ms", *(f"ch{n}" for n in range(183))]).encode() + b"\n"
LOG = b"time,player,piece,socket\n"
COMMANDS = {
    "board.json": "board --board FILE",
    "log.csv": "referee time FILE",
    "take.csv.gz": f"calibrate --board {RIG}/board.json --empty FILE --solved FILE --output FILE.json",
    "backup.zip": "restore FILE",
    "photo.png": "map FILE --size 216x305 --output FILE.json",
    "data/settings.toml": "pair",
}


def backup_of(entries, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(file := io.BytesIO(), "w", method) as archive:
        for name, content in {archives.MARKER: archives.MARKER_TEXT, **entries}.items():
            archive.writestr(name, content)
    return file.getvalue()


def overstated(archive, size):
    at = archive.rindex(b"PK\x01\x02") + 24
    return archive[:at] + struct.pack("<I", size) + archive[at + 4 :]


def png_that_claims(width, height):
    chunks = (b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0), b"IDAT", b"IEND")
    framed = (struct.pack(">I", len(it) - 4) + it + struct.pack(">I", zlib.crc32(it)) for it in chunks)
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)


def board_with(**keys):
    return msgspec.json.encode(msgspec.to_builtins(SMALL) | keys)


@pytest.mark.parametrize(
    ("name", "make", "message"),
    [
        ("board.json", lambda: bytes(16 * MIB + 1), "larger than 16 MiB"),
        ("board.json", lambda: b"[" * MIB, "nested too deeply"),
        ("board.json", lambda: b'{"format": ' + b"9" * MIB + b"}", "number is too long"),
        ("board.json", lambda: board_with(**{f"k{n}": 0 for n in range(99_999)}), "more than 200 keys"),
        ("board.json", lambda: board_with(pieces=SMALL.pieces[:1] * 1001), "length <= 1000"),
        ("board.json", lambda: board_with().replace(b"Small", rb"\ud800"), "half a character"),
        ("log.csv", lambda: LOG + b"1,Ann,A1,A1\n" * 10**6, "at most 50,000 rows"),
        ("log.csv", lambda: LOG + b"x," * 4 * MIB, "row 2 is longer than"),
        ("log.csv", lambda: LOG[:-1] + b",x" * 50_000, "two columns named x"),
        ("log.csv", lambda: LOG + "²,Ann,A1,Q9".encode(), "row 2"),
        ("take.csv.gz", lambda: gzip.compress(SCANS) + gzip.compress(b"1" * MIB) * 9999, "row 2 is longer than"),
        ("take.csv.gz", lambda: gzip.compress(SCANS) + gzip.compress(b"\n" * MIB) * 9999, "more than 60,000 rows"),
        ("take.csv.gz", lambda: gzip.compress(SCANS + (b" " * 99_999 + b"\n") * 300), "300 times its size"),
        ("backup.zip", lambda: backup_of({"records.sqlite3": bytes(20 * MIB)}), "300 times its size"),
        ("backup.zip", lambda: overstated(backup_of({"a.json": "{}"}), 99 * MIB), "larger than 16 MiB"),
        ("backup.zip", lambda: backup_of({str(n): "" for n in range(10_000)}, 0), "more than 10,000 files"),
        ("backup.zip", lambda: backup_of({f"{n:60000}": "" for n in range(60)}, 0), "more than 10,000 files"),
        ("backup.zip", lambda: backup_of({}, zipfile.ZIP_BZIP2), "unusual way"),
        ("photo.png", lambda: png_that_claims(9000, 9000), "80 megapixels"),
        ("photo.png", lambda: png_that_claims(10**6, 10**6), "80 megapixels"),
        ("data/settings.toml", lambda: b"a = " + b"[\n" * 9999, "nested too deeply"),
    ],
)
def test_a_file_past_a_limit_is_refused(pajaggle, tmp_path, name, make, message):
    (tmp_path / name).write_bytes(make())
    result = pajaggle(*(word.replace("FILE", str(tmp_path / name)) for word in COMMANDS[name].split()))
    assert result.failed and message in result.err and len(result.err) < 400


def test_a_backup_cannot_write_outside_its_folder(pajaggle, tmp_path):
    names = ("../a.json", f"{tmp_path}/b.json", "calibrations/../../c.json", "pairing.json", "kept.json")
    (tmp_path / "backup.zip").write_bytes(backup_of(dict.fromkeys(names, "{}")))
    assert not pajaggle("restore", tmp_path / "backup.zip").failed
    assert [name for name in contents(tmp_path) if name.endswith(".json")] == ["data/kept.json"]


@pytest.mark.parametrize(
    ("path", "body", "headers", "status"),
    [
        ("command", lambda: gzip.compress(b" " * 20 * MIB), {"Content-Encoding": "gzip"}, 413),
        ("editor/open", lambda: gzip.compress(b" " * 20 * MIB), {"Content-Encoding": "gzip"}, 400),
        ("editor/open", lambda: b"[" * 200_000, {}, 400),
        ("editor/arrange", lambda: b'{"other": ' + b"[" * 200_000, {}, 400),
        ("command", lambda: b'{"rules": ' + b"[" * 200_000, {}, 400),
        ("records/players", lambda: b" " * MIB, {}, 413),
    ],
)
async def test_a_request_past_a_limit_is_refused(make_rig, aiohttp_client, data_folder, path, body, headers, status):
    client = await aiohttp_client(site_for(make_rig(tray="none").service, data_folder).app)
    assert (await client.post(f"/api/{path}", data=body(), headers=headers)).status == status
    assert (await client.get("/api/state")).ok


def test_a_line_without_end_from_a_pico_is_dropped(make_rig):
    rig = make_rig()
    link, port = rig.service.table.trays[0].link, rig.picos[0].port
    for _ in range(100):
        port.write(b"x" * 2000)
        rig.service.pico_connections.poll()
    assert link.damaged_frames >= 200_000 // (wire.MAX_LINE + 2000) - 1
    rig.run_for(600)
    assert rig.service.table.trays[0].problem is None


def test_the_manual_states_the_limits_that_the_code_holds():
    manual = (ROOT / "docs/reliability.md").read_text("utf-8")
    stated = {
        "board, log or calibration": f"{files.MAX_TEXT_BYTES // MIB} MiB",
        "settings file": f"{files.MAX_TOML_CHARACTERS:,} characters, and {files.MAX_TOML_LINE:,} on a line",
        "Connections": connection_limiter.MAX_CONNECTIONS,
        "Browsers": feed.MAX_BROWSERS,
        "Keys": files.MAX_KEYS,
        "Values": files.MAX_JSON_MARKS,
        "less than 2 GB": f"{mapping.SMALL_PI_PHOTO_BYTES // MIB} MiB; {mapping.SMALL_PI_PIXELS // 10**6} megapixels",
        "Results": result_tables.MAX_ROWS,
        "Pieces": board.MAX_PIECES,
        "photo": f"{mapping.MAX_PHOTO_BYTES // MIB} MiB and {mapping.MAX_PHOTO_PIXELS // 10**6} megapixels",
        "Rows of a log": log_rows.MAX_ROWS,
        "Rows of a recording": f"{recording.MAX_ROWS:,}; {recording.MAX_STILL_ROWS:,}",
        "One row": tables.MAX_LINE,
        "Moves": match.MAX_MOVES,
        "backup": f"{archives.MAX_BYTES // 2**30} GiB unpacked, in {archives.MAX_FILES:,} files",
        "compressed": f"{files.MAX_SQUEEZE} times",
        "command from": f"{app.MAX_REQUEST_BYTES // 1024} KiB",
        "line from": wire.MAX_LINE,
    }
    for subject, limit in stated.items():
        figure = f"{limit:,}" if isinstance(limit, int) else limit
        assert re.search(rf"^\|[^|]*{subject}[^|]*\| {figure}\b", manual, re.MULTILINE), subject
