"""Films a scripted game, keeps the truth of what happened in it, and scores a detector against that."""

import json
from collections.abc import Iterable, Iterator
from itertools import count
from pathlib import Path
from typing import NotRequired, TypedDict

import cv2
import numpy as np

from hardware.base.board import Board
from hardware.base.errors import InputError
from hardware.base.events import EventKind, SlotEvent
from hardware.base.magnets import Floats
from hardware.simulator.camera.camera import LIFTED_ABOVE_MM, SimulatedCamera
from hardware.simulator.camera.lens import corners_of
from hardware.simulator.camera.shapes import reach_of
from hardware.simulator.camera.studio import Bitmap, Studio
from hardware.simulator.world import Body, World
from tests.simulator.scoring import SCORED, Score
from tests.simulator.scripts import EMPTY_MS, Deed, act_out

AFTER_MS = 1500.0
EARLY_MS, LATE_MS = 800, 1500  # a hand may rest on a piece, and the verdict may wait for a clear view
SKINS = ((244, 208, 184), (224, 172, 136), Studio().skin, (136, 88, 58), (82, 54, 40))


class SeenTruth(TypedDict):
    """One true event. `visible_ms` is the first frame after it that shows the whole socket."""

    t_ms: int
    event: EventKind
    slot: str
    piece: str
    set: int  # from 1, in the order in which the colours first enter a socket
    visible_ms: int
    from_ms: NotRequired[int]  # it happened while the board was lifted, at some time from this until `t_ms`


def corners_in(camera: SimulatedCamera) -> Floats:
    """Where the board's corners are in the first picture, clockwise from its north-west."""
    return camera.on_board(corners_of(camera.world.board), camera.world.board_pose(0))


def frames_of(camera: SimulatedCamera, until_ms: float) -> Iterator[tuple[Bitmap, float]]:
    """Each frame's picture and time, from time 0."""
    for number in count():
        if (t_ms := 1000 * number / camera.studio.frames_per_second) >= until_ms:
            return
        yield camera.picture(t_ms), t_ms


class FilmCamera(SimulatedCamera):
    """A simulated camera that also knows what the hands hide."""

    def shows(self, socket_id: str) -> bool:
        """Whether the last picture had the whole socket in view, with the board on the table."""
        board = self.world.board
        x, y = self.on_board(np.array([board.socket[socket_id].at]), self._pose)[0]
        reach = reach_of(board.pieces_in[socket_id][0]) * self.pixels_per_mm
        clear = (cv2.pointPolygonTest(it.astype(np.float32), (x, y), True) < -reach for it in self._covers)
        return bool(self._pose[2] <= LIFTED_ABOVE_MM) and all(clear)

    def _with_hands(self, moving: list[Body], t_ms: float) -> Bitmap:
        self._covers = [self._piece_faces(body, t_ms)[1][0] for body in moving]
        self._covers += [self._rod_outline(ends, limb.radius_mm) for limb, ends in self._limbs()]
        return super()._with_hands(moving, t_ms)


class Filming:
    """One scripted game under a simulated camera. Its `truth` is complete once all `frames` have been taken."""

    def __init__(
        self,
        board: Board,
        deeds: Iterable[Deed],
        studio: Studio | None = None,
        seed: int = 0,
        start_ms: float = EMPTY_MS,
    ) -> None:
        world = World(board, seed)
        self.length_ms = act_out(world, deeds, start_ms) + AFTER_MS
        self.camera = FilmCamera(world, studio, seed)
        self.truth = _truth_of(world, self.length_ms)

    def frames(self) -> Iterator[tuple[Bitmap, float]]:
        unseen, board = list(self.truth), self.camera.world.board
        for picture, t_ms in frames_of(self.camera, self.length_ms):
            for row in [row for row in unseen if row["t_ms"] <= t_ms]:
                if self.camera.shows(board.piece[row["slot"]].socket):
                    row["visible_ms"] = round(t_ms)
                    unseen.remove(row)
            yield picture, t_ms

    def write(self, video: Path) -> Path:
        """Write an .mp4, .mov, .avi or (for browsers) .webm file, and its truth beside it; gives the truth's path."""
        studio = self.camera.studio
        codec = cv2.VideoWriter.fourcc(*("VP80" if video.suffix == ".webm" else "mp4v"))
        writer = cv2.VideoWriter(str(video), codec, studio.frames_per_second, studio.size)
        if not writer.isOpened():
            raise InputError(f"{video}: cannot write a video there")
        try:
            for picture, _ in self.frames():
                writer.write(picture)
        finally:
            writer.release()
        truth = video.with_suffix(".truth.jsonl")
        truth.write_text("".join(json.dumps(row) + "\n" for row in self.truth), encoding="utf-8")
        return truth


def still(board: Board, solved: bool, studio: Studio | None = None, seed: int = 0) -> Bitmap:
    world = World(board, seed)
    for piece in board.pieces if solved else ():
        world.seat(-5000, piece.id, piece.id)
    return SimulatedCamera(world, studio, seed).picture(0)


def _truth_of(world: World, length_ms: float) -> list[SeenTruth]:
    rows: list[SeenTruth] = []
    numbers: dict[int, int] = {}
    for event in sorted(world.truth, key=lambda event: event.decided_ms):
        bodies = [it for it in world.bodies if it.slot == event.slot and it.seated_ms <= event.decided_ms]
        body = max(bodies, key=lambda it: it.seated_ms)
        row = SeenTruth(
            t_ms=round(event.decided_ms),
            event=event.event,
            slot=str(event.slot),
            piece=body.piece,
            set=numbers.setdefault(body.piece_set, len(numbers) + 1),
            visible_ms=round(length_ms),
        )
        if event.t_ms < event.decided_ms:
            row["from_ms"] = round(event.t_ms)
        rows.append(row)
    return rows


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
