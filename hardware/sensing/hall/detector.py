"""Turns scans into events, one scan at a time, for live play and replay alike.

A socket that moves is watched until it is still, and then looked at a few times, each look asking for less certainty
than the one before.
"""

from collections.abc import Callable

import numpy as np

from hardware.base.board import Board
from hardware.base.events import Occupant, SlotEvent
from hardware.base.magnets import Floats
from hardware.sensing.hall.calibration import Calibration
from hardware.sensing.hall.classifier import SlotClassifier, Verdict
from hardware.sensing.hall.docking import Dock
from hardware.sensing.hall.knocks import follow_knock
from hardware.sensing.hall.looks import (
    FIRST_PATIENT_LOOK,
    FIRST_SURE_LOOK,
    LAST_LOOK,
    LOOKS_MS,
    REST_LOOK,
    Judge,
    look_after,
)
from hardware.sensing.hall.sockets import FAINT_CODES, SensedSocket, peak
from hardware.sensing.hall.surface import LEAST_SHARE, Surface
from hardware.sensing.hall.templates import drop_makings
from hardware.sensing.history import Arrival, History, terms_of

SHORT_LOOK_BACK_MS, LONG_LOOK_BACK_MS = 60.0, 1000.0
# A snug piece creeps home too slowly to count as moving, so its signal must have stopped rising as well.
CREEP_MS, CREEP_SHARE = 130.0, 0.012
KNOCK_LOOK = 2
# What the way a reading arrived says of a seated piece against a loose one.
DROPPED_ODDS, CREPT_ODDS = 1.5, 0.2
# How much better a new account of an occupied socket must be than a loose piece lying over the old one.
CHANGE_ODDS, UNSTUCK_ODDS = 100.0, 0.05

STILL_NOISES, STILL_SHARE = 2.9, 0.015
VANISHED_SHARE, VANISHED_MS = 0.25, 110.0  # longer than a piece sliding past can cancel a seated one
DRIFT_EVERY_MS = 250.0


class Detector:
    """Follows one hall tray's scans, and reports what happens in its slots."""

    def __init__(self, board: Board, calibration: Calibration) -> None:
        self.watch_rims = False  # also report wrong pieces that are held still on a rim
        self._tell: Callable[[list[SlotEvent]], None] = lambda events: None
        self._board, self._noise = board, calibration.noise
        self._surface = surface = Surface(board, calibration)
        self._dock = Dock(surface)
        self._base_tolerance = np.where(surface.heeded, STILL_NOISES * calibration.noise, np.inf)
        self._tolerance = self._base_tolerance.copy()
        self._anchors = surface.expected.copy()
        self._restless: dict[SensedSocket, None] = {}
        self._drifted_ms = self._knock_sought_ms = float("-inf")
        self._judge = Judge()

    @property
    def ready(self) -> bool:
        """Whether the board has been read since the start or the last interruption."""
        return not self._dock.fresh

    @property
    def lifted(self) -> bool:
        return self._dock.lifted

    @property
    def occupants(self) -> dict[str, Occupant]:
        return dict(self._surface.reported)

    def feed(self, t_ms: float, codes: Floats) -> list[SlotEvent]:
        events: list[SlotEvent] = []
        self.follow(t_ms, codes, events.extend)
        return events

    def follow(self, t_ms: float, codes: Floats, tell: Callable[[list[SlotEvent]], None]) -> None:
        """`feed`, but `tell` hears of a seated piece at once, before the detector's own bookkeeping."""
        surface, self._tell = self._surface, tell
        surface.now_ms = t_ms
        surface.scans += 1
        smooth = surface.history.add(t_ms, codes)
        for socket in surface.sockets_where(np.abs(smooth - self._anchors) > self._tolerance):
            self._stir(socket, smooth)
        for socket in list(self._restless):
            due = t_ms - socket.moved_ms >= LOOKS_MS[socket.look]
            if socket.residents and (due or socket.vanished_ms or socket.moved_ms == t_ms):
                self._check_vanishing(socket, smooth)
            if due and len(surface.history) >= 3:
                self._watch(socket)
        if not self._dock.docked:
            self._dock.survey_if_due()
        if t_ms - self._drifted_ms >= DRIFT_EVERY_MS:
            self._drifted_ms = t_ms
            if self._dock.docked or not surface.showing():
                surface.follow_drift()
        self._tell_news()

    def expect(self, calibration: Calibration) -> None:
        """Judge further pieces by another set's strengths, on the same tray."""
        for socket in self._surface.sockets:
            socket.expect(calibration)
        drop_makings()

    def interrupt(self) -> None:
        """Scans were lost: read the whole board anew, and report only what differs."""
        self._surface.history = History()
        self._dock.interrupt()

    def forget(self, t_ms: float) -> list[SlotEvent]:
        """Take a lifted board as dumped. Sensors cannot tell it from an empty one."""
        if not self.lifted:
            return []
        slots, self._surface.reported = self._surface.reported, {}
        return [SlotEvent(t_ms, t_ms, "removed", slot) for slot in slots]

    def is_blank(self, slot: str) -> bool:
        """Whether a slot's socket shows no field beyond that of its other piece."""
        socket = next(socket for socket in self._surface.sockets if slot in socket.own)
        vacant = self._dock.docked and slot not in socket.residents
        return vacant and peak(self._surface.unexplained(socket, 4)) < FAINT_CODES

    def _tell_news(self) -> None:
        if events := self._surface.events:
            self._surface.events = []
            self._tell(events)

    def _stir(self, socket: SensedSocket, smooth: Floats) -> None:
        surface = self._surface
        for channel in socket.channels:
            self._anchors[channel] = level = smooth.item(channel)
            signal = abs(level - surface.expected.item(channel))
            self._tolerance[channel] = self._base_tolerance.item(channel) + STILL_SHARE * signal
        socket.moved_ms, socket.moved_scan, socket.look = surface.now_ms, surface.scans, 0
        if socket not in self._restless:
            self._restless[socket] = None
            for classifier in socket.vacancies():
                classifier.expectations()  # made while the piece is still in the air

    def _watch(self, socket: SensedSocket) -> None:
        surface = self._surface
        look = look_after(surface.now_ms - socket.moved_ms)
        socket.look = min(look + 1, LAST_LOOK)
        residents, unexplained = socket.residents, self._look_at(socket, look)
        finished = self._try_seating(socket, unexplained, look)
        if not finished:
            return
        if look < REST_LOOK:  # nothing is being seated here, so only the looks after its residents are left
            pause = KNOCK_LOOK if look < KNOCK_LOOK else FIRST_PATIENT_LOOK if socket.settling else REST_LOOK
            socket.look = max(socket.look, pause if socket.residents else REST_LOOK)
            return
        del self._restless[socket]
        faint = peak(unexplained) < FAINT_CODES
        doubtful = socket.needs_reading or (socket.blurred and socket.vacancies()) or (socket.residents and not faint)
        if self._dock.docked and doubtful and socket.residents is residents:
            self._read_again(socket, unexplained)
        if faint:
            surface.note_stuck(socket, None)

    def _look_at(self, socket: SensedSocket, look: int) -> Floats:
        """What a still socket shows beyond its residents, once knocks and a flexing floor are allowed for."""
        surface = self._surface
        scans = surface.still_scans(socket)
        unexplained = surface.unexplained(socket, scans)
        if look in (FIRST_SURE_LOOK, REST_LOOK):  # one noisy scan is a poor measure of stillness
            self._anchors[socket.indices] = unexplained + surface.expected[socket.indices]
        if not socket.residents:
            return unexplained
        changed = peak(unexplained) >= FAINT_CODES
        if changed and look >= KNOCK_LOOK and socket.moved_ms > self._knock_sought_ms:
            self._knock_sought_ms = surface.now_ms
            if self._dock.docked and follow_knock(surface):
                unexplained = surface.unexplained(socket, scans)
        if look >= FIRST_PATIENT_LOOK if socket.settling else changed and look >= REST_LOOK:
            socket.settling = False
            if surface.absorb(socket, unexplained):
                unexplained = surface.unexplained(socket, scans)
        return unexplained

    def _try_seating(self, socket: SensedSocket, reading: Floats, look: int) -> bool:
        """Seat a piece if one is there, and say whether the matter is settled."""
        surface, vacancies, signal = self._surface, socket.vacancies(), socket.vacant_part(reading)
        held_something = (
            socket.needs_reading and self._dock.docked and not surface.reported.keys().isdisjoint(socket.own)
        )
        if held_something or max(map(abs, signal)) < FAINT_CODES:
            return True
        if socket.residents and min(socket.shares_left(reading)) < LEAST_SHARE:
            return True  # a ring on its way out can look like an insert in it
        if (arrival := self._arrival(socket, signal, look)) is None:
            return False
        odds = DROPPED_ODDS if arrival.dropped else 1.0 if socket.stuck else CREPT_ODDS
        weighed = [(classifier, classifier.weigh(reading, surface.slip)) for classifier in vacancies]
        classifier, verdict = max(weighed, key=lambda pair: pair[1].seated + pair[1].stuck + pair[1].tilted)
        # A neighbour may stir the socket again and again, but the piece has lain at this level since it arrived.
        lain = max(look, look_after(surface.now_ms - arrival.t_ms)) if look >= FIRST_PATIENT_LOOK else look
        ruling = self._judge.rule(verdict, max(each.unseated for _, each in weighed) / odds, lain)
        socket.leaned |= ruling.tilted
        if ruling.hopeless:
            socket.look = max(socket.look, REST_LOOK if look else FIRST_SURE_LOOK - 1)
        if ruling.final and self._dock.docked and not ruling.seated:
            surface.note_stuck(socket, classifier.slot.id if ruling.stuck else None)
            if self.watch_rims:
                self._note_rim(*max(weighed, key=lambda pair: pair[1].unseated))
        # A ring that comes with its insert in it looks like a wrong ring, or like none.
        odd = verdict.wrong > verdict.right if ruling.seated else ruling.final and not ruling.tilted
        if odd and len(vacancies) == 2 and self._dock.docked:
            self._read_again(socket, reading, arrival, may_alarm=ruling.seated)
            return ruling.final or bool(socket.residents)
        if ruling.seated and not arrival.dropped:
            terms = terms_of(socket.channels, surface.expected, signal)
            arrival = Arrival(surface.history.knee(terms, arrival.t_ms), False)
        return (ruling.seated and self._seat(socket, classifier, verdict, reading, arrival.t_ms)) or ruling.final

    def _arrival(self, socket: SensedSocket, signal: list[float], look: int) -> Arrival | None:
        """When and how the signal came; None while it may still be coming."""
        surface, history, patient = self._surface, self._surface.history, look >= FIRST_PATIENT_LOOK
        for channel in socket.channels if look < FIRST_SURE_LOOK else ():
            if history.swing(channel) > 1.3 * self._tolerance.item(channel):
                return None
        terms = terms_of(socket.channels, surface.expected, signal)
        since_ms = surface.now_ms - LONG_LOOK_BACK_MS if patient else socket.moved_ms - SHORT_LOOK_BACK_MS
        arrival = history.arrival(terms, self._noise, since_ms) or Arrival(socket.moved_ms, False)
        if not patient and not arrival.dropped:
            socket.look = FIRST_PATIENT_LOOK
            return None
        if patient and look < LAST_LOOK:
            watched_ms = min(surface.now_ms - arrival.t_ms, CREEP_MS)
            if not arrival.dropped and watched_ms < 0.75 * CREEP_MS:
                return None
            if history.rise(terms, surface.now_ms - watched_ms) > CREEP_SHARE:
                return None
        return arrival

    def _seat(
        self, socket: SensedSocket, classifier: SlotClassifier, verdict: Verdict, reading: Floats, t_ms: float
    ) -> bool:
        surface, slot = self._surface, classifier.slot.id
        if not self._dock.docked:
            if not self._dock.admit_first_piece(t_ms):
                return False
            if socket.residents:
                return True
        elif socket.residents and self._dock.board_moved():
            return False
        surface.note_stuck(socket, None)
        surface.report(socket, t_ms, socket.occupants | {slot: classifier.occupant(verdict)})
        self._tell_news()
        resident = socket.resident(
            slot, classifier.seating(verdict), reading, socket.own[slot] if socket.residents else None
        )
        surface.house(socket, socket.residents | {slot: resident})
        self._judge.learn(socket.leaned)
        socket.settling, socket.needs_reading, socket.leaned = True, False, False
        surface.slip.learn(resident.seating.places)
        return True

    def _note_rim(self, classifier: SlotClassifier, verdict: Verdict) -> None:
        """Name the look-alike with that magnet if it is off the board, or else any piece with it."""
        surface, slot, magnet = self._surface, classifier.slot, classifier.loose_magnet(verdict)
        if magnet and magnet != slot.magnet:
            pieces = [*self._board.look_alikes(slot.id), *self._board.pieces]
            alike = (
                it.id
                for it in pieces
                if (it.magnet, it.circle) == (magnet, slot.circle) and it.id not in surface.reported
            )
            if piece := next(alike, None):
                surface.events.append(SlotEvent(surface.now_ms, surface.now_ms, "rim", slot.id, piece=piece))

    def _check_vanishing(self, socket: SensedSocket, smooth: Floats) -> None:
        surface = self._surface
        for slot, resident in socket.residents.items():
            left = whole = 0.0
            for channel in socket.own[slot]:
                field = resident.field.item(channel)
                unexplained = (smooth.item(channel) - surface.expected.item(channel)) * surface.heeded.item(channel)
                left, whole = max(left, abs(unexplained + field)), max(whole, abs(field))
            if left > VANISHED_SHARE * whole:
                socket.vanished_ms.pop(slot, None)
            elif surface.now_ms - (since := socket.vanished_ms.setdefault(slot, surface.now_ms)) >= VANISHED_MS:
                if not self._dock.board_moved():
                    surface.house(socket, {other: it for other, it in socket.residents.items() if other != slot})
                    surface.report(socket, since)
                return

    def _read_again(
        self, socket: SensedSocket, unexplained: Floats, arrival: Arrival | None = None, may_alarm: bool = True
    ) -> None:
        """Choose between a loose piece over what was there, and something else being there now."""
        surface, before = self._surface, socket.occupants
        if before and self._dock.board_moved():
            return
        reading = socket.read(
            unexplained + socket.own_field, surface.slip, surface.reported if socket.needs_reading else {}
        )
        watched, socket.needs_reading = not socket.needs_reading, False
        after = {slot: resident.occupant for slot, resident in reading.residents.items()}
        if not may_alarm and [it.right for it in after.values()] == [False]:
            return  # more likely a loose piece beside the socket
        # Right without ever leaving: the Pajiggle was the right piece with another clinging to it.
        unstuck = [slot for slot in after if after[slot].right and slot in before and not before[slot].right]
        odds = UNSTUCK_ODDS if unstuck else CHANGE_ODDS
        sharper = socket.blurred and not reading.blurred and after == before
        loose = (classifier.weigh(unexplained, surface.slip).unseated for classifier in socket.classifiers)
        if sharper or not before or reading.likelihood > odds * max(loose):
            for slot in unstuck:
                surface.announce("unstuck", slot, socket.moved_ms)
            if watched:  # a Pajiggle that was pressed further in is the same Pajiggle
                surface.reported.update(
                    {slot: it for slot, it in after.items() if slot in before and not (it.right or before[slot].right)}
                )
            surface.house(socket, reading.residents)
            socket.blurred = reading.blurred
            surface.report(socket, arrival.t_ms if arrival else socket.moved_ms)
