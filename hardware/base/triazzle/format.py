"""A Triazzle board file holds the design from which the board is made."""

from hardware.base.board import BoardFormat
from hardware.base.triazzle.board import TriazzleBoard, board_of, builtin_triazzle_board
from hardware.base.triazzle.file import TriazzleFile

FORMAT = BoardFormat(builtin_triazzle_board, TriazzleFile, board_of, TriazzleBoard)
