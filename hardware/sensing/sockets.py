"""One socket as the detector keeps it: its sensors, its classifiers and what sits in it."""

from typing import NamedTuple

import numpy as np

from hardware.model.board import Board
from hardware.model.events import Occupant
from hardware.model.magnets import Floats
from hardware.sensing.calibration import Calibration
from hardware.sensing.classifier import Seating, SlotClassifier
from hardware.sensing.slip import Slip

RING_POSES_TRIED = 16
RESTING_ODDS = 3.0  # a piece at rest is more often seated than left on the rim


class Resident(NamedTuple):
    """A seated piece and its field on every channel: measured in its own socket, modelled in the others."""

    occupant: Occupant
    field: Floats
    places: Floats


class Reading(NamedTuple):
    """A socket read with no regard to its past."""

    residents: dict[str, Resident]
    likelihood: float


class SensedSocket:
    def __init__(self, board: Board, calibration: Calibration, socket_id: str, all_sensors: Floats) -> None:
        self._board, self._all_sensors = board, all_sensors
        self._pieces = pieces = board.pieces_in[socket_id]
        self.channels = np.array([channel for piece in pieces for channel in piece.channels])
        self.own = {piece.id: np.isin(self.channels, piece.channels) for piece in pieces}
        self.residents: dict[str, Resident] = {}
        self.stuck: str | None = None
        self.settling: str | None = None
        self.moved_ms, self.moved_scan = 0.0, 0
        self.look = 0
        self.vanished_ms: dict[str, float] = {}
        self.needs_reading = False
        self.expect(calibration)

    def expect(self, calibration: Calibration) -> None:
        self._calibration = calibration
        self.classifiers = [SlotClassifier(self._board, calibration, piece) for piece in self._pieces]

    def vacancies(self) -> list[SlotClassifier]:
        return [classifier for classifier in self.classifiers if classifier.slot.id not in self.residents]

    def resident(self, classifier: SlotClassifier, seating: Seating, reading: Floats) -> Resident:
        field = classifier.field(seating, self._all_sensors)
        field[self.channels] = reading
        return Resident(seating.occupant, field, seating.places)

    def read(self, reading: Floats, slip: Slip) -> Reading:
        verdicts = [(classifier, classifier.weigh(reading, slip)) for classifier in self.classifiers]
        best = Reading({}, max(verdict.unseated + verdict.stuck for _, verdict in verdicts))
        for classifier, verdict in verdicts:
            if verdict.seated * RESTING_ODDS > best.likelihood:
                resident = self.resident(classifier, classifier.seating(verdict), reading)
                best = Reading({classifier.slot.id: resident}, verdict.seated * RESTING_ODDS)
        if len(self.classifiers) == 2 and (both := self._read_both(reading, slip)):
            ring = self.classifiers[0]
            without_insert = reading - both[self.classifiers[1].slot.id].field[self.channels]
            return Reading(both, ring.weigh(without_insert, slip).seated)
        return best

    def _read_both(self, reading: Floats, slip: Slip) -> dict[str, Resident]:
        """A ring and an insert: try the ring's likeliest poses, and fit the insert to what each leaves."""
        ring, insert = (SlotClassifier(self._board, self._calibration, piece, alone=True) for piece in self._pieces)
        sensors = self._all_sensors[self.channels]
        insert_field = np.zeros(len(reading))
        for tries in (1, RING_POSES_TRIED):
            outer = ring.weigh(reading - insert_field, slip)
            trials = []
            for weight, seating in ring.likeliest(outer, tries):
                inner = insert.weigh(reading - ring.field(seating, sensors), slip)
                trials.append((weight * inner.seated, weight * inner.unseated, seating, inner))
            _, _, ring_seating, inner = max(trials, key=lambda trial: trial[0])
            insert_seating = insert.seating(inner)
            insert_field = insert.field(insert_seating, sensors)
        odds = sum(trial[0] for trial in trials) / sum(trial[1] for trial in trials)
        if outer.seated * RESTING_ODDS < outer.unseated or odds * RESTING_ODDS < 1:
            return {}
        ring_share = np.where(self.own[ring.slot.id], reading - insert_field, ring.field(ring_seating, sensors))
        return {
            ring.slot.id: self.resident(ring, ring_seating, ring_share),
            insert.slot.id: self.resident(insert, insert_seating, reading - ring_share),
        }
