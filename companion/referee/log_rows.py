"""The rows of a game log, as spreadsheets and people save them."""

import re
import unicodedata
from typing import Literal, NamedTuple, get_args

from companion.referee.sheets import TimeColumn, column_meant, in_row, read_sheet, without_dittos
from companion.referee.spellings import Spellings
from hardware.base.board import Board
from hardware.base.errors import InputError
from hardware.base.events import FAMILY_KEY, Face, Pose

MAX_ROWS = 50_000
REQUIRED = ("time", "player", "piece", "socket")
COLUMNS = (*REQUIRED, "action", "board", "face", "owner", "value", FAMILY_KEY)
FORMULA_STARTS = ("=", "+", "-", "@", "'")

SetupAction = Literal["format", "join", "rule", "retire", "deal", "handicap", "side", "bag", "memory", "stopwatch"]
PlayAction = Literal[
    "place", "remove", "pass", "call", "agree", "draw", "start", "pause", "resume", "hint", "gap", "tick", "stop",
    "seat", "pajiggle", "miss", "uncounted", "uncounted-pajiggle", "suggest", "suggest-pass", "rim", "move",
    "finish", "count", "deny", "demo",
    "give-up", "last-pass", "restart", "extend",
]  # fmt: skip
ACTIONS = (*get_args(PlayAction), *get_args(SetupAction))


def as_text(cell: str) -> str:
    """Keep a spreadsheet from running a name as a formula."""
    return "'" + cell if cell.startswith(FORMULA_STARTS) else cell


def from_text(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and cell[1:].startswith(FORMULA_STARTS) else cell


class Row(NamedTuple):
    """One row of a log, with its names and ids checked against the board."""

    number: int
    action: str
    t_ms: float | None
    player: str | None
    piece: str | None
    socket: str | None
    slot: str | None  # where the socket column names one part of a doubler
    board: int | None
    face: Face | None
    owner: str | None
    value: str
    pose: Pose | None
    time: str  # as it was written


def read_rows(text: str, board: Board) -> list[Row]:
    sheet = read_sheet(text, set(REQUIRED), COLUMNS, MAX_ROWS, column_meant)
    if not any(_keyword(cells.get("action", "")) == "format" for _, cells in sheet.rows):
        sheet = without_dittos(sheet, COLUMNS)
    joined = (cells.get("player", "") for _, cells in sheet.rows if _keyword(cells.get("action", "")) == "join")
    times = TimeColumn([cells.get("time", "") for _, cells in sheet.rows], sheet.delimiter, sheet.titles["time"])
    parser = _RowParser(board, times, Spellings(map(from_text, joined)))
    rows = []
    for number, cells in sheet.rows:
        with in_row(number):
            rows.append(parser.parse(number, {column: cells.get(column, "") for column in COLUMNS}))
    return rows


def _keyword(cell: str) -> str:
    return unicodedata.normalize("NFKC", cell).casefold().removesuffix(".")


class _RowParser:
    """Turns the cells of one log's rows into pieces, sockets, players and times."""

    def __init__(self, board: Board, times: TimeColumn, names: Spellings) -> None:
        self._board, self._times, self._names = board, times, names
        self._pieces = {piece.casefold(): piece for piece in board.piece}
        self._sockets = {socket.casefold(): socket for socket in board.socket}

    def parse(self, number: int, cells: dict[str, str]) -> Row:
        # A program that saves a column with gaps may write its whole numbers as 1.0.
        cells |= {column: re.sub(r"^(\d+)[.,]0+$", r"\1", cells[column]) for column in ("board", "value")}
        action = _keyword(cells["action"]) or "place"
        if action not in ACTIONS:
            raise InputError(f"unknown action {cells['action']!r}; the actions are {', '.join(ACTIONS)}")
        piece, socket = cells["piece"].casefold(), cells["socket"].casefold()
        if piece and piece not in self._pieces:
            parts = [part.id for part in self._board.pieces_in.get(self._sockets.get(piece, ""), ())]
            raise InputError(
                f"unknown piece {cells['piece']!r}" + (f"; did you mean {' or '.join(parts)}?" if parts else "")
            )
        slot = self._pieces.get(socket) if socket not in self._sockets else None
        if socket and socket not in self._sockets and not slot:
            raise InputError(f"unknown socket {cells['socket']!r}")
        if cells["board"] not in ("", *"12345678"):
            raise InputError(f"the board must be a number from 1 to 8, not {cells['board']!r}")
        faces: dict[str, Face | None] = {"": None, "up": "up", "down": "down"}
        if _keyword(cells["face"]) not in faces:
            raise InputError(f"the face must be up or down, not {cells['face']!r}")
        return Row(
            number,
            action,
            self._times.milliseconds(cells["time"]) if cells["time"] else None,
            self._name(cells["player"]),
            self._pieces.get(piece),
            self._board.piece[slot].socket if slot else self._sockets.get(socket),
            slot,
            int(cells["board"]) - 1 if cells["board"] else None,
            faces[_keyword(cells["face"])],
            self._name(cells["owner"]),
            cells["value"],
            self._board.parse_pose(cells[FAMILY_KEY]) if cells[FAMILY_KEY] else None,
            cells["time"],
        )

    def _name(self, cell: str) -> str | None:
        return self._names.usual(from_text(cell)) if cell else None
