"""The SQLite file of games: each with its board, set-up, journal, and the result as it was shown."""

import sqlite3
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from companion.games.core.moves import Move
from companion.games.core.setup import Setup
from companion.games.core.view import Result
from companion.referee.match import Match
from hardware.errors import InputError
from hardware.files import about, check_format, set_aside
from hardware.model.board import Board

FORMAT = 1
SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS boards (key TEXT PRIMARY KEY, board TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS games (
    number INTEGER PRIMARY KEY,  -- the order of play, which no change of the wall clock can disturb
    id TEXT NOT NULL UNIQUE,
    board TEXT NOT NULL REFERENCES boards,
    over INTEGER NOT NULL,
    summary TEXT NOT NULL
);
CREATE TABLE IF NOT EXISTS moves (
    game INTEGER NOT NULL REFERENCES games ON DELETE CASCADE,
    number INTEGER NOT NULL,
    move TEXT NOT NULL,
    PRIMARY KEY (game, number)
) WITHOUT ROWID;
PRAGMA user_version = {FORMAT};
COMMIT;
"""

Source = Literal["sensed", "tapped", "simulated"]


class Summary(Struct, frozen=True):
    id: str
    played_at: str
    source: Source
    setup: Setup
    result: Result


class Record(Struct, frozen=True):
    summary: Summary
    board: Board
    journal: tuple[Move, ...]
    over: bool

    def match(self) -> Match:
        return Match(self.board, self.summary.setup, self.journal)


def records_path(folder: Path, simulated: bool) -> Path:
    return folder / ("simulated.sqlite3" if simulated else "records.sqlite3")


class Store:
    def __init__(self, path: Path | None) -> None:
        """With no path, nothing outlives the program."""
        self.notice: str | None = None
        try:
            self._open(path)
        except sqlite3.OperationalError as error:
            raise InputError(f"{path}: {error}") from error
        except sqlite3.DatabaseError:
            self.db.close()
            kept = set_aside(Path(str(path)), "-wal", "-shm")
            self.notice = f"The records were damaged, so a new file was started. The old one is kept as {kept.name}."
            self._open(path)

    def _open(self, path: Path | None) -> None:
        self.db = sqlite3.connect(path or ":memory:", check_same_thread=False)
        if version := self.db.execute("PRAGMA user_version").fetchone()[0]:
            with about(Path(str(path))):
                check_format({"format": version}, FORMAT)
        self.db.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON;")
        if not version:
            self.db.executescript(SCHEMA)
        self.recent(1)

    def close(self) -> None:
        self.db.close()

    def save(self, record: Record) -> None:
        """Add whatever the file lacks of this game, so that a save after a failed one loses nothing."""
        with self.db:
            (number,) = self.db.execute(
                "INSERT INTO games (id, board, over, summary) VALUES (?, ?, ?, ?) "
                "ON CONFLICT (id) DO UPDATE SET over = excluded.over, summary = excluded.summary RETURNING number",
                (record.summary.id, self._save_board(record.board), record.over, _json(record.summary)),
            ).fetchone()
            (saved,) = self.db.execute(
                "SELECT ifnull(max(number) + 1, 0) FROM moves WHERE game = ?", (number,)
            ).fetchone()
            rows = [(number, index, _json(move)) for index, move in enumerate(record.journal[saved:], start=saved)]
            self.db.executemany("INSERT INTO moves VALUES (?, ?, ?)", rows)

    def recent(self, count: int) -> list[Summary]:
        rows = self.db.execute("SELECT summary FROM games WHERE over ORDER BY number DESC LIMIT ?", (count,))
        return [msgspec.json.decode(summary, type=Summary) for (summary,) in rows]

    def latest(self) -> Record | None:
        row = self.db.execute("SELECT id FROM games ORDER BY number DESC LIMIT 1").fetchone()
        return self.load(row[0]) if row else None

    def load(self, game_id: str) -> Record:
        row = self.db.execute(
            "SELECT number, summary, boards.board, over FROM games JOIN boards ON games.board = key WHERE id = ?",
            (game_id,),
        ).fetchone()
        if row is None:
            raise InputError(f"there is no stored game {game_id!r}")
        number, summary, board, over = row
        moves = self.db.execute("SELECT move FROM moves WHERE game = ? ORDER BY number", (number,))
        journal = tuple(msgspec.json.decode(move, type=Move) for (move,) in moves)
        return Record(
            msgspec.json.decode(summary, type=Summary), msgspec.json.decode(board, type=Board), journal, bool(over)
        )

    def _save_board(self, board: Board) -> str:
        key = board.key
        if not self.db.execute("SELECT 1 FROM boards WHERE key = ?", (key,)).fetchone():
            self.db.execute("INSERT INTO boards VALUES (?, ?)", (key, _json(board)))
        return key


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()
