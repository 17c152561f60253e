"""The host's clock as a table sees it, from pings.

The host read its clock somewhere between a ping's leaving and its answer's return, so each ping bounds the offset from
above and from below. The estimate is the line that keeps furthest from both sets of bounds: only the quickest trips
each way count, and its slope is the drift. No ping can reveal a path that is always slower one way; half of that
difference remains, and `doubt_ms` covers it.
"""

from collections import deque
from typing import NamedTuple

KEPT = 120
FEWEST = 4
MAX_DRIFT = 500e-6
DRIFT_SPAN_MS = 20_000  # over less time, the network's jitter would pass for drift
JUMP_MS = 2.0


class OffsetBounds(NamedTuple):
    """What one ping says about how far the host's clock is ahead."""

    at_ms: float
    low_ms: float
    high_ms: float


class ClockFit(NamedTuple):
    """The host's clock as a line: an offset at one moment, and a drift."""

    at_ms: float
    offset_ms: float
    drift: float
    doubt_ms: float


class HostClock:
    """Converts moments on the host's clock to this table's."""

    def __init__(self) -> None:
        self.epoch: str | None = None
        self._bounds: deque[OffsetBounds] = deque(maxlen=KEPT)
        self._fit: ClockFit | None = None

    def __len__(self) -> int:
        return len(self._bounds)

    def note(self, epoch: str, sent_ms: float, host_ms: float, back_ms: float) -> None:
        if sent_ms > back_ms:
            return
        new = OffsetBounds((sent_ms + back_ms) / 2, host_ms - back_ms, host_ms - sent_ms)
        if epoch != self.epoch or any(_contradict(old, new) for old in self._bounds):  # a laptop slept, say
            self._bounds.clear()
        self.epoch, self._fit = epoch, None
        self._bounds.append(new)

    @property
    def doubt_ms(self) -> float | None:
        """How far the estimate may be off, which is half the quickest round trip. None until there are enough pings."""
        return min(it.high_ms - it.low_ms for it in self._bounds) / 2 if len(self) >= FEWEST else None

    def own_ms(self, host_ms: float, epoch: str | None) -> float | None:
        """What this table's clock reads at that moment of the host's."""
        if epoch != self.epoch or len(self) < FEWEST:
            return None
        self._fit = fit = self._fit or self._best_fit()
        return fit.at_ms + (host_ms - fit.offset_ms - fit.at_ms) / (1 + fit.drift)

    def _best_fit(self) -> ClockFit:
        if self._bounds[-1].at_ms - self._bounds[0].at_ms < DRIFT_SPAN_MS:
            return self._fit_with(0.0)
        low, high = -MAX_DRIFT, MAX_DRIFT
        while high - low > 1e-6:  # the room between the bounds is concave in the drift
            middle = (low + high) / 2
            if self._fit_with(middle).doubt_ms < self._fit_with(middle + 1e-7).doubt_ms:
                low = middle
            else:
                high = middle
        return self._fit_with(low)

    def _fit_with(self, drift: float) -> ClockFit:
        at_ms = self._bounds[-1].at_ms
        low = max(it.low_ms + drift * (at_ms - it.at_ms) for it in self._bounds)
        high = min(it.high_ms + drift * (at_ms - it.at_ms) for it in self._bounds)
        return ClockFit(at_ms, (low + high) / 2, drift, (high - low) / 2)


def _contradict(old: OffsetBounds, new: OffsetBounds) -> bool:
    slack_ms = JUMP_MS + MAX_DRIFT * abs(new.at_ms - old.at_ms)
    return new.low_ms > old.high_ms + slack_ms or new.high_ms < old.low_ms - slack_ms
