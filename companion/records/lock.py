"""Keeps a second companion away from the same records."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from companion.records.database import is_read_only
from hardware.base.errors import InputError


@contextmanager
def sole_instance(folder: Path, simulated: bool) -> Iterator[None]:
    """Two services on one folder would both carry on the same unfinished game."""
    path = folder / ("simulated.lock" if simulated else "records.lock")
    if is_read_only(path):  # neither could save anything
        yield
        return
    try:
        lock = sqlite3.connect(path, timeout=0)  # a portable file lock that dies with its process
        lock.execute("PRAGMA journal_mode = OFF")
        lock.execute("BEGIN EXCLUSIVE")
    except sqlite3.Error as error:
        busy = error.sqlite_errorcode == sqlite3.SQLITE_BUSY
        raise InputError(
            f"the companion is already running on {folder}; stop it first" if busy else f"{path}: {error}"
        ) from error
    with closing(lock):
        yield
