"""A table's conversation with the host: pings, its status and its results go up; orders come down."""

import secrets
import zlib
from collections import deque
from collections.abc import Callable, Iterator
from itertools import islice

import msgspec
from msgspec.structs import replace

from companion.event.attempt import Attempt
from companion.event.clock import HostClock
from companion.event.memory import TableMemory, table_section
from companion.event.messages import (
    SILENCE_MS,
    UP,
    Message,
    Orders,
    Ping,
    Pong,
    Reader,
    RunReceipt,
    Send,
    Status,
    account,
)
from companion.records.reports import RunReport

PING_MS, QUICK_PING_MS, QUICK_PINGS = 2000, 200, 20
STATUS_MS, QUICK_STATUS_MS = 2000, 200
INBOX = 200
RESEND_MS, SENT_AT_ONCE = 2000, 10
DECODER: msgspec.json.Decoder[Pong | Orders | RunReceipt] = msgspec.json.Decoder(Pong | Orders | RunReceipt)


def checksum(orders: Orders) -> int:
    return zlib.crc32(msgspec.json.encode(orders)) % 10**9


class Uplink:
    """One table's end of the conversation."""

    def __init__(self, number: int, store: TableMemory, now_ms: Callable[[], float], send: Send) -> None:
        self.number, self._now_ms, self._send = number, now_ms, send
        self.device = secrets.token_hex(6)
        self.clock, self.outbox = HostClock(), Outbox(store, number)
        self._reader = Reader(DECODER)
        self._inbox: deque[tuple[float, bytes]] = deque(maxlen=INBOX)
        self._status: Status | None = None
        self._heard_ms = now_ms()  # the host has the benefit of the doubt at first
        self._pinged_ms = self._reported_ms = float("-inf")

    @property
    def in_touch(self) -> bool:
        return self._now_ms() - self._heard_ms < SILENCE_MS

    def receive(self, topic: str, payload: bytes) -> None:
        """Take a message and note its time, on the network's thread."""
        self._inbox.append((self._now_ms(), payload))

    def listen(self) -> Orders | None:
        """Take in what came, and give the latest orders among it."""
        orders = None
        for _ in range(len(self._inbox)):
            at_ms, payload = self._inbox.popleft()
            match self._reader.read(payload):
                case Pong() as pong if pong.device == self.device:
                    self.clock.note(pong.epoch, pong.sent_ms, pong.host_ms, at_ms)
                    self._heard_ms = at_ms
                case RunReceipt() as receipt:
                    self.outbox.settle(receipt)
                case Orders() as new:
                    orders = new
        return orders

    def hurry(self) -> None:
        """Have the next `talk` send the status, however soon after the last."""
        self._reported_ms = float("-inf")

    def talk(self, status: Status | None, start_is_near: bool) -> None:
        """Send what is due. With no status, the host soon takes the table to be out of touch."""
        now = self._now_ms()
        quick = self.in_touch and (start_is_near or len(self.clock) < QUICK_PINGS)
        if now - self._pinged_ms >= (QUICK_PING_MS if quick else PING_MS):
            self._pinged_ms = now
            self._say(Ping(self.device, self._now_ms()))
        if status and now - self._reported_ms >= (STATUS_MS if status == self._status else QUICK_STATUS_MS):
            self._status, self._reported_ms = status, now
            self._say(status)
        for result in self.outbox.due(now):
            self._say(result)

    def _say(self, message: Message | RunReport) -> None:
        self._send(UP + account(self.number), msgspec.json.encode(message))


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
        """The results to send now. One must be on the disk first, so that a restart cannot use its revision again."""
        for result in islice(self._waiting.values(), SENT_AT_ONCE):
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
