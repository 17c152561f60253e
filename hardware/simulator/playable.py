"""Makes a board ready for the simulator."""

from itertools import cycle
from math import dist

from msgspec.structs import replace

from firmware_bridge.pico.wiring import MAX_CHANNELS
from hardware.base.board import Board, MagnetCircle, Piece, Sensor
from hardware.base.errors import InputError
from hardware.base.pajaggle.builtin import IN_LINE_MM, RING_CIRCLE, builtin_board, sensor_places_for

# As on the built-in board. Neighbours in each list are far apart in strength.
DISCS = {"single": ("5x2", "3x2", "6x2", "4x2", "8x2"), "ring": ("3x2", "5x2"), "insert": ("4x2", "3x2", "5x2")}
MAX_PIECES = MAX_CHANNELS // len(IN_LINE_MM)
# How far a sensor may lie from a piece's one magnet, or from a ring's circle of them.
REACH_MM, RING_REACH_MM = 11.0, 3.0


def playable(board: Board, hall: bool = True) -> Board:
    """The board with the magnets and sensors that simulated trays need, or `InputError`. Its layout stays the same."""
    if board.kind != "pajaggle":
        return board
    if hall and len(board.pieces) > MAX_PIECES:
        raise InputError(
            f"{board.name!r} has {len(board.pieces)} pieces, and a simulated hall tray senses {MAX_PIECES}. "
            "Play it without the simulator: pajaggle play"
        )
    if board.channel_count <= MAX_CHANNELS and all(_is_sensed(board, piece) for piece in board.pieces):
        return board
    return _planned(board)


def _is_sensed(board: Board, piece: Piece) -> bool:
    centre, radius = board.socket[piece.socket].at, piece.circle[1]
    reach = RING_REACH_MM if radius else REACH_MM
    near = all(abs(dist(sensor.at, centre) - radius) < reach for sensor in piece.sensors)
    return piece.magnet is not None and len(piece.sensors) >= 3 and near


def _planned(board: Board) -> Board:
    """The board with a disc and sensors for every piece. Simulated pieces have room for any disc."""
    ladders = {role: cycle(discs) for role, discs in DISCS.items()}
    by_family = sorted(board.pieces, key=lambda piece: piece.family)  # so that look-alikes get different discs
    discs = {piece.id: next(ladders.get(piece.role, ladders["single"])) for piece in by_family}
    pieces = []
    for number, piece in enumerate(board.pieces):
        circle: MagnetCircle | None = RING_CIRCLE if piece.role == "ring" else None
        places = sensor_places_for(board.socket[piece.socket].at, circle)
        sensors = tuple(Sensor(len(places) * number + n, at) for n, at in enumerate(places))
        pieces.append(replace(piece, magnet=discs[piece.id], magnet_circle=circle, sensors=sensors))
    usual = builtin_board()
    return replace(board, pieces=tuple(pieces), gap_mm=usual.gap_mm, piece_thickness_mm=usual.piece_thickness_mm)
