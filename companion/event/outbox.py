"""A table's results, kept on its disk and sent again until the host says that they are on its own."""

from collections.abc import Iterator
from itertools import islice

from msgspec.structs import replace

from companion.event.attempt import Attempt
from companion.event.memory import TableMemory, table_section
from companion.event.messages import RunReceipt
from companion.records.reports import RunReport

RESEND_MS = 2000
AT_ONCE = 10


class Outbox:
    """The results that the host has yet to acknowledge."""

    def __init__(self, store: TableMemory, table: int) -> None:
        self._store, self._section = store, table_section("outbox", table)
        self._waiting = {result.id: result for result in store.read(self._section, RunReport)}
        self._change: dict[str, int] = {}  # the store's change that holds each result
        self._sent_ms: dict[str, float] = {}
        self.refused: dict[str, str] = {}  # these stay on the disk, and are offered again after a restart

    def __len__(self) -> int:
        return len(self._waiting)

    def report(self, attempt: Attempt, result: RunReport) -> Attempt:
        """Send a new revision if the result has changed, and give the attempt as it then stands."""
        if result == attempt.reported:
            return attempt
        result = replace(result, revision=result.revision + 1)
        self._store.put(self._section, result.id, result)
        self._waiting[result.id], self._change[result.id] = result, self._store.changed
        self._sent_ms.pop(result.id, None)
        return replace(attempt, reported=result)

    def hand_over(self) -> list[RunReport]:
        """Empty it, for a host that shares its store."""
        results = list(self._waiting.values())
        for result in results:
            self.settle(RunReceipt(result.id, result.revision))
        return results

    def due(self, now_ms: float) -> Iterator[RunReport]:
        """A revision goes out once it is on the disk, so that a restart cannot use its number for another."""
        for result in islice(self._waiting.values(), AT_ONCE):
            saved = self._change.get(result.id, 0) <= self._store.saved or self._store.is_failing
            if saved and now_ms - self._sent_ms.get(result.id, float("-inf")) >= RESEND_MS:
                self._sent_ms[result.id] = now_ms
                yield result

    def settle(self, receipt: RunReceipt) -> None:
        if (result := self._waiting.get(receipt.id)) and receipt.revision >= result.revision:
            for by_id in (self._waiting, self._change, self._sent_ms):
                by_id.pop(receipt.id, None)
            if receipt.refusal:
                self.refused[receipt.id] = receipt.refusal
            else:
                self._store.put(self._section, receipt.id, None)
