"""The camera's detector: it follows the board, reads the sockets that changed, and reports what it is sure of."""

from collections.abc import Sequence

import cv2
import numpy as np
from msgspec.structs import replace

from hardware.base.board import Board
from hardware.base.events import EventKind, Occupant, SlotEvent
from hardware.sensing.camera.glances import Glances
from hardware.sensing.camera.light import BoardLight
from hardware.sensing.camera.pose import BoardPose, halved
from hardware.sensing.camera.reading import SeenPiece, SocketReader
from hardware.sensing.camera.search import pose_near, search
from hardware.sensing.camera.sets import PieceSets
from hardware.sensing.camera.shapes import shapes_of
from hardware.sensing.camera.stays import time_of_change
from hardware.sensing.camera.tracking import BoardTracker
from hardware.sensing.camera.verdicts import SlotBelief
from hardware.sensing.camera.view_check import LOOK_ALIKE_PIXELS_PER_MM
from hardware.vision.imaging.pixels import Array

LEAST_GAP_MS = 45.0  # a faster camera's other pictures are skipped
AWAY_MS = 700.0  # a board that is not found for this long is away
SEARCH_MS = (400.0, 3000.0)  # searching is slow, so the wait between searches grows from the one to the other
READS = 10  # sockets a picture, at most
RETRY_MS = 600.0  # a socket that seems hidden is tried this often all the same
# A board that was tilted can be followed to a pose that fits only some of its sockets. The others then seem hidden.
MOST_HIDDEN, REFIT_MS, ASKEW_MM = 0.2, 800.0, 1.0
MOST_PIXELS_PER_MM = 5.0  # a finer picture is halved


class CameraDetector:
    """Turns the pictures of one board into events. Pieces that are seated already are reported when first seen."""

    def __init__(self, board: Board, corners: Array | None = None) -> None:
        self._shapes = shapes = shapes_of(board)
        self._reader = SocketReader(shapes)
        self._glances = Glances(shapes)
        self._light = BoardLight(len(shapes.sockets))
        self._sets = PieceSets()
        self._beliefs = {piece.id: SlotBelief() for piece in board.pieces}
        self._tracker: BoardTracker | None = None
        self._halvings = 0
        self._frame_shape: tuple[int, ...] = ()
        self._by_hand: Array | None = None
        self._in_view = np.zeros(len(shapes.sockets), bool)
        self._must_read = np.ones(len(shapes.sockets), bool)
        self._pending = np.zeros(len(shapes.sockets), bool)  # the last reading waits to be confirmed
        self._tried_ms = np.full(len(shapes.sockets), -np.inf)
        self._now_ms = self._found_ms = self._search_ms = self._clear_ms = -np.inf
        self._fitted: BoardPose | None = None  # the last pose that came from the board's outlines
        self._search_wait_ms = SEARCH_MS[0]
        self._lifted = False
        self.away = True
        self.set_corners(corners)

    @property
    def occupants(self) -> dict[str, Occupant]:
        """A hidden slot keeps what was last seen in it."""
        return {slot: belief.occupant for slot, belief in self._beliefs.items() if belief.occupant}

    @property
    def hidden(self) -> set[str]:
        return {slot.id for number in np.flatnonzero(~self._in_view) for slot in self._shapes.sockets[number].slots}

    @property
    def corners(self) -> Array | None:
        """Where the board was last seen, in pixels, clockwise from its own north-west."""
        return None if self._tracker is None else (self._tracker.pose.corners + 0.5) * 2**self._halvings - 0.5

    @property
    def set_colours(self) -> dict[int, tuple[int, ...]]:
        """Red, green and blue."""
        colours = self._sets.colours
        return {number: tuple(min(255, round(float(part))) for part in colours[number][::-1]) for number in colours}

    @property
    def tells_look_alikes(self) -> bool:
        """If not, any piece that is seated counts as right."""
        return self._reader.by_outline

    def set_corners(self, corners: Array | None) -> None:
        """Roughly where the board is, in order around it. With None it is searched for."""
        self._by_hand = None if corners is None else np.array(corners, float)
        if self._by_hand is not None and cv2.contourArea(self._by_hand.astype(np.float32), oriented=True) < 0:
            self._by_hand = self._by_hand[[0, 3, 2, 1]]
        self._tracker = None
        self.interrupt()

    def interrupt(self) -> None:
        """After a gap in the pictures, everything is looked at afresh."""
        self._must_read[:], self._in_view[:] = True, False
        self._now_ms = self._search_ms = -np.inf
        self._search_wait_ms = SEARCH_MS[0]

    def renumber_sets(self, first: Sequence[int] = ()) -> None:
        """For a new game: the sets are numbered from 1, `first` and then those on the board. Others are forgotten."""
        seated = sorted({occupant.set for occupant in self.occupants.values() if occupant.set})
        new = self._sets.keep(list(dict.fromkeys([*first, *seated])))
        for belief in self._beliefs.values():
            if belief.occupant and belief.occupant.set:
                belief.occupant = replace(belief.occupant, set=new[belief.occupant.set])

    def see(self, frame: Array, t_ms: float) -> list[SlotEvent]:
        if t_ms - self._now_ms < LEAST_GAP_MS:
            return []
        if frame.shape != self._frame_shape:
            self._frame_shape, self._tracker = frame.shape, None
        self._now_ms = t_ms
        small = self._locate(frame)
        if small is None or self._tracker is None:
            return self._lose()
        events = [SlotEvent(t_ms, t_ms, "docked")] if self._lifted else []
        self.away = self._lifted = False
        self._found_ms, self._search_wait_ms = t_ms, SEARCH_MS[0]
        self._glances.take(self._tracker.view, t_ms)
        for number in self._worth_reading():
            events += self._read(small, self._tracker, number)
        return events

    def _locate(self, frame: Array) -> Array | None:
        """The picture at its working size, if the board is in it."""
        if self._tracker:
            small = self._shrunk(frame)
            if self._tracker.follow(small):
                pose = self._refitted(small, self._tracker.pose)
                return self._take(pose, small) if pose else small
            if self._now_ms - self._found_ms < SEARCH_MS[0]:
                return None
        if self._now_ms < self._search_ms:
            return None
        self._search_ms = self._now_ms + self._search_wait_ms
        self._search_wait_ms = min(1.3 * self._search_wait_ms, SEARCH_MS[1])
        guess = self.corners if self._tracker else self._by_hand
        pose = None if guess is None else pose_near(frame, self._shapes, guess)
        if not (pose := pose or search(frame, self._shapes)):
            return None
        self._halvings = max(0, int(np.ceil(np.log2(pose.pixels_per_mm / MOST_PIXELS_PER_MM))))
        pose = BoardPose.from_corners((pose.corners + 0.5) / 2**self._halvings - 0.5, pose.size_mm)
        return self._take(pose, self._shrunk(frame))

    def _refitted(self, small: Array, followed: BoardPose) -> BoardPose | None:
        """A better pose, if the board has moved and much of it has been out of view since."""
        if followed is self._fitted or self._in_view.mean() > 1 - MOST_HIDDEN:
            self._clear_ms = self._now_ms
        if self._now_ms - self._clear_ms < REFIT_MS:
            return None
        self._clear_ms = self._now_ms
        if pose := pose_near(small, self._shapes, followed.corners):
            if np.abs(pose.corners - followed.corners).max() > ASKEW_MM * pose.pixels_per_mm:
                return pose
            self._fitted = followed
        return None

    def _take(self, pose: BoardPose, small: Array) -> Array:
        self._tracker, self._fitted = BoardTracker(self._shapes, pose, small), pose
        self._reader.by_outline = self._shapes.has_outlines and pose.pixels_per_mm >= LOOK_ALIKE_PIXELS_PER_MM
        self._reader.learn_floor(small, pose)
        self._light.forget_places()
        self._must_read[:] = True
        return small

    def _shrunk(self, frame: Array) -> Array:
        for _ in range(self._halvings):
            frame = halved(frame)
        return frame

    def _lose(self) -> list[SlotEvent]:
        self._in_view[:] = False
        if self.away or self._now_ms - self._found_ms < AWAY_MS:
            return []
        self.away = self._lifted = True
        return [SlotEvent(self._found_ms, self._now_ms, "lifted")]

    def _worth_reading(self) -> list[int]:
        unchanged = self._glances.unchanged()
        self._in_view = unchanged & ~self._must_read
        for number in np.flatnonzero(self._in_view).tolist():
            for slot in self._shapes.sockets[number].slots:
                self._beliefs[slot.id].confirm(self._now_ms)
        waited = self._now_ms - self._tried_ms
        face_shows = self._light.could_be_face(self._glances.collars()).mean(axis=1) > 0.7
        likely = np.flatnonzero(~self._in_view & (face_shows | self._pending))
        chosen: list[int] = likely[np.lexsort((-waited[likely], ~self._pending[likely]))][:READS].tolist()
        overdue = np.flatnonzero(~self._in_view & (waited > RETRY_MS))
        if len(overdue):
            overdue = np.setdiff1d(overdue[self._glances.still()[overdue]], chosen)
            chosen += overdue[np.argsort(-waited[overdue])][: min(2, READS - len(chosen))].tolist()
        return chosen

    def _read(self, frame: Array, tracker: BoardTracker, number: int) -> list[SlotEvent]:
        socket, now = self._shapes.sockets[number], self._now_ms
        self._tried_ms[number] = now
        reading = self._reader.read(frame, tracker.pose, socket)
        self._pending[number] = False
        if reading is None:
            return []
        if not reading.certain and not self._light.could_be_face(reading.face[None, None], slice(number, number + 1)):
            return []
        gain = self._light.gain(number, reading.face)
        changes: dict[str, SeenPiece | None] = {}
        settled = len(reading.slots) == len(socket.slots)
        for slot, piece in reading.slots.items():
            seen, belief = piece and piece._replace(colour=piece.colour / gain), self._beliefs[slot]
            if belief.agrees(seen, self._sets):
                belief.confirm(now)
                continue
            as_before = None if any(reading.slots.values()) else tracker.looks_as_when_empty(number)
            if belief.is_convinced(seen, reading, as_before, self._sets, now):
                changes[slot] = seen
            else:
                settled, self._pending[number] = False, True
        if not settled and len(socket.slots) == 2:
            # An insert goes in after its ring, and comes out no later than it.
            ring, insert = (slot.id for slot in socket.slots)
            if (self._beliefs[insert].occupant and ring in changes) or not self._beliefs[ring].occupant:
                changes.pop(insert, None)
            if self._beliefs[insert].occupant:
                changes.pop(ring, None)
        events = self._believe(number, changes)
        self._must_read[number] = not settled
        if settled:
            self._in_view[number] = True
            self._glances.accept(number)
            tracker.remember(number, bool(changes), empty=not any(reading.slots.values()))
        return events

    def _believe(self, number: int, changes: dict[str, SeenPiece | None]) -> list[SlotEvent]:
        removed, added, now = list[SlotEvent](), list[SlotEvent](), self._now_ms
        for slot, seen in changes.items():
            belief = self._beliefs[slot]
            t_ms, doubt_ms = now, 0.0
            if belief.seen_ms is not None:
                t_ms, doubt_ms = time_of_change(*self._glances.since(number, belief.seen_ms), belief.seen_ms)
            if belief.occupant:
                removed.insert(0, SlotEvent(t_ms, now, "removed", slot, doubt_ms=doubt_ms))
            belief.believe(seen, self._sets, now)
            if new := belief.occupant:
                kind: EventKind = "placed" if new.right else "pajiggle"
                added.append(SlotEvent(t_ms, now, kind, slot, piece=new.piece, set=new.set, doubt_ms=doubt_ms))
        return removed + added
