"""Films a scripted game, and keeps the truth of what happened in it."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NotRequired, TypedDict

import cv2

from hardware.base.board import Board
from hardware.base.errors import InputError
from hardware.base.events import EventKind
from hardware.simulator.camera.camera import SimulatedCamera
from hardware.simulator.camera.scripts import EMPTY_MS, Deed, act_out
from hardware.simulator.camera.studio import Bitmap, Studio
from hardware.simulator.world import World

AFTER_MS = 1500.0


class SeenTruth(TypedDict):
    """One true event. `visible_ms` is the first frame after it that shows the whole socket."""

    t_ms: int
    event: EventKind
    slot: str
    piece: str
    set: int  # from 1, in the order in which the colours first enter a socket
    visible_ms: int
    from_ms: NotRequired[int]  # it happened while the board was lifted, at some time from this until `t_ms`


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
        self.camera = SimulatedCamera(world, studio, seed)
        self.truth = _truth_of(world, self.length_ms)

    def frames(self) -> Iterator[tuple[Bitmap, float]]:
        unseen, board = list(self.truth), self.camera.world.board
        for picture, t_ms in self.camera.frames(self.length_ms):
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
