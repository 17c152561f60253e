"""Keeps an event going. Until there is one, nothing here imports its code or does anything by the clock."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from aiohttp import web

from companion.event import places
from companion.program.running import Companion
from companion.web.phone_tables import PhoneTables
from hardware.base.errors import InputError

if TYPE_CHECKING:
    from companion.event.session import EventSession

ROUNDS_TO_SETTLE, PATIENCE_SECONDS = 3, 1


class EventRunner:
    """Opens the event session when it is needed, and polls it for as long as it has work."""

    def __init__(self, companion: Companion, phones: PhoneTables, folder: Path, tick_now: Callable[[], None]) -> None:
        self._companion, self.phones, self._folder, self._tick_now = companion, phones, folder, tick_now
        self.session: EventSession | None = None
        self._due_ms: float | None = None  # None while there is no work
        self._timer: asyncio.Handle | None = None
        self._polled = False

    async def running(self, app: web.Application) -> AsyncIterator[None]:
        self._companion.before_change.append(self._close_session)
        self._companion.after_change.append(self._take_up)
        self._take_up()
        yield
        self._close_session()
        self.phones.keep_only(())

    def open_session(self) -> "EventSession":
        """The event session. It is opened afresh if a command has changed the membership meanwhile."""
        from companion.event.membership import load_membership
        from companion.event.session import EventSession

        membership, service = load_membership(self._folder), self._companion.service
        if self.session is None or self.session.membership != membership:
            self._close_session()
            self.session = EventSession(
                service.table,
                service.writer,
                service.now_ms,
                self._folder,
                membership,
                phones=self.phones,
            )
            self.session.poll()
        return self.session

    def work(self) -> None:
        """Poll now, and then for as long as there is work."""
        if not self._polled:
            self._polled = True
            self._companion.service.pollers.append(self._poll)
        self._due_ms = self._companion.service.now_ms()
        self._poll()
        if self._timer is None:
            self._timer = asyncio.get_running_loop().call_soon(self._wake)

    def keep_working(self) -> None:
        if self._due_ms is None and self.session and self.session.has_work:
            self.work()

    async def settle(self) -> None:
        """Wait until the host and this computer's tables have heard each other, and what changed is on the disk."""
        session = self.open_session()
        for _ in range(ROUNDS_TO_SETTLE):
            self.work()
            await asyncio.wait(
                map(asyncio.wrap_future, (session.polled, session.store.written)), timeout=PATIENCE_SECONDS
            )

    @asynccontextmanager
    async def paused(self) -> AsyncIterator[None]:
        """Close the session while a player is deleted, so that it starts afresh from records without the name."""
        was_open = self.session is not None
        self._close_session()
        try:
            yield
        finally:
            if was_open:
                self.open_session()
                self.work()

    def finish_late(self, phone: int | None, game_id: str, t_ms: int) -> bool:
        taken = self.session is not None and self.session.station_of(phone).finish_late(game_id, t_ms)
        self.keep_working()
        return taken

    def _take_up(self) -> None:
        """Go on with the event that was under way. If that fails, the table still plays."""
        self._polled = False
        service = self._companion.service
        markers = places.membership_path(self._folder), places.open_marker(self._folder, service.table.simulated)
        try:
            if any(marker.exists() for marker in markers):
                self.open_session()
                self.work()
        except InputError as error:
            service.standing_problems.append(f"The event cannot go on: {error}")
        if self.session is None:
            self.phones.keep_only(())

    def _close_session(self) -> None:
        if self._timer:
            self._timer.cancel()
        if self.session:
            self.session.close()
        self.session = self._timer = self._due_ms = None

    def _poll(self) -> bool:
        now_ms = self._companion.service.now_ms
        if self.session and self._due_ms is not None and now_ms() >= self._due_ms:
            self.phones.keep_only(self.session.phone_stations)
            self.phones.tick()
            self.session.poll()
            self.phones.pump()
            self._due_ms = now_ms() + self.session.due_in_ms() if self.session.has_work else None
        return False

    def _wake(self) -> None:
        """Let the service work at once, since its own ticks are too far apart for a shared start."""
        try:
            self._tick_now()
        finally:
            self._timer = None
            if self._due_ms is not None:
                delay_ms = max(self._due_ms - self._companion.service.now_ms(), 1)
                self._timer = asyncio.get_running_loop().call_later(delay_ms / 1000, self._wake)
