"""Finds the sockets to look at when a piece fits nowhere, because its own holds another piece."""

from collections.abc import Mapping
from math import hypot

from hardware.base.board import Board, Piece
from hardware.base.events import Occupant
from hardware.sensing.hall.calibration import Calibration

SHOWN = 8


def likely_culprits(board: Board, occupants: Mapping[str, Occupant], calibration: Calibration | None) -> list[str]:
    """Slots that may hold a wrong piece, best first. Without a calibration the tray senses presence only.

    The culprit's own slot must be empty, and the tray must have been unable to tell the two pieces apart.
    """
    missing = [piece for piece in board.pieces if piece.id not in occupants]

    def suspicion(slot: Piece, culprit: Piece) -> float:
        rated = calibration.pieces[slot.id] if calibration else None
        alike = culprit.family == slot.family
        if rated and rated.rating == "identity" and culprit.magnet != slot.magnet:  # the tray would have told
            return 0.02 / max(rated.margin or 1, 1) if alike else 0.0
        fits = (culprit.role == "ring") == (slot.role == "ring") and _reach(culprit) <= _reach(slot)
        return 1.0 if alike else 0.1 / (1 + _reach(slot) - _reach(culprit)) if fits else 0.0

    scores = {
        slot: max((suspicion(board.piece[slot], culprit) for culprit in missing), default=0.0)
        if occupant.right
        else 2.0
        for slot, occupant in occupants.items()
    }
    return sorted((slot for slot in scores if scores[slot] > 0), key=lambda slot: -scores[slot])[:SHOWN]


def _reach(piece: Piece) -> float:
    return max((hypot(*point) for point in piece.outline), default=8.0 if piece.role == "insert" else 15.0)
