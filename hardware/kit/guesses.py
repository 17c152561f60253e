"""What a board file seems to guess, which its owner must settle before paying for parts."""

import numpy as np

from hardware.base.board import Board, Piece
from hardware.base.pajaggle.builtin import builtin_board
from hardware.kit.text import some_of


def guesses_in(board: Board) -> list[str]:
    own, guesses = builtin_board(), []
    doublers = [pieces for pieces in board.pieces_in.values() if len(pieces) == 2]
    if not doublers:
        guesses.append(
            f"no socket is marked as a doubler, so the tray senses {len(board.pieces)} pieces. If yours has rings and "
            "inserts, give the editor a photo of the solved board"
        )
    if halved := [insert.id for ring, insert in doublers if _is_half_of(insert, ring)]:
        guesses.append(
            f"the outlines of {some_of(halved)} are only the editor's sketches, half the size of their rings. "
            "Give it a photo of the solved board"
        )
    thickness = (board.piece_thickness_mm, board.gap_mm)
    if board.sockets != own.sockets and thickness == (own.piece_thickness_mm, own.gap_mm):
        guesses.append(
            "the floor and the pieces have the thicknesses that the editor starts with. Measure them with calipers"
        )
    return [f"Check before you order: {guess}." for guess in guesses]


def _is_half_of(insert: Piece, ring: Piece) -> bool:
    alike = len(insert.outline) == len(ring.outline) > 0
    return alike and np.allclose(insert.outline, np.array(ring.outline) / 2, atol=0.02)
