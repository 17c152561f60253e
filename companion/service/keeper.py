"""Writes games to the store as they happen, without ever making the referee wait for the disk."""

import sqlite3
from collections.abc import Callable
from concurrent.futures import Executor, Future
from typing import TypeVar

from companion.records.record import Record
from companion.records.roster import Roster
from companion.records.store import Store

Answer = TypeVar("Answer")
RECENT, KNOWN_PLAYERS = 8, 40
RETRY_MS = 3000


class Keeper:
    def __init__(self, store: Store, worker: Executor) -> None:
        self._store, self._worker = store, worker
        self._unsaved: dict[str, Record] = {}
        self._tried_ms = 0.0
        self.problem: str | None = None
        self.notice = store.notice
        self.latest = store.latest()
        self.roster_changes = 0
        self._read_lists()

    def save(self, record: Record) -> None:
        self._unsaved[record.summary.id] = record
        self._worker.submit(self._flush)

    def ask(self, question: Callable[[Store], Answer]) -> Future[Answer]:
        return self._worker.submit(question, self._store)

    def change_roster(self, change: Callable[[Roster], None]) -> Future[None]:
        def work(store: Store) -> None:
            change(store.roster)
            self._read_lists()
            self.roster_changes += 1

        return self.ask(work)

    def tick(self, now_ms: float) -> None:
        if self.problem and now_ms - self._tried_ms > RETRY_MS:
            self._tried_ms = now_ms
            self._worker.submit(self._flush)

    def close(self) -> None:
        self._worker.submit(self._flush)
        self._worker.shutdown()
        self._store.close()

    def _read_lists(self) -> None:
        self.recent, self.players = self._store.recent(RECENT), self._store.roster.players(KNOWN_PLAYERS)

    def _flush(self) -> None:
        for game_id in list(self._unsaved):
            record = self._unsaved.pop(game_id)
            try:
                self._store.save(record)
                if record.over or (self.recent and self.recent[0].id == game_id):
                    self._read_lists()
            except sqlite3.Error as error:
                self._unsaved.setdefault(game_id, record)
                self.problem = f"Games cannot be saved ({error}). They are held in memory: free some disk space."
                return
        self.problem = None
