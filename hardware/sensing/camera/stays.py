"""When a piece went in or came out, which is always under a hand.

Fingers come to rest on a socket, work the piece, and leave as soon as it is in. So the time is the end of that stay. An
arm may rest over the socket too, before or after, but it hides all of it, and fingertips leave a part in view,
in which the piece moves and some of the old look still shows.
"""

from itertools import permutations

import numpy as np

from hardware.vision.imaging.pixels import Array

MOVED = 0.15  # in log light
MOST_MOVED = 0.3  # of the samples, while fingers are at rest
LATER = 0.6  # a later stay wins with this share of the score, since tries that fail come before the one that works
GLIMPSE = 0.6  # of the samples
ENOUGH_MS = 300.0  # a longer stay is no likelier to be the one


def time_of_change(times: Array, glances: Array, before: Array, last_seen_ms: float) -> tuple[float, float]:
    """The likeliest time, and how far from it the true one can be.

    `glances` run from when the socket was last seen as `before`, up to the one in which it is seen to have changed.
    """
    after = glances[-1]
    as_before, as_after = _alike(glances, before), _alike(glances, after)
    open_share = (as_before | as_after).mean(axis=1)
    # A glimpse of most of the socket, between two hands, narrows the time.
    telling = ~as_before[-1]
    old, new = (
        (one & ~other & telling).sum(axis=1) / max(1, telling.sum())
        for one, other in permutations((as_before, as_after))
    )
    glimpsed = (as_before & ~telling).sum(axis=1) > GLIMPSE * (~telling).sum()  # the face around the piece shows
    first = max(np.flatnonzero(glimpsed & (old > GLIMPSE) & (new < 0.1)) + 1, default=0)
    last = first + min(np.flatnonzero((glimpsed & (new > GLIMPSE))[first:]), default=len(times) - 1 - first)
    earliest, latest = float(times[first - 1]) if first else last_seen_ms, float(times[last])
    moved = (np.abs(np.diff(glances, axis=0)).max(axis=1) > MOVED).mean(axis=1)
    resting = (moved < MOST_MOVED)[first:last]
    best, best_score = max((earliest + latest) / 2, latest - ENOUGH_MS / 2), 0.0
    for start, end in first + np.flatnonzero(np.diff(resting, prepend=False, append=False)).reshape(-1, 2):
        stay = slice(start, end + 1)
        in_view, length_ms = float(open_share[stay].mean()), times[end] - times[start]
        if in_view > GLIMPSE and length_ms < ENOUGH_MS / 2:
            continue  # the hand has gone, and only its smear is left
        at_work = (0.03 + moved[start:end].mean()) * (0.01 + min(old[stay].mean(), 0.02))
        score = min(length_ms, ENOUGH_MS) * (0.02 + min(in_view, 0.12)) * at_work
        if score > LATER * best_score:
            best, best_score = float(times[end] + times[min(end + 1, last)]) / 2, max(score, best_score)
    return best, max(best - earliest, latest - best)


def _alike(glances: Array, other: Array) -> Array:
    """Which samples have the same colour, perhaps in a hand's shadow."""
    change = glances - other
    shade = change.mean(axis=1)
    tint = np.abs(change - shade[:, None]).max(axis=1)
    return np.asarray((tint < 0.06 + 0.12 * np.abs(shade)) & (shade > -0.55) & (shade < 0.3))
