"""Two hands that go to whichever pieces of the world are moving, and draw back when there are none."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from hardware.base.board import Board, Side
from hardware.base.magnets import Floats
from hardware.simulator.camera.lens import turned
from hardware.simulator.world import Body

SPEED_MM_PER_MS = 1.3
REACH_MS = 300.0  # a hand sets out this long before its piece moves
LINGER_MS = (40.0, 260.0)
HELD_ABOVE_MM = 8.0  # a piece that stays higher than this is in a hand
TOWARDS: dict[Side, tuple[int, int]] = {"north": (0, -1), "east": (1, 0), "south": (0, 1), "west": (-1, 0)}


class Limb(NamedTuple):
    """A rounded rod. Each end is millimetres back from the grip, to the side of it, and above it."""

    start: tuple[float, float, float]
    end: tuple[float, float, float]
    radius_mm: float
    clothed: bool = False


# A right hand that pinches a piece, from the lowest part to the highest.
LIMBS = (
    Limb((6, -9, 5), (52, -34, 18), 9.5),
    Limb((52, -34, 18), (105, -14, 30), 13),
    Limb((48, 48, 16), (78, 42, 32), 7.5),
    Limb((28, 34, 14), (70, 28, 34), 8.5),
    Limb((10, 18, 10), (66, 12, 36), 9),
    Limb((-3, 2, 6), (66, -7, 36), 9),
    Limb((135, 12, 42), (260, 18, 60), 26),
    Limb((88, 16, 38), (112, 12, 40), 36),
    Limb((235, 17, 60), (520, 30, 95), 35, clothed=True),
)


class Arm:
    """One hand and its arm. `grip` is where the fingertips are, with their height."""

    def __init__(self, board: Board, side: Side, right: bool) -> None:
        back, size = np.array(TOWARDS[side], float), np.array(board.size_mm)
        self._mirror = 1 if right else -1
        outward, edge = turned(back, -self._mirror * np.pi / 2), size / 2 + back * size / 2
        self._shoulder = edge + 420 * back + 170 * outward
        self.rest = np.array([*(edge + 45 * back + 75 * outward), 25.0])
        self.grip = self.rest.copy()
        self.body: Body | None = None

    def move(self, target: Floats, elapsed_ms: float) -> None:
        way = target - self.grip
        self.grip = self.grip + way * min(1, SPEED_MM_PER_MS * elapsed_ms / max(float(np.linalg.norm(way)), 1e-9))

    def limb_ends(self) -> Floats:
        """The x, y and height of each limb's two ends."""
        local = np.array([end for limb in LIMBS for end in (limb.start, limb.end)]) * (1, -self._mirror, 1)
        x, y = self._shoulder - self.grip[:2]
        ends: Floats = np.column_stack([turned(local[:, :2], np.arctan2(y, x)), local[:, 2]]) + self.grip
        return ends


class Arms:
    """A player's two arms. If more pieces than two move at once, the rest move by themselves."""

    def __init__(self, board: Board, side: Side) -> None:
        self.both = Arm(board, side, right=False), Arm(board, side, right=True)
        self._board = board

    def follow(self, bodies: list[Body], t_ms: float, elapsed_ms: float, lifted: Floats | None) -> None:
        """Move each hand towards its piece. `lifted` is where the board's corners are while it is off the table."""
        wanted = [body for body in bodies if self._needs_hand(body, t_ms)]
        for arm in self.both:
            arm.body = arm.body if arm.body in wanted else None
        for body in sorted(wanted, key=lambda body: body.path.times[0]):
            free = [arm for arm in self.both if arm.body is None]
            if free and all(arm.body is not body for arm in self.both):
                min(free, key=lambda arm: np.linalg.norm(arm.grip[:2] - body.path.at(t_ms)[:2])).body = body
        for arm in self.both:
            target = arm.body.path.at(t_ms)[:3] if arm.body else arm.rest
            if lifted is not None:
                target = lifted[np.linalg.norm(lifted - arm.rest, axis=1).argmin()]
            arm.move(target, elapsed_ms)

    def carrying(self, body: Body) -> Arm | None:
        return next((arm for arm in self.both if arm.body is body), None)

    def _needs_hand(self, body: Body, t_ms: float) -> bool:
        if not body.path.times[0] - REACH_MS <= t_ms <= body.path.end_ms + LINGER_MS[1]:
            return False
        linger_ms = float(np.interp(body.path.poses[0][3] * 1000 % 1, (0, 1), LINGER_MS))  # differs piece by piece
        return any(start - REACH_MS <= t_ms <= end + linger_ms for start, end in self._handled(body))

    def _handled(self, body: Body) -> Iterator[tuple[float, float]]:
        for times, (before, after) in zip(pairwise(body.path.times), pairwise(body.path.poses), strict=False):
            if before is not after or after[2] > self._board.piece_thickness_mm + HELD_ABOVE_MM:
                yield times
