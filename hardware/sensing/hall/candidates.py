"""The pieces that could be in a slot, and how strong each would read there."""

from math import hypot, log
from typing import NamedTuple

from hardware.base.board import Board, Piece, disc_size
from hardware.base.magnets import discs_of
from hardware.sensing.hall.calibration import Calibration, PieceCalibration, Tolerances
from hardware.sensing.hall.tuning import Tuning


class Candidate(NamedTuple):
    """A piece that could be in a slot, how likely that is, and how strong it would read."""

    piece: str | None  # None where strength does not tell which
    prior: float
    strengths: tuple[float, float]  # when the field reads positive, and negative
    spreads: tuple[float, float]  # as shares of the strengths
    polarity: int


def magnets_that_fit(board: Board, slot: Piece) -> tuple[str, ...]:
    magnets = {
        piece.magnet for piece in board.pieces if piece.magnet and (piece.role == "ring") == (slot.role == "ring")
    }
    if len(magnets) < 3 and slot.role != "ring":  # a coupon, whose look-alike is on no board
        magnets |= set(discs_of(disc_size(str(slot.magnet))[1]))
    return tuple(sorted(magnets, key=disc_size))


def candidate_for(board: Board, calibration: Calibration, slot: Piece, magnet: str, tuning: Tuning) -> Candidate:
    """The likeliest piece with this magnet: the slot's own, else a look-alike, else a stray."""
    own = magnet == slot.magnet
    pieces = [slot.id] if own else [piece.id for piece in board.look_alikes(slot.id) if piece.magnet == magnet]
    unknown = unmeasured(calibration, 1.0 if own else tuning.look_alike_prior if pieces else tuning.stray_prior, tuning)
    if len(pieces) != 1:
        return unknown
    measured = calibration.pieces[pieces[0]]
    if calibration.any_set or measured.rating == "unusable":
        return unknown._replace(piece=pieces[0], polarity=measured.polarity)
    return _measured(pieces[0], measured, calibration.tolerances, tuning, own)


def unmeasured(calibration: Calibration, prior: float, tuning: Tuning) -> Candidate:
    tolerances = calibration.tolerances
    spread = hypot(tolerances.strength, tuning.falloff_share_per_mm * tolerances.depth_mm, tuning.repeat_share)
    return Candidate(None, prior, (calibration.scale, calibration.scale), (spread, spread), 1)


def separation(
    own: PieceCalibration, other: PieceCalibration, nominal_ratio: float, tolerances: Tolerances, tuning: Tuning
) -> float:
    """Standard deviations from either piece to the boundary between them, on their worst faces."""
    first, second = (
        _measured("", own, tolerances, tuning, own=True),
        _measured("", other, tolerances, tuning, own=False),
    )
    direction = 1 if nominal_ratio >= 1 else -1
    return min(
        direction * log(nominal_ratio * theirs / ours) / (our_spread + their_spread)
        for ours, our_spread, theirs, their_spread in zip(
            first.strengths, first.spreads, second.strengths, second.spreads, strict=True
        )
    )


def _measured(piece_id: str, piece: PieceCalibration, tolerances: Tolerances, tuning: Tuning, own: bool) -> Candidate:
    spread = hypot(tuning.repeat_share, 0.0 if own else tuning.other_slot_share)
    # Calibration sees one face, so it can only partly tell a deep magnet from a strong one.
    depth = tuning.falloff_share_per_mm * tolerances.depth_mm
    flipped_spread = hypot(spread, 2 * depth * tolerances.strength / hypot(depth, tolerances.strength))
    strengths, spreads = (piece.strength, piece.flipped_strength), (spread, flipped_spread)
    if piece.polarity < 0:
        strengths, spreads = strengths[::-1], spreads[::-1]
    return Candidate(piece_id, 1.0 if own else tuning.look_alike_prior, strengths, spreads, piece.polarity)
