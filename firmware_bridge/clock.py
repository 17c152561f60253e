"""Maps a Pico's wrapping microsecond ticks to the host's milliseconds."""

from firmware_bridge.pico.wire import TICKS_PERIOD

MAX_DRIFT = 200e-6  # two crystals never disagree by more
LEAP_MS = 500.0
LATE_MS, LATE_FOR_MS = 100.0, 2000.0
PERIOD_MS = TICKS_PERIOD / 1000


class ClockMap:
    """A Pico's clock as the host sees it, fitted to the frames that arrived quickest.

    A frame can arrive late but never early, so the least of (arrival - ticks) is the truest offset. The offset may
    creep up only as fast as a crystal drifts, so no run of slow frames can bend the rate. It comes down only as far as
    two frames in a row agree, or by a millisecond, so no single absurd frame can shift the times after it.
    """

    def __init__(self) -> None:
        self.jumps = 0
        self._offset_ms: float | None = None
        self._arrival_ms = self._early_ms = 0.0
        self._late_since_ms: float | None = None
        self._latest_ms = float("-inf")

    def host_ms(self, ticks: int, age_us: int, arrival_ms: float) -> float:
        """When `ticks` was, given that its frame left the Pico `age_us` later and came in at `arrival_ms`."""
        sent_ms = (ticks + age_us) / 1000
        if self._offset_ms is None:
            self._offset_ms = arrival_ms - sent_ms
        delay_ms = (arrival_ms - sent_ms - self._offset_ms + PERIOD_MS / 2) % PERIOD_MS - PERIOD_MS / 2
        correction_ms = min(max(delay_ms, min(-self._early_ms, -1.0)), MAX_DRIFT * (arrival_ms - self._arrival_ms))
        self.jumps += delay_ms < -LEAP_MS <= -self._early_ms
        if delay_ms < LATE_MS:
            self._late_since_ms = None
        elif self._late_since_ms is None:
            self._late_since_ms = arrival_ms
        elif arrival_ms - self._late_since_ms > LATE_FOR_MS:
            correction_ms = delay_ms  # a backlog would have cleared by now: the ticks stepped back
            self.jumps += 1
        self._offset_ms += correction_ms
        delay_ms -= correction_ms
        self._arrival_ms, self._early_ms = arrival_ms, -delay_ms
        self._latest_ms = max(self._latest_ms, arrival_ms - max(delay_ms, 0) - age_us / 1000)
        return self._latest_ms
