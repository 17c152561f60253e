"""A Pajaggle board file holds the board itself."""

from hardware.base.board import Board, BoardFormat
from hardware.base.pajaggle.builtin import builtin_board
from hardware.base.pajaggle.checks import check_board


def _checked(board: Board) -> Board:
    check_board(board)
    return board


FORMAT = BoardFormat(builtin_board, Board, _checked, Board)
