"""The owner's saved boards."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import count
from pathlib import Path

from msgspec.structs import replace

from companion.base.settings import Settings, load_settings, set_board
from companion.boards.files import DELETED, BoardFile, Identity, read_board_files, write_board_file
from hardware.base.board import BOARD_KINDS, Board, BoardKind
from hardware.base.errors import InputError
from hardware.base.files import file_errors, load_board
from hardware.base.pajaggle.checks import check_board, check_fits_one_pico
from hardware.base.pajaggle.revisions import revised

BOARDS = "boards"
WINDOWS_DEVICES = re.compile(r"con|prn|aux|nul|(com|lpt)\d")


class BoardStore:
    """Saves, deletes and chooses the owner's boards. Each is asked for by its file, as the settings would name it.

    New boards go into `boards/`. Those at the top of the data folder, and the one that the settings name, count too.
    """

    def __init__(self, folder: Path, settings: Settings | None = None) -> None:
        """Open a folder's boards. Given `settings`, it reads the boards that those name, and not the folder's own."""
        self.folder, self._settings = folder, settings

    def files(self) -> dict[str, BoardFile]:
        """The boards of every kind, with the deleted ones."""
        paths = sorted([*self.folder.glob(f"{BOARDS}/*.json"), *self.folder.glob("*.json")])
        named = filter(None, map(self._named_in_settings, BOARD_KINDS))
        files = list(dict.fromkeys([*map(self._file_of, paths), *named]))
        found = read_board_files(self.folder, files)
        originals = [it.board for it in found.values() if it.file != old_copy_of(it.board) and not it.deleted]
        if copies := found.keys() & map(old_copy_of, originals):
            return read_board_files(self.folder, [file for file in files if file not in copies])
        return found

    def saved(self) -> dict[str, Board]:
        return {file: it.board for file, it in self.files().items() if it.board.kind == "pajaggle" and not it.deleted}

    def deleted(self) -> dict[str, Board]:
        return {file: it.board for file, it in self.files().items() if it.board.kind == "pajaggle" and it.deleted}

    def board(self, file: str) -> Board:
        if (board := self.saved().get(file)) is None:
            raise InputError("That board is no longer among the saved ones.")
        return board

    def in_use(self, kind: BoardKind = "pajaggle") -> str | None:
        """The file of the board that the next start plays on; None for the built-in one."""
        if (named := self._named_in_settings(kind)) is None or named in (files := self.files()):
            return named
        return next((file for file, it in files.items() if named == old_copy_of(it.board) and not it.deleted), named)

    def named(self, name: str) -> list[str]:
        return [file for file, board in self.saved().items() if board.name.casefold() == name.casefold()]

    def with_free_name(self, board: Board) -> Board:
        return with_name_unlike(self.saved().values(), board)

    def add(self, board: Board, identity: Identity | None = None, deleted: bool = False) -> str:
        plain = unicodedata.normalize("NFKD", board.name).encode("ascii", "ignore").decode().lower()
        stem = "-".join(re.findall("[a-z0-9]+", plain))[:60] or "board"
        stem = f"my-{stem}" if WINDOWS_DEVICES.fullmatch(stem) else stem
        folder, suffix = self.folder / BOARDS, DELETED if deleted else ".json"
        paths = (folder / (stem + (f"-{number}" if number > 1 else "") + suffix) for number in count(1))
        with file_errors(folder):
            folder.mkdir(exist_ok=True)
            path = next(path for path in paths if not path.exists())
        write_board_file(path, board, identity or Identity.new(board))
        return self._file_of(path)

    def update(self, file: str, board: Board, keep_earlier: bool = False) -> str:
        """Write a new version, and give its file."""
        earlier = self.board(file)
        check_board(board)
        if file == self.in_use():
            self._check_tray(board)
        if keep_earlier:
            self.add(earlier, deleted=True)
        return self._change(file, board)

    def delete(self, file: str) -> None:
        """Delete a board so that it can be brought back. If it was in use, the built-in board takes its place."""
        self._change(file, self.board(file), deleted=True)

    def bring_back(self, file: str) -> Board:
        """Give the board, whose name gets a number if another has taken it meanwhile."""
        if (board := self.deleted().get(file)) is None:
            raise InputError("That board is no longer among the deleted ones.")
        self._change(file, board := self.with_free_name(board))
        return board

    def _change(self, file: str, board: Board, deleted: bool = False) -> str:
        earlier = self.files()[file]
        return self.put(earlier, board, earlier.identity.changed_to(board), deleted)

    def put(self, earlier: BoardFile, board: Board, identity: Identity, deleted: bool) -> str:
        """Store a board in the place of `earlier`, and give its file. A file outside the data folder is left alone."""
        file, in_use = earlier.file, earlier.file == self.in_use(earlier.board.kind)
        if self._is_inside(file) and deleted == earlier.deleted:
            write_board_file(self.folder / file, board, identity)
        else:
            file = self.add(board, identity, deleted)
        if in_use:
            set_board(self.folder, None if deleted else file, board.kind)
        copies = read_board_files(self.folder, [] if earlier.deleted else [old_copy_of(earlier.board)])
        for old in {earlier.file, *(it.file for it in copies.values() if it.board == earlier.board)} - {file}:
            self._remove(old)
        return file

    def use(self, board: Board) -> None:
        """Save a board that comes from elsewhere, and name it in the settings."""
        load_settings(self.folder)  # so that faulty settings are reported before anything is written
        if board == load_board(None, board.kind):
            return set_board(self.folder, None, board.kind)
        self._check_tray(board)
        return set_board(self.folder, self._add_or_update(board), board.kind)

    def _add_or_update(self, board: Board) -> str:
        """Save a board and give its file. One with the name and the pieces of a saved one is its new version."""
        for file, it in self.files().items():
            if it.board == board and not it.deleted and self._is_inside(file):
                return file
        saved = self.saved()
        for file in self.named(board.name):
            if _families(saved[file]) == _families(board):
                return self.update(file, revised(saved[file], board), keep_earlier=True)
        return self.add(board)

    def _check_tray(self, board: Board) -> None:
        if board.kind == "pajaggle" and load_settings(self.folder).tray.kind == "hall":
            check_fits_one_pico(board)

    def _named_in_settings(self, kind: BoardKind) -> str | None:
        path = (self._settings or load_settings(self.folder)).board_path(self.folder, kind)
        return self._file_of(path) if path else None

    def _file_of(self, path: Path) -> str:
        return (path.relative_to(self.folder) if path.is_relative_to(self.folder) else path).as_posix()

    def _is_inside(self, file: str) -> bool:
        return (self.folder / file).resolve().is_relative_to(self.folder.resolve())

    def _remove(self, file: str) -> None:
        if self._is_inside(file):
            with file_errors(path := self.folder / file):
                path.unlink()


def with_name_unlike(others: Iterable[Board], board: Board) -> Board:
    """The board, with a number after its name if one of the others has that name."""
    taken = {other.name.casefold() for other in others}
    names = (board.name if number == 1 else f"{board.name[:75]} {number}" for number in count(1))
    return replace(board, name=next(name for name in names if name.casefold() not in taken))


def old_copy_of(board: Board) -> str:
    """Where version 0.1 copied a board that was put into use. The copy and its original are listed as one board."""
    return f"board-{board.key}.json"


def _families(board: Board) -> set[tuple[str, str, str]]:
    return {(piece.id, piece.role, piece.family) for piece in board.pieces}
