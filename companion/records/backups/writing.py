"""Writes a zip of everything that was stored. A backup that is finished can be restored."""

import hashlib
import os
import re
import tempfile
import tomllib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import IO

from companion.base.settings import settings_path
from companion.records.backups.archives import KEPT, is_too_large, pack
from companion.records.database import RECORDS, SIMULATED, is_read_only
from companion.records.opening import holds_anything, sound_copy
from hardware.base.board import BOARD_KINDS
from hardware.base.errors import InputError
from hardware.base.files import file_errors, read_text

Say = Callable[[str], object]
SCRATCH = ".backup-"
# Found line by line, so that the board is backed up even if the settings have a typo elsewhere.
BOARD_SETTING = re.compile(r"""^([^#\n]{0,200}?\bboard["']?[ \t]*=[ \t]*)("[^"\n]+"|'[^'\n]+')""", re.MULTILINE)


def room_in(folder: Path) -> Path | None:
    """Where large temporary files go: the folder, or the system's own place (None) if it is read-only."""
    return None if is_read_only(folder / SCRATCH) else folder


def write_backup(folder: Path, file: IO[bytes], room: Path | None = None, say: Say = lambda _: None) -> None:
    """Write a backup, even while the companion runs. Databases are copied by way of `room`, or of the folder."""
    with tempfile.TemporaryDirectory(prefix=SCRATCH, dir=room or room_in(folder)) as name:
        scratch, files = Path(name), _plain_files(folder, say)
        files |= _boards_in_use(folder, files, scratch, say)
        for records in (RECORDS, SIMULATED):
            if holds_anything(folder / records):
                if notice := sound_copy(folder / records, scratch / records):
                    say(notice)
                files[records] = scratch / records
        pack(files, file)


def _plain_files(folder: Path, say: Say) -> dict[str, Path]:
    files = {}
    for path in {*folder.rglob("*"), *folder.glob("calibrations/*"), *(folder / "boards").rglob("*")}:  # maybe links
        name = path.relative_to(folder).as_posix()
        if KEPT.fullmatch(name) and path.is_file() and not (path.parent == folder and path.suffix == ".sqlite3"):
            if is_too_large(name, path.stat().st_size):
                say(f"{name} is left out, since it is too large to be one of the companion's files.")
            else:
                files[name] = path
    return files


def _boards_in_use(folder: Path, kept: dict[str, Path], scratch: Path, say: Say) -> dict[str, Path]:
    """The further files that put a board from elsewhere under `boards`, with settings that name it there."""
    files: dict[str, Path] = {}

    def bring_in(line: re.Match[str]) -> str:
        with suppress(tomllib.TOMLDecodeError):
            name = tomllib.loads(f"board = {line[2]}")["board"]
            path = folder / os.path.expanduser(name)  # noqa: PTH111 - Path's raises for an unknown user
            if name in kept or (name in BOARD_KINDS and not path.is_file()):
                return line[0]
            if not path.is_file():
                say(f"The settings name the board {name}, which is not there.")
                return line[0]
            with file_errors(path):
                name = f"boards/board-{hashlib.sha256(read_text(path).encode()).hexdigest()[:12]}.json"
            files[name] = path
            return f'{line[1]}"{name}"'
        return line[0]

    settings = settings_path(folder)
    if settings.name in kept:
        try:
            with file_errors(settings):
                text = BOARD_SETTING.sub(bring_in, read_text(settings))
        except InputError as error:
            say(f"The board in use may be left out: {error}")
            return {}
        if files:
            files[settings.name] = settings_path(scratch)
            settings_path(scratch).write_bytes(text.encode())
    return files
