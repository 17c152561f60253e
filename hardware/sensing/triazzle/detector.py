"""Follows the Triazzle pieces on one Pico's cells.

A second piece adds only a quarter to a cell's field, and pieces differ by a twentieth. So a stack is told by comparing
a cell with its own earlier readings, which cancels most of that.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hardware.base.board import Piece
from hardware.base.events import UNSURE_HEIGHT, Occupant, SlotEvent
from hardware.base.magnets import FULL_SCALE, Floats
from hardware.sensing.history import History
from hardware.sensing.triazzle.fields import FrogFields, misfits


class Pile(NamedTuple):
    """The readings of the pieces on one cell, and whether their number is sure."""

    readings: tuple[Floats, ...]  # with one piece, and then with two
    sure: bool = True


class FrogDetector:
    """Follows one Pico's scans, and reports which frogs lie on its cells."""

    def __init__(self, fields: FrogFields, cells: Sequence[Piece]) -> None:
        """Scans hold three channels for each of `cells`, in their order."""
        self._fields, self._gap, self._cells = fields, fields.gap, [cell.id for cell in cells]
        self._tuning = fields.tuning
        self._zeros = np.full((len(cells), 3), FULL_SCALE / 2)
        self._levels = self._zeros.copy()
        self._piles: dict[int, Pile] = {}
        self.occupants: dict[str, Occupant] = {}
        self.interrupt()

    def interrupt(self) -> None:
        self._history, self.ready = History(), False
        self._moved_ms: dict[int, float] = {}

    def feed(self, t_ms: float, codes: Floats) -> list[SlotEvent]:
        tuning = self._tuning
        self._note_motion(t_ms, self._history.add(t_ms, codes)[: self._zeros.size].reshape(-1, 3))
        still = {cell: moved_ms for cell, moved_ms in self._moved_ms.items() if t_ms - moved_ms >= tuning.still_ms}
        if not still:
            return []
        readings = self._history.mean(tuning.averaged_scans, slice(self._zeros.size)).reshape(-1, 3) - self._zeros
        filled = [cell for cell in still if np.abs(readings[cell]).max() > tuning.empty_codes]
        for cell in set(filled) - self._piles.keys():
            self._fields.learn_gap(readings[cell])
        events = []
        for cell, moved_ms in sorted(still.items(), key=lambda item: item[0] in filled):
            del self._moved_ms[cell]
            if cell not in filled:
                self._zeros[cell] += readings[cell] * (tuning.zero_share if self.ready else 1)
                self._piles.pop(cell, None)
            elif pile := self._explain(readings[cell], self._piles.get(cell)):
                self._piles[cell] = pile
            events += self._report(cell, moved_ms, t_ms)
        self.ready = True
        return events

    def _note_motion(self, t_ms: float, codes: Floats) -> None:
        if len(self._history) == 1:
            self._levels, self._moved_ms = codes.copy(), dict.fromkeys(range(len(self._cells)), t_ms)
        if self._gap != self._fields.gap:  # the first pieces were read on a guess
            self._gap = self._fields.gap
            self._moved_ms = dict.fromkeys(self._piles, t_ms - self._tuning.still_ms) | self._moved_ms
        changes = codes - self._levels
        for channel in (np.abs(changes) > self._tuning.still_codes).ravel().nonzero()[0].tolist():
            self._moved_ms[channel // 3] = t_ms
        for cell in self._moved_ms:
            self._levels[cell] += self._tuning.following_share * changes[cell]

    def _explain(self, reading: Floats, before: Pile | None) -> Pile | None:
        """The pile that best explains a reading, or None if no piece lies flat there, as when one is in a hand."""
        fields, tuning, earlier = self._fields, self._tuning, before.readings if before else ()
        stacked = tuning.two_at_once_misfit if self.ready else tuning.two_at_first_misfit
        nudged = [float(misfits(reading, known, tuning.nudged_piece)) for known in earlier]
        choices = [
            (fields.alone(reading).misfit + tuning.swapped_misfit * bool(before), (reading,)),
            (fields.twins(reading).misfit + stacked, (fields.lower_twin(reading), reading)),
            *((misfit, earlier[:height]) for height, misfit in enumerate(nudged, 1)),
            *((fields.on_top(reading, lower).misfit, (lower, reading)) for lower in earlier[:1]),
        ]
        misfit, readings = min(choices, key=lambda choice: choice[0])
        if misfit > tuning.worst_misfit:
            return None
        if before and len(readings) == len(earlier) and readings[-1] is not reading:  # only nudged
            return before._replace(readings=tuple(known + reading - earlier[-1] for known in earlier))
        otherwise = min(other for other, its_readings in choices if len(its_readings) != len(readings))
        doubt_stays = before is not None and not before.sure and len(readings) == len(earlier)
        return Pile(readings, otherwise - misfit > tuning.sure_misfit and not doubt_stays)

    def _report(self, cell: int, t_ms: float, now_ms: float) -> list[SlotEvent]:
        slot = self._cells[cell]
        if (pile := self._piles.get(cell)) is None:
            return [SlotEvent(t_ms, now_ms, "removed", slot)] if self.occupants.pop(slot, None) else []
        lower, *upper = pile.readings
        frogs = (self._fields.on_top(upper[0], lower) if upper else self._fields.alone(lower)).frogs
        found = Occupant(True, pose=frogs, height=len(pile.readings) if pile.sure else UNSURE_HEIGHT)
        if found == self.occupants.get(slot):
            return []
        self.occupants[slot] = found
        return [SlotEvent(t_ms, now_ms, "placed", slot, pose=found.pose, height=found.height)]
