"""The date that labels a game. It never times one."""

from collections.abc import Callable
from datetime import datetime, timedelta


class Calendar:
    def __init__(self, now_ms: Callable[[], float], trusted: Callable[[], bool]) -> None:
        """`trusted` says whether this computer's own date can be believed."""
        self._now_ms, self._trusted = now_ms, trusted
        self._told: tuple[datetime, float] | None = None

    def tell(self, date: datetime) -> None:
        """A paired phone's date."""
        self._told = (date, self._now_ms())

    def date(self) -> str:
        date = datetime.now().astimezone()
        if self._told and not self._trusted():
            date = self._told[0] + timedelta(milliseconds=self._now_ms() - self._told[1])
        return date.isoformat(timespec="seconds")
