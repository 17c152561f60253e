"""Turns scans into events, one scan at a time, for live play and replay alike.

Every channel has an expected value: its zero plus the fields of the seated pieces. A socket that moves is watched until
it is still, and then looked at a few times, each look asking for less certainty than the one before.
"""

from typing import NamedTuple

import numpy as np

from hardware.model.board import Board
from hardware.model.events import EventKind, Occupant, SlotEvent
from hardware.model.magnets import Floats, sensor_places
from hardware.sensing.calibration import Calibration
from hardware.sensing.classifier import SlotClassifier, Verdict
from hardware.sensing.history import Arrival, History
from hardware.sensing.slip import Slip
from hardware.sensing.sockets import Resident, SensedSocket


class Look(NamedTuple):
    still_ms: float
    right: float  # the certainty that a verdict needs
    wrong: float


LOOKS = (
    Look(4, 0.998, 1),
    Look(9, 0.98, 1),
    Look(14, 0.98, 1),
    Look(24, 0.95, 0.995),
    Look(39, 0.9, 0.95),
    Look(59, 0.85, 0.85),
    Look(140, 0.5, 0.5),
)
LAST_LOOK = len(LOOKS) - 1
FIRST_SURE_LOOK = 3  # before it, so few scans may only seem still
FIRST_LOOK_WITHOUT_DROP = 5
# What the way a reading arrived says of a seated piece against a loose one.
DROPPED_ODDS, CREPT_ODDS = 1.5, 0.2

SHORT_LOOK_BACK_MS, LONG_LOOK_BACK_MS = 90.0, 350.0
STILL_NOISES, STILL_SHARE = 2.9, 0.015
FAINT_CODES = 35.0
VANISHED_SHARE, VANISHED_MS = 0.25, 110.0
DISTURBED_SHARE = 0.15
CHANGE_ODDS = 100.0
HANDS = 3  # more sockets than this changing at once is the board moving, not players
BOARD_STILL_MS = 250.0
DRIFT_EVERY_MS, DRIFT_RATE, DRIFT_STEP, DRIFT_REACH = 250.0, 0.05, 0.08, 30.0


class Detector:
    def __init__(self, board: Board, calibration: Calibration) -> None:
        self._calibration = calibration
        places = sensor_places(board)
        self._sockets = [SensedSocket(board, calibration, socket.id, places) for socket in board.sockets]
        self._socket_on = {channel: socket for socket in self._sockets for channel in socket.channels.tolist()}
        self._heeded = np.zeros(board.channel_count)
        self._heeded[list(self._socket_on.keys() - set(calibration.ignored_channels))] = 1
        self._base_tolerance = np.where(self._heeded, STILL_NOISES * calibration.noise, np.inf)
        self._tolerance = self._base_tolerance.copy()
        self._expected = np.array(calibration.zeros)
        self._anchors = self._expected.copy()
        self._history = History()
        self.slip = Slip(calibration.tolerances.drilling_mm)
        self._restless: dict[SensedSocket, None] = {}
        self._reported: dict[str, Occupant] = {}
        self._events: list[SlotEvent] = []
        self._scans = 0
        self._now = self._drifted_ms = self._surveyed_ms = float("-inf")
        self._docked = self.lifted = False
        self._fresh = True

    @property
    def ready(self) -> bool:
        """Whether the board has been read since the start or the last interruption."""
        return not self._fresh

    @property
    def occupants(self) -> dict[str, Occupant]:
        return dict(self._reported)

    def feed(self, t_ms: float, codes: Floats) -> list[SlotEvent]:
        self._now = t_ms
        self._scans += 1
        smooth = self._history.add(t_ms, codes)
        if len(self._history) == 1:
            self._surveyed_ms = self._drifted_ms = t_ms
        moved = (np.abs(smooth - self._anchors) > self._tolerance).nonzero()[0]
        if len(moved):
            for socket in dict.fromkeys(self._socket_on[channel] for channel in moved.tolist()):
                self._stir(socket, smooth)
        for socket in list(self._restless):
            self._watch(socket, smooth)
        if not self._docked and t_ms - self._surveyed_ms >= BOARD_STILL_MS and len(self._history) >= 3:
            self._survey_if_still()
        if t_ms - self._drifted_ms >= DRIFT_EVERY_MS:
            self._follow_drift(smooth)
        events, self._events = self._events, []
        return events

    def expect(self, calibration: Calibration) -> None:
        """Judge further pieces by another set's strengths, on the same tray."""
        for socket in self._sockets:
            socket.expect(calibration)

    def interrupt(self) -> None:
        """Scans were lost: read the whole board anew, and report only what differs."""
        self._undock()
        self._history, self._fresh = History(), True

    def forget(self, t_ms: float) -> list[SlotEvent]:
        """Take a lifted board as dumped. Sensors cannot tell it from an empty one."""
        events = [SlotEvent(t_ms, t_ms, "removed", slot) for slot in self._reported] if self.lifted else []
        if self.lifted:
            self._reported = {}
        return events

    def is_blank(self, slot: str) -> bool:
        """Whether a slot's socket shows no field beyond that of its known pieces."""
        socket = next(socket for socket in self._sockets if slot in socket.own)
        return self._docked and slot not in socket.residents and _peak(self._unexplained(socket, 4)) < FAINT_CODES

    def _stir(self, socket: SensedSocket, smooth: Floats) -> None:
        channels = socket.channels
        self._anchors[channels] = level = smooth[channels]
        self._tolerance[channels] = self._base_tolerance[channels] + STILL_SHARE * abs(level - self._expected[channels])
        socket.moved_ms, socket.moved_scan, socket.look = self._now, self._scans, 0
        self._restless[socket] = None

    def _watch(self, socket: SensedSocket, smooth: Floats) -> None:
        if socket.residents:
            self._check_vanishing(socket, smooth)
        still_ms, scans = self._now - socket.moved_ms, self._scans - socket.moved_scan + 1
        if (
            still_ms < LOOKS[socket.look].still_ms
            or scans < 2
            or len(self._history) < 3
            or socket not in self._restless
        ):
            return
        look = max(index for index, each in enumerate(LOOKS) if still_ms >= each.still_ms)
        socket.look = min(look + 1, LAST_LOOK)
        unexplained = self._unexplained(socket, scans)
        if socket.settling and look >= FIRST_LOOK_WITHOUT_DROP:
            unexplained = self._settle(socket, socket.settling, unexplained)
        faint = _peak(unexplained) < FAINT_CODES
        seated = not faint and self._try_seating(socket, unexplained, look)
        if look == LAST_LOOK:
            self._restless.pop(socket, None)
            self._anchors[socket.channels] = unexplained + self._expected[socket.channels]
            doubtful = (
                socket.needs_reading or (socket.blurred and socket.vacancies()) or (socket.residents and not faint)
            )
            if self._docked and doubtful and not seated:
                self._read_again(socket, unexplained)
            if faint:
                self._note_stuck(socket, None)

    def _unexplained(self, socket: SensedSocket, scans: int) -> Floats:
        channels = socket.channels
        unexplained: Floats = (self._history.mean(scans, channels) - self._expected[channels]) * self._heeded[channels]
        return unexplained

    def _settle(self, socket: SensedSocket, slot: str, unexplained: Floats) -> Floats:
        """A piece was judged on its first few scans; now that there are more, mend its remembered field."""
        socket.settling = None
        field = socket.residents[slot].field
        if _peak(unexplained) > DISTURBED_SHARE * _peak(field[socket.channels]):
            return unexplained
        field[socket.channels] += unexplained
        self._expected[socket.channels] += unexplained
        return np.zeros(len(unexplained))

    def _try_seating(self, socket: SensedSocket, reading: Floats, look: int) -> bool:
        vacancies = socket.vacancies()
        if not vacancies or (
            socket.needs_reading and self._docked and not self._reported.keys().isdisjoint(socket.own)
        ):
            return False
        if (
            look < FIRST_SURE_LOOK
            and (self._history.swing(socket.channels) > 1.3 * self._tolerance[socket.channels]).any()
        ):
            return False
        level = reading + self._expected[socket.channels]
        since_ms = socket.moved_ms - (LONG_LOOK_BACK_MS if look >= FIRST_LOOK_WITHOUT_DROP else SHORT_LOOK_BACK_MS)
        arrival = self._history.arrival(socket.channels, level, reading, self._calibration.noise, since_ms)
        dropped = arrival is not None and arrival.dropped
        if not dropped and look < FIRST_LOOK_WITHOUT_DROP:
            socket.look = FIRST_LOOK_WITHOUT_DROP
            return False
        odds = DROPPED_ODDS if dropped else 1.0 if socket.stuck else CREPT_ODDS
        weighed = [(classifier, classifier.weigh(reading, self.slip)) for classifier in vacancies]
        classifier, verdict = max(weighed, key=lambda pair: pair[1].seated + pair[1].stuck)
        total = verdict.seated + verdict.stuck + max(each.unseated for _, each in weighed) / odds
        if look == LAST_LOOK:
            decided = verdict.seated > total / 2
        else:
            decided = verdict.right > LOOKS[look].right * total or verdict.wrong > LOOKS[look].wrong * total
        if decided and len(vacancies) == 2 and verdict.wrong > verdict.right and self._docked:
            self._read_again(socket, reading, arrival)  # the right ring with its insert in it looks much the same
            return bool(socket.residents)
        if decided:
            return self._seat(socket, classifier, verdict, reading, arrival)
        if look == LAST_LOOK and self._docked:
            self._note_stuck(socket, classifier.slot.id if verdict.stuck > total / 2 else None)
            if len(vacancies) == 2:  # a ring may have come with its insert in it
                self._read_again(socket, reading, arrival)
                return bool(socket.residents)
        return False

    def _seat(
        self,
        socket: SensedSocket,
        classifier: SlotClassifier,
        verdict: Verdict,
        reading: Floats,
        arrival: Arrival | None,
    ) -> bool:
        t_ms = arrival.t_ms if arrival else socket.moved_ms
        if not self._docked:
            if self._fresh or len(self._showing()) > HANDS:
                return False
            self._read_still_sockets()  # one piece on a blank board: it was dumped and put back unseen
            self._dock(t_ms)
            socket.needs_reading = False
            if socket.residents:
                return True
        if socket.residents and self._board_moved():
            return False
        resident = socket.resident(classifier, classifier.seating(verdict), reading)
        self._note_stuck(socket, None)
        self._set_residents(socket, socket.residents | {classifier.slot.id: resident})
        socket.settling = classifier.slot.id
        self._report(socket, t_ms)
        self.slip.learn(resident.places)
        return True

    def _check_vanishing(self, socket: SensedSocket, smooth: Floats) -> None:
        channels = socket.channels
        unexplained = (smooth[channels] - self._expected[channels]) * self._heeded[channels]
        for slot, resident in socket.residents.items():
            own, field = socket.own[slot], resident.field[channels]
            if _peak((unexplained + field)[own]) > VANISHED_SHARE * _peak(field[own]):
                socket.vanished_ms.pop(slot, None)
            elif self._now - (since := socket.vanished_ms.setdefault(slot, self._now)) >= VANISHED_MS:
                if not self._board_moved():
                    self._set_residents(socket, {other: it for other, it in socket.residents.items() if other != slot})
                    self._report(socket, since)
                return

    def _read_again(self, socket: SensedSocket, unexplained: Floats, arrival: Arrival | None = None) -> None:
        """Choose between a loose piece over what was there, and something else being there now."""
        if socket.residents and self._board_moved():
            return
        reading = socket.read(
            unexplained + self._own_fields(socket), self.slip, self._reported if socket.needs_reading else {}
        )
        kept = max(classifier.weigh(unexplained, self.slip).unseated for classifier in socket.classifiers)
        sharper = (
            socket.blurred and not reading.blurred and _occupants(reading.residents) == _occupants(socket.residents)
        )
        socket.needs_reading = False
        if sharper or not socket.residents or reading.likelihood > CHANGE_ODDS * kept:
            for slot, resident in reading.residents.items():
                if resident.occupant.right and slot in socket.residents and not socket.residents[slot].occupant.right:
                    # Right without ever leaving: the Pajiggle was the right piece with another clinging to it.
                    self._events.append(SlotEvent(socket.moved_ms, self._now, "unstuck", slot))
            self._set_residents(socket, reading.residents)
            socket.blurred = reading.blurred
            self._report(socket, arrival.t_ms if arrival else socket.moved_ms)

    def _own_fields(self, socket: SensedSocket) -> Floats:
        return sum((each.field[socket.channels] for each in socket.residents.values()), np.zeros(len(socket.channels)))

    def _set_residents(self, socket: SensedSocket, residents: dict[str, Resident]) -> None:
        for resident in socket.residents.values():
            self._expected -= resident.field
        for resident in residents.values():
            self._expected += resident.field
        socket.residents = residents
        socket.vanished_ms, socket.settling = {}, None

    def _report(self, socket: SensedSocket, t_ms: float) -> None:
        now = _occupants(socket.residents)
        for slot in reversed(socket.own):
            if slot in self._reported and self._reported[slot] != now.get(slot):
                del self._reported[slot]
                self._events.append(SlotEvent(t_ms, self._now, "removed", slot))
        for slot in socket.own:
            if slot in now and slot not in self._reported:
                self._reported[slot] = occupant = now[slot]
                kind: EventKind = "placed" if occupant.right else "pajiggle"
                self._events.append(SlotEvent(t_ms, self._now, kind, slot, occupant.face, occupant.piece))

    def _note_stuck(self, socket: SensedSocket, slot: str | None) -> None:
        if slot != socket.stuck:
            self._events.append(SlotEvent(self._now, self._now, "stuck" if slot else "unstuck", slot or socket.stuck))
            socket.stuck = slot

    def _board_moved(self) -> bool:
        """Notice that many seated pieces changed at once, and stop sensing until the board is back."""
        occupied = [socket for socket in self._sockets if socket.residents]
        needed = max(HANDS, 0.3 * len(occupied))
        disturbed = sum(
            _peak(self._unexplained(socket, 1)) > DISTURBED_SHARE * _peak(self._own_fields(socket))
            for socket in occupied
            if self._now - socket.moved_ms < 4 * BOARD_STILL_MS
        )
        if disturbed < needed:
            return False
        self._undock()
        self.lifted = True
        self._events.append(SlotEvent(self._now, self._now, "lifted"))
        return True

    def _undock(self) -> None:
        self._docked, self._surveyed_ms = False, self._now
        self.slip.reset()
        for socket in self._sockets:
            self._set_residents(socket, {})
            self._note_stuck(socket, None)

    def _showing(self) -> list[SensedSocket]:
        strong = (
            np.abs(self._history.mean(4, slice(None)) - self._expected) * self._heeded > 2 * FAINT_CODES
        ).nonzero()
        return list(dict.fromkeys(self._socket_on[channel] for channel in strong[0].tolist()))

    def _survey_if_still(self) -> None:
        showing = self._showing()
        moving = [socket for socket in showing if self._is_moving(socket)]
        changed = any(socket.moved_ms > self._surveyed_ms - BOARD_STILL_MS for socket in showing)
        if len(moving) > max(HANDS, len(showing) / 5):
            return
        self._surveyed_ms = self._now
        if self._fresh and not showing:
            self._take_zeros()
        if not (self._fresh or changed):
            return
        if self._plausibly_docked(self._read_still_sockets()):
            self._dock(self._now)
            return
        self._undock()
        if self._fresh and not self.lifted:
            self._events.append(SlotEvent(self._now, self._now, "lifted"))
        self._fresh, self.lifted = False, True

    def _take_zeros(self) -> None:
        levels = self._history.mean(16, slice(None))
        if _peak((levels - self._expected) * self._heeded) < FAINT_CODES:
            self._expected += (levels - self._expected) * min(len(self._history) / 16, 1)

    def _is_moving(self, socket: SensedSocket) -> bool:
        return self._now - socket.moved_ms < LOOKS[LAST_LOOK].still_ms

    def _read_still_sockets(self) -> list[SensedSocket]:
        """Read from a standing start. Each verdict needs the neighbours' fields and the board's slip first."""
        showing = self._showing()
        for socket in self._sockets:
            socket.needs_reading = socket in showing and self._is_moving(socket)
        still = [socket for socket in showing if not socket.needs_reading]
        for sweep in ("fields", "slip", "verdicts"):
            for socket in still:
                unexplained = self._unexplained(socket, self._scans - socket.moved_scan + 1)
                reading = socket.read(unexplained + self._own_fields(socket), self.slip, self._reported)
                self._set_residents(socket, reading.residents)
                socket.blurred = reading.blurred
                for resident in reading.residents.values() if sweep == "slip" else ():
                    self.slip.learn(resident.places)
        return still

    def _plausibly_docked(self, read: list[SensedSocket]) -> bool:
        """A board held just above the dock reads as loose or weaker pieces everywhere."""
        if len(read) <= HANDS and not self._reported:
            return self._fresh or any(socket.residents for socket in read)
        credible = sum(
            any(it.occupant.right or it.occupant == self._reported.get(slot) for slot, it in socket.residents.items())
            for socket in read
        )
        if self._fresh:
            return credible >= 0.3 * len(read) or len(read) < 12
        return credible >= max(1, 0.6 * len(read))

    def _dock(self, t_ms: float) -> None:
        if self.lifted:
            self._events.append(SlotEvent(t_ms, self._now, "docked"))
        self._docked, self.lifted, self._fresh = True, False, False
        for socket in self._sockets:
            if not socket.needs_reading:
                self._report(socket, t_ms)

    def _follow_drift(self, smooth: Floats) -> None:
        """Zeros creep toward small, steady errors, too slowly and too little to swallow a piece."""
        self._drifted_ms = self._now
        if not self._docked and self._showing():
            return
        errors = (smooth - self._expected) * self._heeded
        common = float(np.sort(errors)[len(errors) // 2])  # the supply moves all sensors alike
        steps = np.clip(DRIFT_RATE * errors, -DRIFT_STEP, DRIFT_STEP) * (np.abs(errors) < DRIFT_REACH)
        self._expected += steps + (0.2 * common if abs(common) < DRIFT_REACH else 0.0)


def _peak(codes: Floats) -> float:
    return max(map(abs, codes.tolist()))  # type: ignore[no-any-return]


def _occupants(residents: dict[str, Resident]) -> dict[str, Occupant]:
    return {slot: resident.occupant for slot, resident in residents.items()}
