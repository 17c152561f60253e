"""Fits the physical model to a solved board: the gap, the tray's offset, each magnet's errors, and their spread.

A tray's pieces are fitted together by Gauss-Newton, so neighbours' fields are accounted for. The spreads are estimated
anew at each step, and misfits get less weight, so that a faulty sensor or magnet cannot bend the rest.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hardware.base.board import Board, Piece
from hardware.base.magnets import Floats, piece_field, sensor_places
from hardware.sensing.hall.calibration import Calibration, Tolerances
from hardware.sensing.hall.tuning import TUNING

STEPS = 22
SHAPE_ERROR = 0.012  # of the strongest reading: tilt, and sensors a little off their places
PATCH_PIECES = 64  # a fit takes the cube of its size, so a larger board is fitted patch by patch
X, Y, HEIGHT, TURN, STRENGTH = range(5)
# How far the shared values may be from the board file's: x, y, gap, (no shared turn), strength.
SHARED_SPREADS = np.array([2.0, 0.5, 2.0, 1e-6, 0.15])
REDOCKED_SPREADS = np.array([0.5, 0.3, 1e-6, 1e-6, 1e-6])
NUDGES = np.vstack([np.zeros(4), np.diag([0.02, 0.02, 0.02, 0.002])])
OUTLIER = 3.0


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
    pieces: Sequence[Piece] = (),
    known: Calibration | None = None,
) -> SolvedFit:
    """`pieces` narrows the fit to those that are seated; `known` then fixes what a few pieces cannot tell."""
    pieces = pieces or board.pieces
    places, signal = sensor_places(board), signal * heeded
    origin = np.array((*known.offset_mm, known.gap_mm, 0, known.scale) if known else (0, 0, board.gap_mm, 0, 1.0))
    nominal = np.array([(*board.socket[piece.socket].at, 0, 0, 0) for piece in pieces]) + origin
    states, polarities, peaks = nominal.copy(), np.ones(len(pieces)), np.zeros(len(signal))
    for index, piece in enumerate(pieces):
        states[index, TURN], polarities[index] = _first_guess(piece, places, nominal[index, :STRENGTH], signal)
        peaks[piece.channels] = np.abs(signal[piece.channels]).max()
    deviations = np.sqrt(noise**2 + (TUNING.gain_share * signal) ** 2 + (SHAPE_ERROR * peaks) ** 2)
    fields, summaries = _fields(pieces, places, states, polarities), []
    patches = _patches(nominal[:, :HEIGHT], np.arange(len(pieces)))
    for patch in patches:
        own = [pieces[index] for index in patch]
        channels = sorted(channel for piece in own for channel in piece.channels if heeded[channel])
        others = fields[:, channels].sum(axis=0) - fields[patch][:, channels].sum(axis=0)
        sensors = Sensors(places[channels], signal[channels] - others, deviations[channels])
        states[patch], *summary = _fit_patch(
            own, sensors, nominal[patch], states[patch], polarities[patch], bool(known)
        )
        summaries.append(summary)
    shared, spreads = np.average(summaries, axis=0, weights=[len(patch) for patch in patches])
    fields = _fields(pieces, places, states, polarities)
    tolerances = Tolerances(*(round(float(min(spreads[kind], 5)), 3) for kind in (STRENGTH, HEIGHT, X)))
    gap, scale = (origin + shared)[[HEIGHT, STRENGTH]].tolist()
    offset, misfits = (float(shared[X]), float(shared[Y])), (signal - fields.sum(axis=0)) / deviations * heeded
    return SolvedFit(gap, offset, scale, tolerances, states - nominal - shared, polarities, fields, misfits)


def _patches(places: Floats, members: NDArray[np.intp]) -> list[NDArray[np.intp]]:
    """Halves along the longer side, never between a ring and its insert."""
    along = places[members, np.ptp(places[members], axis=0).argmax()]
    first = along < max(np.median(along), along.min() + 1e-6)
    if len(members) <= PATCH_PIECES or first.all():
        return [members]
    return _patches(places, members[first]) + _patches(places, members[~first])


def _fit_patch(
    pieces: Sequence[Piece], sensors: Sensors, nominal: Floats, guess: Floats, polarities: Floats, known: bool
) -> tuple[Floats, Floats, Floats]:
    """Each piece's pose and strength, the error that they share, and the spread of the rest."""
    (places, signal, deviations), count, floor = sensors, len(pieces), TUNING.least_tolerances
    errors, shared, shared_spreads = guess - nominal, np.zeros(5), REDOCKED_SPREADS if known else SHARED_SPREADS
    spreads = np.array([0.4, 0.4, 0.15, 3.0, 0.3 if known else 0.06])  # a replacement may be of another batch
    for step in range(STEPS):
        fields, slopes = _linearise(pieces, places, nominal + errors + shared, polarities)
        misfits = (signal - fields.sum(axis=0)) / deviations
        reach = OUTLIER * max(1, 8 - step)  # everything is far off at first
        weights = 1 / deviations**2 / (1 + (misfits / reach) ** 2) ** 2
        trust = 1 / (1 + (errors / (OUTLIER * spreads)) ** 2)
        jacobian = np.vstack([slopes.reshape(5 * count, -1), slopes.sum(axis=0)])
        prior = np.concatenate([(trust / spreads**2).ravel(), shared_spreads**-2])
        values = np.concatenate([errors.ravel(), shared])
        covariance = np.linalg.inv((jacobian * weights) @ jacobian.T + np.diag(prior))
        change = covariance @ (jacobian @ (weights * misfits * deviations) - prior * values)
        change = np.clip(change.reshape(-1, 5), *np.outer([-1, 1], [0.5, 0.5, 0.4, 0.1, 0.4]))
        errors, shared = errors + change[:-1], shared + change[-1]
        # MacKay's update: each spread from the share of its errors that the data determine.
        determined = (1 - np.diag(covariance) * prior)[:-5].reshape(count, 5).sum(axis=0)
        squares = (errors**2 * trust).sum(axis=0)
        if step >= 4 and not known:
            spreads[[X, Y]] = max(np.sqrt(squares[X] / (determined[X] + 1e-9)), floor.drilling_mm)
            spreads[HEIGHT] = np.clip(np.sqrt(squares[HEIGHT] / (determined[HEIGHT] + 1e-9)), floor.depth_mm, 1)
            spreads[STRENGTH] = np.clip(np.sqrt(squares[STRENGTH] / (determined[STRENGTH] + 1e-9)), floor.strength, 0.3)
    return nominal + errors + shared, shared, spreads


def _first_guess(piece: Piece, places: Floats, centre: Floats, signal: Floats) -> tuple[float, float]:
    """The turn and polarity whose field looks most like the piece's own readings."""
    turns = np.linspace(0, 2 * np.pi / piece.circle[0], 30, endpoint=False)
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
