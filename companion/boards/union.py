"""Joins a backup's boards with the saved ones: a union by identity, in which the later change to a board wins."""

from collections.abc import Callable, Collection
from pathlib import Path

from msgspec.structs import replace

from companion.boards.files import BoardFile, Identity, write_board_file
from companion.boards.store import BoardStore, with_name_unlike
from hardware.base.board import BOARD_KINDS, Board
from hardware.base.files import file_errors, load_board, put_in_place


class BoardUnion:
    """One restore's work on the boards. `theirs` are the backup's, unpacked in `scratch`."""

    def __init__(
        self, store: BoardStore, scratch: Path, theirs: Collection[BoardFile], say: Callable[[str], object]
    ) -> None:
        self._store, self._scratch, self._theirs, self._say = store, scratch, theirs, say
        self._folder = store.folder
        self._ours = self._store.files().values()
        self._in_use = {self._store.in_use(kind) for kind in BOARD_KINDS}

    def join(self, own_places: Collection[str]) -> dict[str, str | None]:
        """Give each of the backup's files the file that its board has here, or None if it is deleted.

        A new board keeps its file name if that is free and among `own_places`.
        """
        same = _pairs(self._theirs, self._ours)
        later = {it.file for it in self._theirs if it.file not in same or self._replaces(it, same[it.file])}
        replaced = {ours.file for file, ours in same.items() if file in later}
        listed = [it.board for it in self._ours if not it.deleted and it.file not in replaced]
        places, losers = {}, []
        # Those that can keep their file go first, so that no other is given it.
        for theirs in sorted(self._theirs, key=lambda it: (it.file not in same, (self._folder / it.file).exists())):
            ours = same.get(theirs.file)
            if ours and theirs.file not in later:
                places[theirs.file] = None if ours.deleted else ours.file
                losers.append((theirs, ours))
                continue
            board = theirs.board
            if not theirs.deleted and board.kind == "pajaggle":
                board = with_name_unlike(listed, board) if self._ours else board
                listed.append(board)
            if ours:
                self._keep_version(ours, theirs)
            file = self._update(ours, theirs, board) if ours else self._add(theirs, board, theirs.file in own_places)
            places[theirs.file] = None if theirs.deleted else file
        for theirs, ours in losers:
            if (theirs.board, theirs.deleted) != (ours.board, ours.deleted):
                state = "stays deleted" if ours.deleted else f"stays as it is here, called {ours.board.name}"
                self._say(f"The backup's board {theirs.board.name} {state}.")
            self._keep_version(theirs, ours)
        return places

    def _replaces(self, theirs: BoardFile, ours: BoardFile) -> bool:
        """Whether the backup's version takes the place of ours. No restore deletes a board that is in use."""
        return _is_later(theirs, ours) and not (theirs.deleted and ours.file in self._in_use)

    def _add(self, theirs: BoardFile, board: Board, keep_place: bool) -> str:
        if not theirs.deleted:
            renamed = f" as {board.name}, since another board has its name" if board != theirs.board else ""
            self._say(f"The board {theirs.board.name} is added{renamed}.")
        identity = _with_versions(theirs.identity, board)
        if not keep_place or (path := self._folder / theirs.file).exists():
            return self._store.add(board, identity, theirs.deleted)
        with file_errors(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            if board == theirs.board:
                put_in_place(self._scratch / theirs.file, path)
            else:
                write_board_file(path, board, identity)
        return theirs.file

    def _update(self, ours: BoardFile, theirs: BoardFile, board: Board) -> str:
        if theirs.deleted and not ours.deleted:
            self._say(f"The board {ours.board.name} is deleted, as in the backup. The editor can bring it back.")
        elif not theirs.deleted and (ours.deleted or board != ours.board):
            self._say(f"The board {ours.board.name} now is the backup's later version, called {board.name}.")
        versions = (*ours.identity.versions, *theirs.identity.versions)
        identity = Identity(ours.identity.id, theirs.identity.changed_ms, tuple(dict.fromkeys(versions)), False)
        return self._store.put(ours, board, _with_versions(identity, board), theirs.deleted)

    def _keep_version(self, loser: BoardFile, winner: BoardFile) -> None:
        """Put an edit that the later version does not build on among the deleted boards."""
        board = loser.board
        if board.key in winner.identity.versions or _differ_in_name_at_most(board, winner.board):
            return
        if not any(board.key in it.identity.versions for it in self._store.files().values() if it.file != loser.file):
            self._store.add(board, deleted=True)
            self._say(f"The earlier version of {board.name} is kept among the editor's deleted boards.")


def _pairs(theirs: Collection[BoardFile], ours: Collection[BoardFile]) -> dict[str, BoardFile]:
    """The saved board that each of the backup's files is a version of. The surest signs are tried first."""
    signs: tuple[Callable[[BoardFile, BoardFile], bool], ...] = (
        lambda one, other: one.identity.id == other.identity.id,
        lambda one, other: one.board == other.board,
        lambda one, other: one.deleted == other.deleted and _are_related(one, other),
        _are_related,
    )
    same: dict[str, BoardFile] = {}
    free = {it.file: it for it in ours}
    for sign in signs:
        for one in theirs:
            if one.file not in same and (file := next((file for file, it in free.items() if sign(one, it)), None)):
                same[one.file] = free.pop(file)
    return same


def _are_related(one: BoardFile, other: BoardFile) -> bool:
    """Whether two files are versions of one board. Without an identity, the layouts that they have had tell."""
    first, second = one.identity, other.identity
    if not (first.is_from_content and second.is_from_content) and set(first.versions).isdisjoint(second.versions):
        return False
    shared = _layouts(one.board) & _layouts(other.board)
    built_in = load_board(None, one.board.kind).layout_key  # anybody may have started from that one
    return bool(shared - {built_in}) or _differ_in_name_at_most(one.board, other.board)


def _layouts(board: Board) -> set[str]:
    return {board.layout_key, *dict(board.layouts or ()).values()}


def _differ_in_name_at_most(one: Board, other: Board) -> bool:
    return replace(one, name=other.name) == other


def _is_later(one: BoardFile, other: BoardFile) -> bool:
    """Whether `one` is the later version. One that is as first saved never is, since copying changes a file's date."""
    first = [it for it in (one, other) if it.identity.as_first_saved]
    if one.identity.id == other.identity.id and first and not any(it.deleted for it in first):
        return not one.identity.as_first_saved
    return one.identity.changed_ms > other.identity.changed_ms


def _with_versions(identity: Identity, board: Board) -> Identity:
    """The identity with this board among its versions, so that a number after its name does not count as a change."""
    if identity.versions[-1] == board.key:
        return identity
    return replace(identity, versions=(*identity.versions, board.key))
