"""The two clocks of a table: the one that times games, and the date that labels them."""

import secrets
from collections.abc import Callable
from datetime import datetime, timedelta
from typing import NamedTuple

SLEEP_MS = 2000  # a table that has not run for this long was asleep, or as good as


class Clocks(NamedTuple):
    """The host's clocks."""

    now_ms: Callable[[], float]  # never set, and goes on during sleep
    knows_the_date: Callable[[], bool]


class Sleep(NamedTuple):
    """A time in which the table heard nothing, on the journal's timeline."""

    from_ms: float
    until_ms: float


class Timeline:
    """Maps the host's clock on to the journal's timestamps, which go on across a restart."""

    def __init__(self, clocks: Clocks) -> None:
        self.host_ms, self._knows_the_date = clocks
        self.epoch = secrets.token_hex(4)  # so that a browser can tell that the service has started again
        self._origin_ms = self.host_ms()
        self._told: tuple[datetime, float] | None = None
        self._awake_ms = self._origin_ms
        self._sleep = Sleep(float("-inf"), float("-inf"))

    @property
    def now_ms(self) -> int:
        return self.journal_ms(self.host_ms())

    def journal_ms(self, host_ms: float) -> int:
        return round(host_ms - self._origin_ms)

    def skip_to(self, t_ms: float) -> None:
        """Move the timeline forward to this moment. An earlier moment is ignored."""
        self._origin_ms -= max(t_ms - self.now_ms, 0)

    def last_sleep(self) -> Sleep:
        """The latest sleep. The table asks at every tick, so a long time between two askings is one."""
        before_ms, self._awake_ms = self._awake_ms, self.host_ms()
        if self._awake_ms - before_ms > SLEEP_MS:
            self._sleep = Sleep(self.journal_ms(before_ms), self.journal_ms(self._awake_ms))
        return self._sleep

    def tell_date(self, date: datetime) -> None:
        """Take the date from a paired phone, for a Pi with no network."""
        self._told = (date, self.host_ms())

    def date(self) -> str:
        date = datetime.now().astimezone()
        if self._told and not self._knows_the_date():
            date = self._told[0] + timedelta(milliseconds=self.host_ms() - self._told[1])
        return date.isoformat(timespec="seconds")
