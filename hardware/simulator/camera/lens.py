"""Where things appear in the picture."""

from cmath import rect

import numpy as np

from hardware.base.board import Board
from hardware.base.magnets import Floats
from hardware.simulator.camera.studio import Studio
from hardware.vision.imaging.perspective import pairs, plan_of

DISTANCE_MM = 450.0


def turned(points: Floats, angle: float) -> Floats:
    turn = rect(1, angle)
    return np.asarray(points @ [[turn.real, turn.imag], [-turn.imag, turn.real]])


def corners_of(board: Board) -> Floats:
    """The board's corners in millimetres, clockwise from the north-west."""
    return pairs(plan_of(board.size_mm))


class Lens:
    """A pinhole camera aimed at the board's middle. Heights are millimetres above the board's face."""

    def __init__(self, board: Board, studio: Studio) -> None:
        tilt, roll = np.radians([studio.tilt_degrees, 90 * studio.quarter_turns + studio.skew_degrees])
        rolled, tilted = np.eye(3), np.eye(3)
        rolled[:2, :2], tilted[1:, 1:] = turned(np.eye(2), roll).T, turned(np.eye(2), tilt).T
        self._rotation = tilted @ rolled
        self._distance = DISTANCE_MM * max(board.size_mm) / 305
        self._middle = np.array(board.size_mm) / 2
        self._focal, self._centre = 1.0, np.zeros(2)
        seen = self.project(corners_of(board))
        self._focal = studio.fill * float((studio.size / np.ptp(seen, axis=0)).min())
        self._centre = np.array(studio.size) / 2 - self._focal * (seen.min(axis=0) + seen.max(axis=0)) / 2

    def project(self, points: Floats, height_mm: float | Floats = 0.0) -> Floats:
        heights = np.broadcast_to(height_mm, len(points))
        ahead = np.column_stack([points - self._middle, -heights]) @ self._rotation.T + (0, 0, self._distance)
        pixels: Floats = self._centre + self._focal * ahead[:, :2] / ahead[:, 2:]
        return pixels

    def pixels_per_mm(self, height_mm: float = 0.0) -> float:
        return self._focal / (self._distance - height_mm)

    def floor_shift(self, at: Floats, depth_mm: float) -> Floats:
        """How far a socket's floor seems to lie from under its rim."""
        x, y, z = -self._distance * self._rotation[2]
        shift: Floats = (self._middle + np.array([x, y]) - at) * depth_mm / (depth_mm - z)
        return shift
