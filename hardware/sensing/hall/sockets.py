from collections.abc import Callable, Mapping
from math import hypot, pi, sqrt
from typing import NamedTuple

import numpy as np

from hardware.base.board import Board
from hardware.base.events import Occupant
from hardware.base.magnets import Floats
from hardware.sensing.hall.calibration import Calibration
from hardware.sensing.hall.classifier import IGNORED_NOISE, Seating, SlotClassifier, Verdict, fields_of
from hardware.sensing.hall.slip import Slip

RING_POSES_TRIED = (1, 6, 30)  # more only while the insert does not show clearly
RESTING_ODDS = 4.0  # a piece found at rest is mostly right: wrong and loose ones get seen to
SAME_ODDS, CLEAR_ODDS = 400.0, 40.0
LEFT_TILTED_ODDS = 0.03  # a piece that nobody presses home
INSERT_CROSSTALK, DOUBLER_CROSSTALK = 3.0, 10.0  # codes: from a ring that was measured alone, and one that was not
FAINT_CODES = 35.0


def peak(codes: Floats) -> float:
    return max(map(abs, codes.tolist()))  # type: ignore[no-any-return]


class Resident(NamedTuple):
    """A seated piece and its field on every channel: measured in its own socket, modelled in the others."""

    seating: Seating
    field: Floats
    size: float  # of its field on its own sensors, when it was seated

    @property
    def occupant(self) -> Occupant:
        return self.seating.occupant


class Reading(NamedTuple):
    """A socket read with no regard to its past."""

    residents: dict[str, Resident]
    likelihood: float
    blurred: bool = False  # a ring shared its sensors with another piece, so its own field is partly a guess


class SensedSocket:
    """One socket as the detector keeps it: its sensors, its classifiers and what sits in it."""

    def __init__(self, board: Board, calibration: Calibration, socket_id: str, all_sensors: Floats) -> None:
        self._board, self._all_sensors = board, all_sensors
        self._pieces = pieces = board.pieces_in[socket_id]
        self.own = {piece.id: piece.channels for piece in pieces}
        self.channels = [channel for channels in self.own.values() for channel in channels]
        self.indices = np.array(self.channels)
        self.residents: dict[str, Resident] = {}
        self.stuck: str | None = None
        self.settling = self.leaned = False
        self.moved_ms, self.moved_scan = 0.0, 0
        self.look = 0
        self.vanished_ms: dict[str, float] = {}
        self.needs_reading = self.blurred = False
        self.expect(calibration)

    def expect(self, calibration: Calibration) -> None:
        self.classifiers = [SlotClassifier(self._board, calibration, piece) for piece in self._pieces]
        doubler = self._pieces if len(self._pieces) == 2 else ()
        self._apart = [SlotClassifier(self._board, calibration, piece, DOUBLER_CROSSTALK) for piece in doubler]
        self._in_ring = [SlotClassifier(self._board, calibration, piece, INSERT_CROSSTALK) for piece in doubler[1:]]

    @property
    def occupants(self) -> dict[str, Occupant]:
        return {slot: resident.occupant for slot, resident in self.residents.items()}

    @property
    def own_field(self) -> Floats:
        """What its residents add to its own sensors."""
        return sum((each.field[self.indices] for each in self.residents.values()), np.zeros(len(self.channels)))

    def vacancies(self) -> list[SlotClassifier]:
        classifiers = self.classifiers
        if self._pieces[0].id in self.residents:
            classifiers = self._apart if self.blurred else self._in_ring
        return [classifier for classifier in classifiers if classifier.slot.id not in self.residents]

    def vacant_part(self, reading: Floats) -> list[float]:
        """Without the sensors of seated pieces, which follow the floor as it flexes."""
        if not self.residents:
            return reading.tolist()  # type: ignore[no-any-return]
        taken = [channel for slot in self.residents for channel in self.own[slot]]
        return [
            0.0 if channel in taken else code for channel, code in zip(self.channels, reading.tolist(), strict=True)
        ]

    def resident(self, slot: str, seating: Seating, reading: Floats, channels: list[int] | None = None) -> Resident:
        """`channels` narrows the part of the reading that is this piece's."""
        (field,) = fields_of([seating], self._all_sensors)
        measured = field.copy()
        measured[self.channels] = reading
        field[channels or self.channels] = measured[channels or self.channels]
        return Resident(seating, field, hypot(*field[self.own[slot]].tolist()))

    def shares_left(self, unexplained: Floats) -> list[float]:
        """How much of the field that it was seated with each resident still shows."""
        change = dict(zip(self.channels, unexplained.tolist(), strict=True))
        return [
            hypot(*(resident.field.item(channel) + change[channel] for channel in self.own[slot])) / resident.size
            for slot, resident in self.residents.items()
        ]

    def read(self, reading: Floats, slip: Slip, remembered: Mapping[str, Occupant]) -> Reading:
        """`remembered` is what was here before, which most likely still is."""

        def weigh(classifier: SlotClassifier, codes: Floats) -> Verdict:
            before = remembered.get(classifier.slot.id)
            odds = (RESTING_ODDS, 1.0) if before is None else (SAME_ODDS, 1.0) if before.right else (1.0, SAME_ODDS)
            return classifier.weigh(codes, slip, odds)

        verdicts = [(classifier, weigh(classifier, reading)) for classifier in self.classifiers]
        best = Reading(
            {}, max(verdict.unseated + verdict.stuck + LEFT_TILTED_ODDS * verdict.tilted for _, verdict in verdicts)
        )
        for classifier, verdict in verdicts:
            if verdict.seated > best.likelihood:
                resident = self.resident(classifier.slot.id, classifier.seating(verdict), reading)
                best = Reading({classifier.slot.id: resident}, verdict.seated)
        shared = self._read_doubler(reading, weigh) if self._apart else best
        return max(best, shared, key=lambda found: found.likelihood)

    def _read_doubler(self, reading: Floats, weigh: Callable[[SlotClassifier, Floats], Verdict]) -> Reading:
        """A ring with something in or over it: try the ring's likeliest poses, and weigh what each leaves."""
        ring, insert = self._apart
        sensors = self._all_sensors[self.channels]
        insert_field, under_ring = np.zeros(len(reading)), np.isin(self.channels, self.own[ring.slot.id])
        for poses in RING_POSES_TRIED:
            outer = weigh(ring, reading - insert_field)
            weights, seatings = zip(*ring.likeliest(outer, poses), strict=True)
            ring_fields = fields_of(seatings, sensors)
            inners = [weigh(insert, reading - field) for field in ring_fields]
            best = max(range(len(inners)), key=lambda trial: weights[trial] * inners[trial].total)
            insert_seating = insert.seating(inners[best])
            (insert_field,) = fields_of([insert_seating], sensors)
            seated = sum(weight * inner.seated for weight, inner in zip(weights, inners, strict=True))
            loose = sum(weight * inner.unseated for weight, inner in zip(weights, inners, strict=True))
            if peak((reading - ring_fields[best])[~under_ring]) < FAINT_CODES:
                break  # there is no insert
            if poses > 1 and (outer.seated < outer.unseated or seated > CLEAR_ODDS * loose):
                break
        ring_share = np.where(under_ring, reading - insert_field, ring_fields[best])
        residents = {ring.slot.id: self.resident(ring.slot.id, seatings[best], ring_share)}
        if seated > loose:
            residents[insert.slot.id] = self.resident(insert.slot.id, insert_seating, reading - ring_share)
        # Each sensor was ignored by one of the two classifiers, which spread its belief over a wide range.
        undo_ignoring = (IGNORED_NOISE * sqrt(2 * pi)) ** len(reading)
        return Reading(residents, max(seated, loose) * undo_ignoring, blurred=True)
