"""Compares the events that were found in a film with its truth."""

from collections.abc import Iterable

from hardware.base.events import SlotEvent
from hardware.simulator.camera.filming import SeenTruth
from hardware.simulator.scoring import SCORED, Score

EARLY_MS, LATE_MS = 800, 1500  # a hand may rest on a piece, and the verdict may wait for a clear view


def score_film(truth: Iterable[SeenTruth], detected: Iterable[SlotEvent]) -> Score:
    """In the score, a true event's `decided_ms` is when its socket came into view, so delays run from there."""
    result = Score([], [], [event for event in detected if event.event in SCORED])
    for row in truth:
        true = SlotEvent(row["t_ms"], row["visible_ms"], row["event"], row["slot"], piece=row["piece"], set=row["set"])
        earliest_ms = row.get("from_ms", true.t_ms) - EARLY_MS
        if found := next((event for event in result.spurious if _is_same(true, event, earliest_ms)), None):
            result.spurious.remove(found)
            result.pairs.append((true, found))
        else:
            result.missed.append(true)
    return result


def _is_same(true: SlotEvent, found: SlotEvent, earliest_ms: float) -> bool:
    same_fact = (true.event, true.slot) == (found.event, found.slot) and (
        true.event != "placed" or true.set == found.set
    )
    return same_fact and earliest_ms <= found.t_ms <= found.decided_ms <= true.decided_ms + LATE_MS
