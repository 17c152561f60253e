"""Disks that lag, fill up or lose their power."""

import resource
import sqlite3
import sys
from collections import deque
from concurrent.futures import Executor, Future
from contextlib import contextmanager

from companion.base.workers import InlineWorker
from companion.service.commands import Tap


class LaggingDisk(Executor):
    """A keeper's worker that does nothing until it is told to catch up."""

    def __init__(self, writer):
        self.jobs, self._writer = deque(), writer
        writer._worker = self

    def submit(self, work, /, *arguments):
        self.jobs.append((future := Future(), work, arguments))
        return future

    def catch_up(self):
        while self.jobs:
            future, work, arguments = self.jobs.popleft()
            future.set_result(work(*arguments))

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.catch_up()
        self._writer._worker = InlineWorker()


@contextmanager
def full_disk(room=0):
    """No file of this process can grow beyond `room` bytes."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def contents(folder):
    files = (path for path in sorted(folder.rglob("*")) if path.is_file() and not path.name.endswith("-shm"))
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def lay_out(files, folder):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    folder.mkdir(exist_ok=True)
    return folder


@contextmanager
def kill_points(folder, note=lambda: None):
    """Gives what a kill would leave after each call into the system or SQLite, with the last `note` while it held."""
    states = [[contents(folder), note()]]

    def look(frame, event, function):
        if event == "c_call" or event == "c_return":
            owner = getattr(function, "__self__", None)
            writes = isinstance(owner, sqlite3.Connection) or function.__name__ in WRITING_CALLS
            if writes and event == "c_call":
                states[-1][1] = note()
            elif writes and (files := contents(folder)) != states[-1][0]:
                states.append([files, note()])

    sys.setprofile(look)
    try:
        yield states
    finally:
        sys.setprofile(None)
    states[-1][1] = note()
    states.append([contents(folder), note()])


WRITING_CALLS = {"open", "write", "sendfile", "close", "__exit__", "fsync", "rename", "replace", "unlink", "connect"}


def tap_all(rig, but=0):
    """The centerpiece goes in last."""
    slots = sorted(rig.service.table.game.slots, key=lambda slot: slot == rig.board.centerpiece)
    for slot in slots[: len(slots) - but]:
        rig.run_for(100)
        Tap(slot).run(rig.service)
