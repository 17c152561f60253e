"""Triazzle's simulated board and pieces."""

from dataclasses import dataclass

import numpy as np

from hardware.base.board import Board
from hardware.base.magnets import Floats, disc_field
from hardware.base.triazzle.board import KIND_MAGNETS
from hardware.base.triazzle.file import Frogs
from hardware.simulator.build import Build, Errors
from hardware.simulator.motion import OUT_OF_REACH_MM, Path

PLACING_ERROR_MM, HOPPING_ERROR_MM = 0.25, 0.6  # only the lower piece lies between ribs


@dataclass(eq=False)
class FrogPiece:
    """One simulated piece: whose it is, and how its frogs lie."""

    owner: int
    frogs: Frogs


class TriazzleWorld:
    """A Triazzle board with imperfect pieces, and a hand that moves them."""

    def __init__(self, board: Board, seed: int, errors: Errors | None = None) -> None:
        self.board, self.rng = board, np.random.default_rng(seed)
        self.build = Build(board, self.rng, errors or Errors())
        self.stacks: dict[str, list[FrogPiece]] = {}
        self._fields: dict[FrogPiece, Floats] = {}
        self._resting = np.zeros(board.channel_count)
        self._moving: list[tuple[Path, FrogPiece, Floats, Floats, bool]] = []
        self._magnets: dict[FrogPiece, tuple[Floats, Floats]] = {}
        self._scanned: tuple[float, Floats] | None = None

    def put(self, t_ms: float, piece: FrogPiece, cell: str, frogs: Frogs) -> float:
        """Put a piece on a cell, and give the time when it lies still."""
        stack, errors = self.stacks.setdefault(cell, []), self.build.errors
        places = np.array([sensor.at for sensor in self.board.piece[cell].sensors]) + self.rng.normal(
            0, errors.drilling_mm, (3, 2)
        )
        places += self.rng.normal(0, HOPPING_ERROR_MM if stack else PLACING_ERROR_MM, 2)
        piece.frogs, self._magnets[piece] = frogs, (places, self.rng.normal(1, errors.strength, 3))
        height = len(stack) * self.board.piece_thickness_mm + self.rng.normal(0, errors.depth_mm)
        path = Path(t_ms, np.array([*self.rng.normal(0, 5, 2), OUT_OF_REACH_MM]))
        path.then(self.rng.uniform(100, 250), np.array([*self.rng.normal(0, 1, 2), height + 3]))
        path.then(self.rng.uniform(30, 150), np.array([0, 0, height]))
        stack.append(piece)
        self._moving.append((path, piece, *self._magnets[piece], True))
        return path.end_ms

    def lift(self, t_ms: float, cell: str) -> tuple[FrogPiece, float]:
        """Lift a cell's top piece. Gives it, and the time when it is out of the sensors' reach."""
        piece = self.stacks[cell].pop()
        path = Path(t_ms, np.array([0, 0, len(self.stacks[cell]) * self.board.piece_thickness_mm]))
        path.then(self.rng.uniform(150, 300), np.array([*self.rng.normal(0, 5, 2), OUT_OF_REACH_MM]))
        if not self.stacks[cell]:
            del self.stacks[cell]
        self._resting = self._resting - self._fields.pop(piece, 0)
        self._moving = [it for it in self._moving if it[1] is not piece] + [
            (path, piece, *self._magnets.pop(piece), False)
        ]
        return piece, path.end_ms

    def codes(self, t_ms: float) -> Floats:
        """Every channel's code, which is the same for each Pico that asks about this moment."""
        if self._scanned is None or self._scanned[0] != t_ms:
            self._scanned = (t_ms, self.build.codes(self._field(t_ms)))
        return self._scanned[1]

    def _field(self, t_ms: float) -> Floats:
        field, sensors = self._resting, self.build.sensors
        for path, piece, places, strengths, arriving in self._moving:
            x, y, height = path.at(t_ms)
            own = np.zeros(len(sensors))
            for half, (across, down), strength in zip(piece.frogs, places, strengths, strict=True):
                dx, dy = sensors[:, 0] - across - x, sensors[:, 1] - down - y
                own += (
                    np.sign(half)
                    * strength
                    * disc_field(KIND_MAGNETS[abs(half) - 1], dx, dy, self.build.gap_mm + height)
                )
            field = field + own
            if arriving and t_ms >= path.end_ms:
                self._fields[piece], self._resting = own, self._resting + own
        self._moving = [it for it in self._moving if t_ms < it[0].end_ms]
        return field
