"""What Triazzle pieces read like: a magnet at each edge, its polarity for head or tail and its strength for the kind.

The three readings must fit one of the board's layouts, which leaves so few choices that no calibration is needed. The
first pieces seen give the gap.
"""

from typing import NamedTuple

import numpy as np

from hardware.base.board import Board
from hardware.base.magnets import FULL_SCALE, Floats, disc_field
from hardware.base.triazzle.board import KIND_MAGNETS, geometry_of
from hardware.base.triazzle.file import Frogs
from hardware.base.triazzle.geometry import turns

WORST_FIT = 30.0  # misfits are in squared standard deviations
GAPS_MM = np.arange(-1.0, 2.0, 0.1)  # around the board file's
GAP_DOUBT_MM = 1.5
PIECES_FOR_THE_GAP = 18
STACKS_ARE_RARE, ILLEGAL_HOPS_ARE_RARE = 8.0, 14.0


class Scatter(NamedTuple):
    """How far a reading may stray from the model."""

    edge: float  # each edge's own share of its field
    whole: float  # the share by which all three are strong or weak together
    codes: float  # mostly the neighbours' fields


ANY_PIECE = Scatter(0.07, 0.05, 25.0)
NUDGED = Scatter(0.025, 0.025, 20.0)


class FrogFit(NamedTuple):
    """The frogs that best explain a reading, and how badly they do."""

    misfit: float
    frogs: Frogs


def misfits(reading: Floats, fields: Floats, scatter: Scatter, beneath: Floats | None = None) -> Floats:
    """Of a reading against fields shaped (..., 3), which may lie on a piece that alone read `beneath`."""
    expected = np.clip(fields if beneath is None else fields + beneath, -FULL_SCALE / 2, FULL_SCALE / 2)
    variances = (scatter.edge * fields) ** 2 + scatter.codes**2
    precisions = 1 / (variances if beneath is None else variances + (NUDGED.edge * beneath) ** 2)
    errors = reading - expected
    together = (precisions * errors * fields).sum(axis=-1) ** 2
    room = scatter.whole**-2 + (precisions * fields**2).sum(axis=-1)
    result: Floats = (precisions * errors**2).sum(axis=-1) - together / room
    return result


class FrogFields:
    """One for a whole tray, whose sections share their gap."""

    def __init__(self, board: Board) -> None:
        self._frogs = [frogs for layout in geometry_of(board).layouts for frogs in turns(layout)]
        heights = board.gap_mm + GAPS_MM[:, None] + np.array([0, board.piece_thickness_mm])
        on_axis = np.zeros(heights.shape)
        peaks = np.array([disc_field(magnet, on_axis, on_axis, heights) for magnet in KIND_MAGNETS])
        halves = np.array(self._frogs)
        # By gap, lower or upper piece, frogs and edge.
        self._fields = np.moveaxis(peaks[np.abs(halves) - 1] * np.sign(halves)[:, :, None, None], (2, 3), (0, 1))
        self._gap_misfits, self._pieces_seen = (GAPS_MM / GAP_DOUBT_MM) ** 2, 0
        self.gap = int(self._gap_misfits.argmin())

    def learn_gap(self, reading: Floats) -> None:
        if self._pieces_seen < PIECES_FOR_THE_GAP:
            alone = misfits(reading, self._fields[:, 0], ANY_PIECE)
            stacked = misfits(reading, self._fields.sum(axis=1), ANY_PIECE) + STACKS_ARE_RARE
            if (by_gap := np.minimum(alone, stacked).min(axis=1)).min() < WORST_FIT:
                self._gap_misfits += np.minimum(by_gap, 2 * WORST_FIT)
                self._pieces_seen += 1
                self.gap = int(self._gap_misfits.argmin())

    def alone(self, reading: Floats) -> FrogFit:
        return self._best(misfits(reading, self._fields[self.gap, 0], ANY_PIECE))

    def twins(self, reading: Floats) -> FrogFit:
        """As two pieces, frog upon frog."""
        return self._best(misfits(reading, self._fields[self.gap].sum(axis=0), ANY_PIECE))

    def on_top(self, reading: Floats, beneath: Floats) -> FrogFit:
        twin = self.alone(beneath).frogs
        unlikely = ILLEGAL_HOPS_ARE_RARE * np.array([frogs != twin for frogs in self._frogs])
        return self._best(misfits(reading, self._fields[self.gap, 1], ANY_PIECE, beneath) + unlikely)

    def lower_twin(self, reading: Floats) -> Floats:
        """What the lower of two pieces would read alone."""
        lower, upper = self._fields[self.gap, :, self._frogs.index(self.twins(reading).frogs)]
        share: Floats = reading * lower / (lower + upper)
        return share

    def _best(self, by_frogs: Floats) -> FrogFit:
        index = int(by_frogs.argmin())
        return FrogFit(float(by_frogs[index]), self._frogs[index])
