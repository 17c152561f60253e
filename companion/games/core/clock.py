"""Playing time."""

from typing import Literal

from companion.games.core.view import Clock


class RoundClock:
    """The time of one round, from the journal's timestamps. Every `_ms` but `played_ms` is a moment in the journal."""

    def __init__(self) -> None:
        self.now_ms = self.go_ms = 0.0
        self.ended_ms: float | None = None
        self.paused_at_ms: float | None = None
        self._paused_ms = 0.0

    @property
    def paused(self) -> bool:
        return self.paused_at_ms is not None

    @property
    def played_ms(self) -> float:
        """The playing time so far. It is negative during 3-2-1."""
        stopped_ms = self.ended_ms if self.paused_at_ms is None else self.paused_at_ms
        return (self.now_ms if stopped_ms is None else stopped_ms) - self.go_ms - self._paused_ms

    def moment_of(self, played_ms: float) -> float:
        return self.go_ms + self._paused_ms + played_ms

    def advance(self, t_ms: float) -> None:
        self.now_ms = t_ms

    def start(self, lead_in_ms: float) -> None:
        self.go_ms, self.ended_ms, self._paused_ms = self.now_ms + lead_in_ms, None, 0.0

    def end(self) -> None:
        self.resume()
        self.ended_ms = self.now_ms if self.ended_ms is None else self.ended_ms

    def pause(self) -> bool:
        """Pause the clock, and say whether it was running."""
        if running := not self.paused and self.ended_ms is None and self.played_ms >= 0:
            self.paused_at_ms = self.now_ms
        return running

    def resume(self) -> None:
        if self.paused_at_ms is not None:
            self._paused_ms += self.now_ms - self.paused_at_ms
            self.paused_at_ms = None

    def showing(self, value_ms: float, rate: Literal[-1, 1]) -> Clock:
        """A display that shows `value_ms` now, and runs whenever play does."""
        if self.paused or self.ended_ms is not None:
            return Clock(round(value_ms))  # as a result is stored
        return Clock(value_ms - rate * min(self.played_ms, 0), max(self.now_ms, self.go_ms), rate)
