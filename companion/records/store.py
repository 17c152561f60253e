"""The SQLite file of games: each with its board, set-up, journal, and the result as it was shown."""

import sqlite3
from datetime import datetime
from itertools import pairwise
from pathlib import Path

import msgspec

from companion.games.core.moves import Move
from companion.records.record import Record, Summary
from companion.records.roster import Roster
from companion.records.runs import Kind
from companion.records.schema import FORMAT, SCHEMA
from hardware.errors import InputError
from hardware.files import about, check_format, set_aside
from hardware.model.board import Board


def records_path(folder: Path, simulated: bool) -> Path:
    return folder / ("simulated.sqlite3" if simulated else "records.sqlite3")


def to_json(value: object) -> str:
    return msgspec.json.encode(value).decode()


class Store:
    def __init__(self, path: Path | None) -> None:
        """With no path, nothing outlives the program."""
        self.path = path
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
        self.roster = Roster(self.db)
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
            self.add(record)

    def add(self, record: Record) -> None:
        """`save`, within the caller's transaction."""
        db, summary = self.db, record.summary
        (number,) = db.execute(
            "INSERT INTO games (id, board, over, summary) VALUES (?, ?, ?, ?) "
            "ON CONFLICT (id) DO UPDATE SET over = excluded.over, summary = excluded.summary RETURNING number",
            (summary.id, self._add_board(record.board), record.over, to_json(summary)),
        ).fetchone()
        (saved,) = db.execute("SELECT ifnull(max(number) + 1, 0) FROM moves WHERE game = ?", (number,)).fetchone()
        rows = [(number, index, to_json(move)) for index, move in enumerate(record.journal[saved:], start=saved)]
        db.executemany("INSERT INTO moves VALUES (?, ?, ?)", rows)
        if not saved:
            people = [(seat, player) for seat, player in enumerate(summary.setup.players) if not player.computer]
            seats = [(number, seat, self.roster.enter(player, number)) for seat, player in people]
            db.executemany("INSERT INTO seats VALUES (?, ?, ?)", seats)
        db.execute("DELETE FROM runs WHERE game = ?", (number,))
        if record.runs:
            self._add_runs(number, record)

    def recent(self, count: int) -> list[Summary]:
        rows = self.db.execute("SELECT number, summary FROM games WHERE over ORDER BY number DESC LIMIT ?", (count,))
        summaries = [(number, msgspec.json.decode(summary, type=Summary)) for number, summary in rows.fetchall()]
        return [summary.renamed(self.roster.names_in(number, summary.setup)) for number, summary in summaries]

    def latest(self) -> Record | None:
        row = self.db.execute("SELECT id FROM games ORDER BY number DESC LIMIT 1").fetchone()
        return self.load(row[0]) if row else None

    def load(self, game_id: str) -> Record:
        """With its players under the names that they have now."""
        row = self.db.execute(
            "SELECT number, summary, boards.board, over FROM games JOIN boards ON games.board = key WHERE id = ?",
            (game_id,),
        ).fetchone()
        if row is None:
            raise InputError(f"there is no stored game {game_id!r}")
        number, summary, board, over = row
        moves = self.db.execute("SELECT move FROM moves WHERE game = ? ORDER BY number", (number,))
        journal = tuple(msgspec.json.decode(move, type=Move) for (move,) in moves)
        record = Record(
            msgspec.json.decode(summary, type=Summary), msgspec.json.decode(board, type=Board), journal, bool(over)
        )
        return record.renamed(self.roster.names_in(number, record.summary.setup))

    def board_with(self, layout: str) -> Board:
        row = self.db.execute("SELECT board FROM boards WHERE layout = ? ORDER BY rowid DESC", (layout,)).fetchone()
        return msgspec.json.decode(row[0], type=Board)

    def kind_id(self, kind: Kind) -> int | None:
        query = "SELECT id FROM kinds WHERE (game, layout, variant, category) = (?, ?, ?, ?)"
        return next((found for (found,) in self.db.execute(query, kind)), None)

    def _add_board(self, board: Board) -> str:
        if not self.db.execute("SELECT 1 FROM boards WHERE key = ?", (board.key,)).fetchone():
            self.db.execute(
                "INSERT INTO boards VALUES (?, ?, ?, ?)", (board.key, board.layout_key, board.name, to_json(board))
            )
        return board.key

    def _add_runs(self, number: int, record: Record) -> None:
        db = self.db
        played_at = int(datetime.fromisoformat(record.summary.played_at).timestamp())
        players = dict(db.execute("SELECT seat, player FROM seats WHERE game = ? AND player IS NOT NULL", (number,)))
        for run in (run for run in record.runs if run.seat in players):
            kind = (
                self.kind_id(run.kind) or db.execute("INSERT INTO kinds VALUES (NULL, ?, ?, ?, ?)", run.kind).lastrowid
            )
            player, details = players[run.seat], (to_json(run.splits), to_json(run.finds))
            row = (number, player, kind, played_at, run.score, run.won, run.pajiggles, *details)
            run_id = db.execute("INSERT INTO runs VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)", row).lastrowid
            segments = [
                (run_id, n, player, kind, end - start) for n, (start, end) in enumerate(pairwise((0, *run.splits)))
            ]
            db.executemany("INSERT INTO segments VALUES (?, ?, ?, ?, ?)", segments)
