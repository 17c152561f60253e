"""The last second or two of scans, and what they say about when a piece arrived."""

from collections import deque
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hardware.model.magnets import Floats

Channels = NDArray[np.intp]

KEPT_SCANS = 256
RIM_SHARE = 0.75  # a piece on the rim gives about half of its seated signal
DROP_MS = 35  # from the rim's level to the floor's, for a piece that falls or is pressed in


class Arrival(NamedTuple):
    t_ms: float
    dropped: bool


class History:
    def __init__(self) -> None:
        self._times: deque[float] = deque(maxlen=KEPT_SCANS)
        self._raw: deque[Floats] = deque(maxlen=KEPT_SCANS)
        self._smooth: deque[Floats] = deque(maxlen=KEPT_SCANS)

    def __len__(self) -> int:
        return len(self._times)

    def add(self, t_ms: float, codes: Floats) -> Floats:
        """Keep a scan, and give the median of the last three, which no single spike can move."""
        raw = self._raw
        raw.append(codes)
        if len(raw) >= 3:
            first, second = raw[-3], raw[-2]
            codes = np.maximum(np.minimum(first, second), np.minimum(np.maximum(first, second), codes))
        self._times.append(t_ms)
        self._smooth.append(codes)
        return codes

    def mean(self, scans: int, channels: Channels | slice) -> Floats:
        scans = min(scans, len(self._smooth), 16)
        total = self._smooth[-1][channels].copy()
        for back in range(2, scans + 1):
            total += self._smooth[-back][channels]
        return total / scans

    def swing(self, channels: Channels) -> Floats:
        """The range of the last three raw scans. A median stands still for a moment at every turning point."""
        first, second, third = (self._raw[-back][channels] for back in (1, 2, 3))
        swing: Floats = np.maximum(np.maximum(first, second), third) - np.minimum(np.minimum(first, second), third)
        return swing

    def arrival(
        self, channels: Channels, level: Floats, signal: Floats, noise: float, since_ms: float
    ) -> Arrival | None:
        """When the channels reached `level`, having risen by `signal`; None if they did not rise after `since_ms`."""
        size = float(signal @ signal)
        terms = list(zip(channels.tolist(), level.tolist(), (signal / size).tolist(), strict=True))
        arrived = 1 - max(0.03, 2.5 * noise / size**0.5)
        times: list[float] = []
        shares: list[float] = []
        for t_ms, codes in zip(reversed(self._times), reversed(self._raw), strict=True):
            if t_ms < since_ms:
                break
            times.append(t_ms)
            shares.append(1 + sum([(codes.item(channel) - final) * weight for channel, final, weight in terms]))
            if len(shares) > 2 and max(shares[-2:]) < RIM_SHARE:  # two in a row, so not a spike
                return _follow_rise(times[::-1], shares[::-1], arrived)
        return None


def _follow_rise(times: list[float], shares: list[float], arrived: float) -> Arrival:
    """From two scans at the rim's level, find where the rise meets the final level."""
    top = next((scan for scan in range(2, len(shares)) if shares[scan] >= arrived), len(shares) - 1)
    scan_ms = times[top] - times[top - 1]
    rise = shares[top - 1] - shares[top - 2]
    steps = (1 - shares[top - 1]) / rise if rise > 0.02 else 1.0
    t_ms = times[top - 1] + min(steps, 1.0) * min(scan_ms, times[top - 1] - times[top - 2])
    return Arrival(t_ms, times[top - 1] - times[1] <= DROP_MS)
