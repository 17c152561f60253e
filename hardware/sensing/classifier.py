"""Weighs a still reading: the slot's own piece, a wrong one, a loose one, or nothing."""

from math import exp, hypot, log, pi
from typing import NamedTuple

import numpy as np

from hardware.model.board import Board, Piece, Sensor
from hardware.model.events import Occupant
from hardware.model.magnets import Floats, piece_field
from hardware.sensing.calibration import Calibration
from hardware.sensing.candidates import candidate_for, magnets_that_fit, unmeasured
from hardware.sensing.slip import Slip
from hardware.sensing.templates import GRID, Geometry, Stance, templates_for

NEIGHBOUR_NOISE = 4.0  # codes from loose pieces nearby, and from drift
IGNORED_NOISE = 500.0
TAIL = 20.0  # degrees of freedom: real errors have heavier tails than a Gaussian
LOOSE_PRIOR, STUCK_PRIOR, ELSEWHERE_PRIOR = 0.5, 0.003, 0.2
TINY = 1e-300


class Seating(NamedTuple):
    """The best account of a reading as a seated piece."""

    occupant: Occupant
    magnet: str
    strength: float  # signed
    pose: Floats
    places: Floats


class Verdict(NamedTuple):
    """Likelihoods times priors; only their ratios mean anything."""

    right: float
    wrong: float
    stuck: float
    unseated: float  # loose, or nothing at all
    weights: Floats
    strengths: Floats

    @property
    def seated(self) -> float:
        return self.right + self.wrong

    @property
    def total(self) -> float:
        return self.seated + self.stuck + self.unseated


class SlotClassifier:
    def __init__(self, board: Board, calibration: Calibration, slot: Piece, alone: bool = False) -> None:
        """Readings cover all the socket's sensors; `alone` heeds only the slot's own."""
        self.slot = slot
        self._centre = np.add(board.socket[slot.socket].at, calibration.offset_mm)
        self._presence_only = calibration.pieces[slot.id].rating != "identity"
        sensors = [sensor for piece in board.pieces_in[slot.socket] for sensor in piece.sensors]

        def noise_of(sensor: Sensor) -> float:
            if sensor.channel in calibration.ignored_channels:
                return IGNORED_NOISE
            crosstalk = 0.0 if not alone else 10.0 if sensor in slot.sensors else IGNORED_NOISE
            return round(hypot(calibration.noise * 0.7, NEIGHBOUR_NOISE, crosstalk), 1)

        geometry = Geometry(
            tuple((round(s.at[0] - self._centre[0], 2), round(s.at[1] - self._centre[1], 2)) for s in sensors),
            slot.circle,
            magnets_that_fit(board, slot),
            calibration.gap_mm,
            board.piece_thickness_mm,
            hypot(calibration.tolerances.depth_mm, 0.1),
        )
        self._noise = tuple(map(noise_of, sensors))
        self._templates = templates = templates_for(geometry, self._noise, str(slot.magnet))
        self._seated_blocks = count = len(geometry.magnets)
        self._own_block = geometry.magnets.index(str(slot.magnet))
        self._candidates = [
            candidate_for(board, calibration, slot, magnet)
            if stance == Stance.SEATED
            else unmeasured(calibration, LOOSE_PRIOR / count)
            if stance == Stance.LOOSE
            else unmeasured(calibration, STUCK_PRIOR * (1 if magnet == slot.magnet else 0.1))
            for stance, magnet in templates.blocks
        ]
        strengths = np.repeat([candidate.strengths for candidate in self._candidates], templates.sizes, axis=0).T
        spreads = np.repeat([candidate.spreads for candidate in self._candidates], templates.sizes, axis=0).T
        priors = np.repeat([candidate.prior for candidate in self._candidates], templates.sizes)
        variances = (spreads * strengths) ** 2 + 1 / templates.rows.information
        self._signed_strengths = strengths * [[1], [-1]]
        self._precisions = 1 / variances
        self._log_weights = templates.rows.log_weights + np.log(priors / 2) - np.log(variances) / 2

    def weigh(self, reading: Floats, slip: Slip, odds: tuple[float, float] = (1.0, 1.0)) -> Verdict:
        """`odds` scale the usual priors of the right piece and of the wrong ones."""
        templates = self._templates
        strengths = templates.rows.strength_filter @ reading
        misfits = templates.rows.misfit_filter @ (reading[:, None] * reading).ravel()
        misfits = misfits + (strengths - self._signed_strengths) ** 2 * self._precisions
        exponents = self._log_weights - (TAIL + len(reading)) / 2 * np.log1p(misfits / TAIL)
        weights = np.exp(exponents + slip.log_prior[templates.rows.cells])
        if odds != (1.0, 1.0):
            own = slice(templates.starts[self._own_block], templates.starts[self._own_block + 1])
            weights[:, : templates.seated_count] *= odds[1]
            weights[:, own] *= odds[0] / odds[1]
        blocks = np.add.reduceat(weights[0] + weights[1], templates.starts).tolist()
        count = self._seated_blocks
        seated, loose, stuck = sum(blocks[:count]), sum(blocks[count : 2 * count]), sum(blocks[2 * count :])
        right = seated if self._presence_only else blocks[self._own_block]
        return Verdict(right, max(seated - right, 0.0), stuck, loose + self._elsewhere(reading), weights, strengths)

    def seating(self, verdict: Verdict) -> Seating:
        """The likeliest seating of the kind, right or wrong, that the verdict favours."""
        by_block = self._seated_weights(verdict).sum(axis=2)
        if not self._presence_only:
            by_block[:, (np.arange(self._seated_blocks) == self._own_block) != (verdict.right >= verdict.wrong)] = -1
        negative, block = divmod(int(by_block.argmax()), self._seated_blocks)
        return self._seatings(verdict, negative, block, 1)[0][1]

    def likeliest(self, verdict: Verdict, poses: int) -> list[tuple[float, Seating]]:
        """For each magnet that fits, its likeliest poses with their weights."""
        negative = int(self._seated_weights(verdict).sum(axis=(1, 2)).argmax())
        return [
            found for block in range(self._seated_blocks) for found in self._seatings(verdict, negative, block, poses)
        ]

    def loose_magnet(self, verdict: Verdict) -> str | None:
        """The magnet of a piece that lies on the rim, if the reading leaves little doubt of it."""
        templates, count = self._templates, self._seated_blocks
        loose = np.add.reduceat(verdict.weights.sum(axis=0), templates.starts)[count : 2 * count]
        return templates.blocks[int(loose.argmax())][1] if loose.max() > 0.7 * verdict.total else None

    def _seated_weights(self, verdict: Verdict) -> Floats:
        """By sign of the field, magnet and pose."""
        return verdict.weights[:, : self._templates.seated_count].reshape(2, self._seated_blocks, -1)

    def _seatings(self, verdict: Verdict, negative: int, block: int, poses: int) -> list[tuple[float, Seating]]:
        templates, right = self._templates, self._presence_only or block == self._own_block
        start, magnet = int(templates.starts[block]), templates.blocks[block][1]
        weights = verdict.weights[negative, start : start + templates.sizes[block]] + TINY
        candidate = self._candidates[self._own_block if right else block]
        face_up = (candidate.polarity < 0) == bool(negative)
        occupant = Occupant(right, "up" if face_up else "down", None if right else candidate.piece)
        places = weights.reshape(len(GRID), -1).sum(axis=1)
        places /= places.sum()
        best = [int(weights.argmax())] if poses == 1 else np.argsort(-weights)[:poses].tolist()
        origin = np.array([*self._centre, 0, 0])
        return [
            (
                float(weights[at]),
                Seating(
                    occupant,
                    magnet,
                    float(verdict.strengths[start + at]),
                    templates.rows.poses[start + at] + origin,
                    places,
                ),
            )
            for at in best
        ]

    def field(self, seating: Seating, sensors: Floats) -> Floats:
        return seating.strength * piece_field(seating.magnet, self.slot.circle, sensors, seating.pose)

    def _elsewhere(self, reading: Floats) -> float:
        """A piece in the air or passing by can give any shape; so can nothing at all, when the reading is faint."""
        codes = reading.tolist()
        size = max(
            (abs(code) for code, noise in zip(codes, self._noise, strict=True) if noise < IGNORED_NOISE), default=0
        )
        exponent = 0.0
        for code, noise in zip(codes, self._noise, strict=True):
            variance = noise**2 + (0.7 * size) ** 2
            exponent -= (code**2 / variance + log(2 * pi * variance)) / 2
        return ELSEWHERE_PRIOR * exp(exponent) / (1 + (size / 40) ** 2) + TINY
