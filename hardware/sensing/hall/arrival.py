"""Finds in the latest scans when a piece arrived, and whether it dropped or crept in.

One socket's few channels are handled as plain floats, which takes a fraction of the time that arrays would.
"""

from math import hypot
from statistics import median
from typing import NamedTuple

import numpy as np

from hardware.base.magnets import Floats
from hardware.sensing.hall.tuning import Tuning
from hardware.sensing.history import MEDIAN_SCANS, History, Terms


class Arrival(NamedTuple):
    """When a piece came to rest, and whether it dropped into place."""

    t_ms: float
    dropped: bool


def rise_since(history: History, terms: Terms, since_ms: float) -> float:
    """By what share of the signal the later half of the scans since then exceeds the earlier half."""
    shares = [share for _, share in history.shares(terms, since_ms)]
    half = len(shares) // 2
    return median(shares[:half]) - median(shares[half:]) if half else 0.0


def find_arrival(history: History, terms: Terms, noise: float, since_ms: float, tuning: Tuning) -> Arrival | None:
    """When the signal reached its level, or None if it was already there at `since_ms`."""
    margin = max(tuning.level_share, tuning.level_noises * noise * hypot(*(weight for _, _, weight in terms)))
    low = tuning.low_share
    times: list[float] = []
    shares: list[float] = []
    for t_ms, share in history.shares(terms, since_ms):
        times.append(t_ms)
        shares.append(share)
        if share < low and len(shares) > 2 and shares[-2] < low:  # two in a row, so not a spike
            return _follow_rise(times[::-1], shares[::-1], margin, tuning)
    # A piece that rested nearly flat, and crept home from there.
    if len(shares) >= tuning.least_rise_scans and max(shares[-MEDIAN_SCANS:]) < 1 - margin:
        return _follow_rise(times[::-1], shares[::-1], margin, tuning)._replace(dropped=False)
    return None


def find_knee(history: History, terms: Terms, near_ms: float, tuning: Tuning) -> float:
    """Where a slow rise ends: the corner of the ramp and level that fit the scans around `near_ms` best."""
    times, shares = np.array([*history.shares(terms, near_ms - tuning.knee_ms)]).T
    near = times <= near_ms + tuning.knee_level_ms
    times, shares = times[near], shares[near]
    if len(times) < tuning.least_rise_scans:
        return near_ms
    if not len(corners := np.arange(times[-1] + tuning.knee_ms / 2, times[0], tuning.knee_step_ms)):
        return near_ms
    ramps = np.minimum(times - corners[:, None], 0)
    ramps -= ramps.mean(axis=1, keepdims=True)
    return float(corners[np.argmax(ramps @ shares / np.linalg.norm(ramps, axis=1))])


def terms_of(channels: list[int], expected: Floats, signal: list[float]) -> Terms:
    size = sum([code * code for code in signal]) or 1.0
    return [
        (channel, expected.item(channel), code / size) for channel, code in zip(channels, signal, strict=True) if code
    ]


def _follow_rise(times: list[float], shares: list[float], margin: float, tuning: Tuning) -> Arrival:
    """From two low scans, find where the rise meets the final level."""
    last = len(shares) - 1
    top = next((scan for scan in range(2, last) if min(shares[scan : scan + 2]) >= 1 - margin), last)
    # The piece keeps its pace to the end, so the rise is carried on from a point well below the top.
    low = next(scan for scan in range(top - 2, -1, -1) if shares[scan] < 1 - tuning.pace_levels * margin or not scan)
    rise, rise_ms = shares[top - 1] - shares[low], times[top - 1] - times[low]
    left_ms = (1 - shares[top - 1]) * rise_ms / rise if rise > tuning.least_rise_share else tuning.knee_ms
    dropped = times[top - 1] - times[1] <= tuning.drop_ms or rise > tuning.drop_share_per_ms * rise_ms
    latest_ms = times[top] + (0 if shares[top] > 1 - margin / 2 and dropped else rise_ms / 2)
    return Arrival(min(times[top - 1] + min(max(left_ms, 0), tuning.knee_ms), latest_ms, times[last]), dropped)
