"""A backup as a zip file: which names it may hold, and its limits."""

import io
import re
import shutil
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import IO

from companion.records.database import EVENTS_OF
from hardware.base.errors import InputError
from hardware.base.files import MAX_TEXT_BYTES, check_squeeze

MARKER, MARKER_TEXT = "pajaggle-backup", "format 1\n"
MAX_BYTES = 8 * 2**30
MAX_FILES = 10_000
TOO_MANY = f"it holds more than {MAX_FILES:,} files"
METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
DATABASES = (*EVENTS_OF, *EVENTS_OF.values())
# The pairing key and the folder of an event's passwords stay out, so that handing a backup on lets nobody in.
KEPT = re.compile(
    rf"{'|'.join(map(re.escape, DATABASES))}|settings\.toml|boards(/[^./\\][^/\\]*)+"
    r"|(?!(?i:pairing\.json|event/))(\w[^/\\:]*/)*\w[^/\\:]*\.json",
)
_GARBLED = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError)


class _Archive(io.FileIO):
    """zipfile takes the list of files in one read, and would go through millions before we could count them."""

    def read(self, size: int | None = -1) -> bytes:
        if (size or 0) > MAX_FILES * 300:
            raise InputError(TOO_MANY)
        return super().read(size)


def is_too_large(name: str, size: int) -> bool:
    return size > MAX_TEXT_BYTES and name not in DATABASES and not name.startswith("boards/")


def pack(files: Mapping[str, Path], file: IO[bytes]) -> None:
    """Write files into a zip. It fails rather than finish one that `unpack` would refuse."""
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as archive:
        archive.writestr(zipfile.ZipInfo(MARKER), MARKER_TEXT)
        for name in sorted(files):
            archive.write(files[name], name)
        entries = archive.infolist()
        if len(entries) > MAX_FILES:
            raise InputError(TOO_MANY)
        _check_sizes(entries, sum(entry.compress_size for entry in entries))


def unpack(backup: Path, scratch: Path) -> dict[str, Path]:
    try:
        with _Archive(backup) as file, zipfile.ZipFile(file) as archive:
            entries = _entries_of(archive)
            size = _check_sizes(entries, backup.stat().st_size)
            if size > shutil.disk_usage(scratch).free:
                raise InputError(f"it unpacks to {size // 2**20 + 1} MiB, and the disk has no room for that")
            paths = [Path(archive.extract(entry, scratch)) for entry in entries]
    except _GARBLED as error:
        raise InputError(f"the backup is damaged ({error})") from error
    return {path.relative_to(scratch).as_posix(): path for path in paths}


def _entries_of(archive: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
    if len(archive.infolist()) > MAX_FILES:
        raise InputError(TOO_MANY)
    # Other methods unpack without a bound on memory.
    if any(it.flag_bits & 1 or it.compress_type not in METHODS for it in archive.infolist()):
        raise InputError("it is encrypted, or packed in an unusual way; use the file as the companion wrote it")
    if MARKER not in archive.namelist() or archive.open(MARKER).read(99) != MARKER_TEXT.encode():
        raise InputError("this is not a backup that this version can read")
    return [entry for entry in archive.infolist() if KEPT.fullmatch(entry.filename)]


def _check_sizes(entries: list[zipfile.ZipInfo], packed_bytes: int) -> int:
    """Give the size that the archive says it unpacks to, which zipfile never exceeds, or refuse it as too large."""
    for entry in entries:
        if is_too_large(entry.filename, entry.file_size):
            raise InputError(f"its {entry.filename} is larger than {MAX_TEXT_BYTES // 2**20} MiB")
    if (size := sum(entry.file_size for entry in entries)) > MAX_BYTES:
        raise InputError(f"it unpacks to more than {MAX_BYTES // 2**30} GiB")
    check_squeeze(size, packed_bytes)
    return size
