"""The last second or more of scans, and what they say about when a piece arrived.

One socket's few channels are handled as plain floats, which takes a fraction of the time that arrays would.
"""

from collections import deque
from collections.abc import Iterator
from math import hypot
from statistics import median
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hardware.base.magnets import Floats

KEPT_SCANS, AVERAGED_SCANS = 1200, 16
EVEN_WEIGHTS = [np.full(count, 1 / count) for count in range(1, AVERAGED_SCANS + 1)]
LOW_SHARE = 0.85  # of its seated signal, a piece gives this about half a millimetre up
DROP_MS = 18  # from there to the floor, for a piece that falls or is pressed in at once
DROP_PACE = 0.005  # or this share of the signal each millisecond, for one that was nearly home
KNEE_MS = 50

# A signal on some channels: each channel, its level without the signal, and its weight.
Terms = list[tuple[int, float, float]]


class Arrival(NamedTuple):
    """When a piece came to rest, and whether it dropped into place."""

    t_ms: float
    dropped: bool


class History:
    """The last second or more of scans."""

    def __init__(self) -> None:
        self._times: deque[float] = deque(maxlen=KEPT_SCANS)
        self._raw: deque[Floats] = deque(maxlen=KEPT_SCANS)
        self._smooth, self._rows = np.empty((0, 0)), 0  # the latest rows lie together, so one product averages them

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
        if self._rows == len(self._smooth):
            kept = self._smooth[-AVERAGED_SCANS:].reshape(-1, len(codes))
            self._smooth, self._rows = np.vstack([kept, np.empty((7 * AVERAGED_SCANS, len(codes)))]), len(kept)
        self._smooth[self._rows] = codes
        self._rows += 1
        return codes

    def mean(self, scans: int, channels: slice | NDArray[np.intp]) -> Floats:
        count = min(scans, AVERAGED_SCANS, self._rows)
        mean: Floats = EVEN_WEIGHTS[count - 1].dot(self._smooth[self._rows - count : self._rows])[channels]
        return mean

    def swing(self, channel: int) -> float:
        """The range of the last three raw scans. A median stands still for a moment at every turning point."""
        raw = self._raw
        codes = raw[-1].item(channel), raw[-2].item(channel), raw[-3].item(channel)
        return max(codes) - min(codes)

    def shares(self, terms: Terms, since_ms: float) -> Iterator[tuple[float, float]]:
        """Back from now to `since_ms`: each scan's time, and how much of a signal it shows."""
        for t_ms, codes in zip(reversed(self._times), reversed(self._raw), strict=True):
            if t_ms < since_ms:
                return
            share = 0.0
            for channel, base, weight in terms:
                share += (codes.item(channel) - base) * weight
            yield t_ms, share

    def rise(self, terms: Terms, since_ms: float) -> float:
        """By what share of the signal the later half of the scans since then exceeds the earlier half."""
        shares = [share for _, share in self.shares(terms, since_ms)]
        half = len(shares) // 2
        return median(shares[:half]) - median(shares[half:]) if half else 0.0

    def arrival(self, terms: Terms, noise: float, since_ms: float) -> Arrival | None:
        """When the signal had come; None if it did not come after `since_ms`."""
        margin = max(0.025, 2.5 * noise * hypot(*(weight for _, _, weight in terms)))
        times: list[float] = []
        shares: list[float] = []
        for t_ms, share in self.shares(terms, since_ms):
            times.append(t_ms)
            shares.append(share)
            if share < LOW_SHARE and len(shares) > 2 and shares[-2] < LOW_SHARE:  # two in a row, so not a spike
                return _follow_rise(times[::-1], shares[::-1], margin)
        # A piece that rested nearly flat, and crept home from there.
        if len(shares) > 5 and max(shares[-3:]) < 1 - margin:
            return _follow_rise(times[::-1], shares[::-1], margin)._replace(dropped=False)
        return None

    def knee(self, terms: Terms, near_ms: float) -> float:
        """Where a slow rise ends: the corner of the ramp and level that fit the scans around `near_ms` best."""
        times, shares = np.array([*self.shares(terms, near_ms - KNEE_MS)]).T
        near = times <= near_ms + 2.5 * KNEE_MS
        times, shares = times[near], shares[near]
        if len(times) < 6 or not len(corners := np.arange(times[-1] + KNEE_MS / 2, times[0], 2.0)):
            return near_ms
        ramps = np.minimum(times - corners[:, None], 0)
        ramps -= ramps.mean(axis=1, keepdims=True)
        return float(corners[np.argmax(ramps @ shares / np.linalg.norm(ramps, axis=1))])


def terms_of(channels: list[int], expected: Floats, signal: list[float]) -> Terms:
    size = sum([code * code for code in signal]) or 1.0
    return [
        (channel, expected.item(channel), code / size) for channel, code in zip(channels, signal, strict=True) if code
    ]


def _follow_rise(times: list[float], shares: list[float], margin: float) -> Arrival:
    """From two low scans, find where the rise meets the final level."""
    last = len(shares) - 1
    top = next((scan for scan in range(2, last) if min(shares[scan : scan + 2]) >= 1 - margin), last)
    # The piece keeps its pace to the end, so the rise is carried on from a point well below the top.
    low = next(scan for scan in range(top - 2, -1, -1) if shares[scan] < 1 - 3 * margin or not scan)
    rise = shares[top - 1] - shares[low]
    left_ms = (1 - shares[top - 1]) * (times[top - 1] - times[low]) / rise if rise > 0.02 else KNEE_MS
    dropped = times[top - 1] - times[1] <= DROP_MS or rise > DROP_PACE * (times[top - 1] - times[low])
    latest_ms = times[top] + (0 if shares[top] > 1 - margin / 2 and dropped else (times[top - 1] - times[low]) / 2)
    return Arrival(min(times[top - 1] + min(max(left_ms, 0), KNEE_MS), latest_ms, times[last]), dropped)
