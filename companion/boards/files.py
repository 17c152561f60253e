"""A saved board's file, with the identity by which a restore knows the board again.

The identity is one more key of the file, and no part of the `Board`, so `key` and `layout_key` do not depend on it.
"""

import time
from contextlib import suppress
from pathlib import Path
from typing import Annotated
from uuid import uuid4

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from hardware.base.board import FORMAT, Board, Digest
from hardware.base.errors import InputError
from hardware.base.files import file_errors, load_board, parse_json, read_text, write_json

DELETED = ".deleted.json"


class Identity(Struct, frozen=True):
    """Which board this is, when it last changed, and the `key` of each of its versions, oldest first."""

    id: str
    changed_ms: Annotated[int, Meta(ge=0, lt=2**53)]
    versions: Annotated[tuple[Digest, ...], Meta(min_length=1)]
    as_first_saved: bool = True

    @classmethod
    def new(cls, board: Board) -> "Identity":
        return cls(uuid4().hex, _now_ms(), (board.key,))

    def changed_to(self, board: Board, at_ms: int | None = None) -> "Identity":
        """The identity after a change, which counts as later than the last one even if the clock has gone back."""
        return Identity(self.id, max(at_ms or _now_ms(), self.changed_ms + 1), (*self.versions, board.key), False)

    @property
    def is_from_content(self) -> bool:
        """Whether the board began as a file without an identity, whose content then stood in for one."""
        return self.id == self.versions[0]


class BoardFile(Struct, frozen=True):
    """A board, its identity, and its file as the settings would name it."""

    file: str
    board: Board
    identity: Identity

    @property
    def deleted(self) -> bool:
        return self.file.endswith(DELETED)


class _Identified(Struct):
    identity: Identity | None = None


def write_board_file(path: Path, board: Board, identity: Identity) -> None:
    write_json(path, msgspec.to_builtins(board.design or board) | {"identity": identity})


def read_board_files(folder: Path, files: list[str]) -> dict[str, BoardFile]:
    """Read the files that hold a board. A copy that was made by hand counts as a board of its own."""
    found, edited = {}, set()
    for file in dict.fromkeys(files):
        with suppress(InputError), file_errors(path := folder / file):
            board, written_ms = load_board(path), max(0, path.stat().st_mtime_ns // 10**6)
            identity = _stored_identity(path) or Identity(board.key, written_ms, (board.key,))
            if identity.versions[-1] != board.key:
                identity = identity.changed_to(board, written_ms)
                edited.add(file)
            found[file] = BoardFile(file, board, identity)
    taken = set()
    for it in sorted(found.values(), key=lambda it: (it.file in edited, it.deleted, -it.identity.changed_ms)):
        if it.identity.id in taken:
            copy = Identity(f"{it.board.key} {it.file}", it.identity.changed_ms, (it.board.key,))
            found[it.file] = replace(it, identity=copy)
        taken.add(it.identity.id)
    return found


def _stored_identity(path: Path) -> Identity | None:
    try:
        return parse_json(read_text(path), _Identified, FORMAT).identity
    except msgspec.ValidationError:
        return None


def _now_ms() -> int:
    return time.time_ns() // 10**6
