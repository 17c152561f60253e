"""What this computer's tables must still know after a restart. It is kept in the records, off the referee's thread."""

from collections import deque
from typing import TypeVar

from companion.records.database import Unusable
from companion.records.reports import is_phone
from companion.records.store import Store
from companion.records.writer import RecordWriter

RETRY_MS = 3000
Document = TypeVar("Document")
Change = tuple[str, object, object | None]


class TableMemory:
    """Documents by section and key. A change is held in memory until it is on the disk."""

    def __init__(self, writer: RecordWriter) -> None:
        self._writer = writer
        self._changes: list[Change] = []
        self._batches: deque[list[Change]] = deque()
        self._tried_ms = 0.0
        self.written = writer.ask(self._write)
        self.changed = self.saved = 0  # how many changes were made, and how many of them are on the disk

    @property
    def is_failing(self) -> bool:
        return self.written.done() and self.written.exception() is not None

    def read(self, section: str, kind: type[Document]) -> list[Document]:
        """What is on the disk, in the order in which it was first put there. It waits for the answer."""
        return list(self._writer.ask(lambda store: store.documents.read(section, kind)).result().values())

    def put(self, section: str, key: object, document: object | None) -> None:
        """Store a document, or delete it if it is None."""
        self._changes.append((section, key, document))
        self.changed += 1

    def commit(self, now_ms: float) -> None:
        """Write the changes since the last commit, together or not at all."""
        if self._changes or (self.is_failing and now_ms - self._tried_ms > RETRY_MS):
            self._batches.append(self._changes)
            self._changes, self._tried_ms = [], now_ms
            self.written = self._writer.ask(self._write)

    def _write(self, store: Store) -> None:
        while self._batches:
            if store.trouble:
                raise Unusable(store.trouble)
            with store.db:
                for change in self._batches[0]:
                    store.documents.put(*change, travels=False)
            self.saved += len(self._batches.popleft())


def table_section(section: str, table: int) -> str:
    """Where a table keeps its documents. Only a phone's has its number, since a computer's own may change."""
    return f"{section}-{table}" if is_phone(table) else section
