"""Compares detected events with what really happened."""

import json
from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np

from hardware.base.events import SlotEvent

SCORED = ("placed", "pajiggle", "removed")
SAME_MOMENT_MS = 250
EARLIEST_MS, LATEST_MS = 60, 1000  # a piece takes 60 ms to leave its socket


class Score(NamedTuple):
    """The true events that were found or missed, and those that were made up."""

    pairs: list[tuple[SlotEvent, SlotEvent]]  # true, detected
    missed: list[SlotEvent]
    spurious: list[SlotEvent]

    @property
    def events(self) -> int:
        return len(self.pairs) + len(self.missed)

    @property
    def errors(self) -> int:
        return len(self.missed) + len(self.spurious)

    def delays_ms(self, kind: str) -> list[float]:
        return [found.decided_ms - max(true.t_ms, true.decided_ms) for true, found in self.pairs if true.event == kind]

    def stamp_errors_ms(self) -> list[float]:
        return [abs(found.t_ms - true.t_ms) for true, found in self.pairs if true.event == "placed"]

    def slowest_ms(self) -> list[float]:
        """The 95th percentiles of the delay of a placed piece and of a Pajiggle, and of the timestamp's error."""
        samples = self.delays_ms("placed"), self.delays_ms("pajiggle"), self.stamp_errors_ms()
        return [float(np.percentile(sample or [np.nan], 95)) for sample in samples]


def total(scores: Iterable[Score]) -> Score:
    return Score(*([*chain(*column)] for column in zip(*scores, strict=True)))


def read_truth(path: Path) -> list[SlotEvent]:
    """What happened while the board was away lies between its `t_ms` and its `decided_ms`."""
    rows = [json.loads(line) for line in path.read_text().splitlines()]
    return [
        SlotEvent(
            row.get("from_ms", row["t_ms"]), row["t_ms"], row["event"], row["slot"], row.get("face"), row.get("piece")
        )
        for row in rows
    ]


def score(truth: Iterable[SlotEvent], detected: Iterable[SlotEvent]) -> Score:
    result = Score([], [], [event for event in detected if event.event in SCORED])
    for true in truth:
        if found := next((event for event in result.spurious if _is_same(true, event)), None):
            result.spurious.remove(found)
            result.pairs.append((true, found))
        else:
            result.missed.append(true)
    return result


def _is_same(true: SlotEvent, found: SlotEvent) -> bool:
    same_fact = (true.event, true.slot) == (found.event, found.slot) and (
        true.event != "placed" or true.face == found.face
    )
    last_ms, slack_ms = (true.decided_ms, LATEST_MS) if true.decided_ms > true.t_ms else (true.t_ms, SAME_MOMENT_MS)
    stamped = true.t_ms - SAME_MOMENT_MS <= found.t_ms <= last_ms + slack_ms
    return same_fact and stamped and true.t_ms - EARLIEST_MS <= found.decided_ms <= last_ms + LATEST_MS
