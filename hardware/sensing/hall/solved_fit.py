"""Fits the physical model to a solved board: the gap, the tray's offset, each magnet's errors, and their spread.

A tray's pieces are fitted together by Gauss-Newton, so neighbours' fields are accounted for. The spreads are estimated
anew at each step, and misfits get less weight, so that a faulty sensor or magnet cannot bend the rest.
"""

from collections.abc import Sequence
from math import inf
from typing import NamedTuple

import numpy as np
from msgspec.structs import astuple
from numpy.typing import NDArray

from hardware.base.board import Board, Piece
from hardware.base.magnets import Floats, piece_field, sensor_places
from hardware.sensing.hall.calibration import MOST_SPREAD, Calibration, Tolerances
from hardware.sensing.hall.tuning import Tuning

X, Y, HEIGHT, TURN, STRENGTH = range(5)
SPREAD = [STRENGTH, HEIGHT, X]  # the errors whose spread is measured, in the order of `Tolerances`
NUDGES = np.vstack([np.zeros(4), np.diag([0.02, 0.02, 0.02, 0.002])])  # small changes of pose, to find the slopes


class SolvedFit(NamedTuple):
    """The values of the model that best explain a solved board."""

    gap_mm: float
    offset_mm: tuple[float, float]
    scale: float
    tolerances: Tolerances
    errors: Floats  # per piece: x, y, height, turn, strength, each beyond the shared value
    polarities: Floats
    fields: Floats  # per piece, on every channel
    misfits: Floats  # per channel, in standard deviations


class Sensors(NamedTuple):
    """The sensors' places, their readings, and how far each reading may be off."""

    places: Floats
    signal: Floats
    deviations: Floats


def fit_solved(
    board: Board,
    signal: Floats,
    heeded: NDArray[np.bool_],
    noise: float,
    tuning: Tuning,
    pieces: Sequence[Piece] = (),
    known: Calibration | None = None,
) -> SolvedFit:
    """Fit the model. `pieces` narrows it to those that are seated; `known` then fixes what a few pieces cannot tell."""
    pieces = pieces or board.pieces
    places, signal = sensor_places(board), signal * heeded
    origin = np.array((*known.offset_mm, known.gap_mm, 0, known.scale) if known else (0, 0, board.gap_mm, 0, 1.0))
    nominal = np.array([(*board.socket[piece.socket].at, 0, 0, 0) for piece in pieces]) + origin
    states, polarities, peaks = nominal.copy(), np.ones(len(pieces)), np.zeros(len(signal))
    for index, piece in enumerate(pieces):
        states[index, TURN], polarities[index] = _first_guess(piece, places, nominal[index, :STRENGTH], signal, tuning)
        peaks[piece.channels] = np.abs(signal[piece.channels]).max()
    noise *= tuning.fit_noises
    deviations = np.sqrt(noise**2 + (tuning.gain_share * signal) ** 2 + (tuning.fit_shape_share * peaks) ** 2)
    fields, summaries = _fields(pieces, places, states, polarities), []
    patches = _patches(nominal[:, :HEIGHT], np.arange(len(pieces)), tuning.patch_pieces)
    for patch in patches:
        own = [pieces[index] for index in patch]
        channels = sorted(channel for piece in own for channel in piece.channels if heeded[channel])
        others = fields[:, channels].sum(axis=0) - fields[patch][:, channels].sum(axis=0)
        sensors = Sensors(places[channels], signal[channels] - others, deviations[channels])
        states[patch], *summary = _fit_patch(
            own, sensors, nominal[patch], states[patch], polarities[patch], bool(known), tuning
        )
        summaries.append(summary)
    shared, spreads = np.average(summaries, axis=0, weights=[len(patch) for patch in patches])
    fields = _fields(pieces, places, states, polarities)
    tolerances = Tolerances(*(round(float(min(spread, MOST_SPREAD)), 3) for spread in spreads[SPREAD]))
    gap, scale = (origin + shared)[[HEIGHT, STRENGTH]].tolist()
    offset, misfits = (float(shared[X]), float(shared[Y])), (signal - fields.sum(axis=0)) / deviations * heeded
    return SolvedFit(gap, offset, scale, tolerances, states - nominal - shared, polarities, fields, misfits)


def _patches(places: Floats, members: NDArray[np.intp], most: int) -> list[NDArray[np.intp]]:
    """Split the pieces in halves along the longer side, but never between a ring and its insert."""
    along = places[members, np.ptp(places[members], axis=0).argmax()]
    first = along < max(np.median(along), along.min() + 1e-6)
    if len(members) <= most or first.all():
        return [members]
    return _patches(places, members[first], most) + _patches(places, members[~first], most)


def _fit_patch(
    pieces: Sequence[Piece],
    sensors: Sensors,
    nominal: Floats,
    guess: Floats,
    polarities: Floats,
    known: bool,
    tuning: Tuning,
) -> tuple[Floats, Floats, Floats]:
    """Each piece's pose and strength, the error that they share, and the spread of the rest."""
    (places, signal, deviations), count, floor = sensors, len(pieces), tuning.least_tolerances
    errors, shared, spreads = guess - nominal, np.zeros(5), np.array(tuning.piece_spreads)
    shared_spreads = np.array(tuning.redocked_spreads if known else tuning.tray_spreads)
    if known:
        spreads[STRENGTH] = tuning.replacement_share
    for step in range(tuning.fit_steps):
        fields, slopes = _linearise(pieces, places, nominal + errors + shared, polarities)
        misfits = (signal - fields.sum(axis=0)) / deviations
        reach = tuning.outlier_sigmas * max(1, tuning.first_outlier_times - step)
        weights = 1 / deviations**2 / (1 + (misfits / reach) ** 2) ** 2
        trust = 1 / (1 + (errors / (tuning.outlier_sigmas * spreads)) ** 2)
        jacobian = np.vstack([slopes.reshape(5 * count, -1), slopes.sum(axis=0)])
        prior = np.concatenate([(trust / spreads**2).ravel(), shared_spreads**-2])
        values = np.concatenate([errors.ravel(), shared])
        covariance = np.linalg.inv((jacobian * weights) @ jacobian.T + np.diag(prior))
        change = covariance @ (jacobian @ (weights * misfits * deviations) - prior * values)
        change = np.clip(change.reshape(-1, 5), *np.outer([-1, 1], tuning.most_steps))
        errors, shared = errors + change[:-1], shared + change[-1]
        if step >= tuning.settling_steps and not known:
            # MacKay's update: each spread from the share of its errors that the data determine.
            determined = (1 - np.diag(covariance) * prior)[:-5].reshape(count, 5).sum(axis=0)
            measured = np.sqrt((errors**2 * trust).sum(axis=0)[SPREAD] / (determined[SPREAD] + 1e-9))
            spreads[SPREAD] = np.clip(measured, astuple(floor), (tuning.most_strength_share, tuning.most_depth_mm, inf))
            spreads[Y] = spreads[X]
    return nominal + errors + shared, shared, spreads


def _first_guess(piece: Piece, places: Floats, centre: Floats, signal: Floats, tuning: Tuning) -> tuple[float, float]:
    """The turn and polarity whose field looks most like the piece's own readings."""
    turns = np.linspace(0, 2 * np.pi / piece.circle[0], tuning.guessed_turns, endpoint=False)
    poses = centre + np.outer(turns, [0, 0, 0, 1])
    shapes = piece_field(str(piece.magnet), piece.circle, places[piece.channels], poses)
    likeness = shapes @ signal[piece.channels] / np.linalg.norm(shapes, axis=1)
    best = int(np.abs(likeness).argmax())
    return float(turns[best]), 1.0 if likeness[best] >= 0 else -1.0


def _fields(pieces: Sequence[Piece], places: Floats, states: Floats, polarities: Floats) -> Floats:
    return np.array(
        [
            polarity * state[STRENGTH] * piece_field(str(piece.magnet), piece.circle, places, state[:STRENGTH])
            for piece, state, polarity in zip(pieces, states, polarities, strict=True)
        ]
    )


def _linearise(pieces: Sequence[Piece], places: Floats, states: Floats, polarities: Floats) -> tuple[Floats, Floats]:
    fields, slopes = np.zeros((len(pieces), len(places))), np.zeros((len(pieces), 5, len(places)))
    for index, piece in enumerate(pieces):
        poses, strength = states[index, :STRENGTH] + NUDGES, states[index, STRENGTH]
        nudged = polarities[index] * piece_field(str(piece.magnet), piece.circle, places, poses)
        fields[index] = strength * nudged[0]
        slopes[index, :4] = strength * (nudged[1:] - nudged[0]) / NUDGES[1:].sum(axis=1, keepdims=True)
        slopes[index, STRENGTH] = nudged[0]
    return fields, slopes
