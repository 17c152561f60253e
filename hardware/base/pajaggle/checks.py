"""What a board must satisfy beyond the types of its fields."""

from collections import Counter
from collections.abc import Hashable, Iterable

from firmware_bridge.pico.wiring import MAX_CHANNELS
from hardware.base.board import Board, Piece
from hardware.base.errors import InputError
from hardware.base.events import FAMILY_KEY

SOCKET_CONTENTS = (["single"], ["center"], ["ring", "insert"])


def check_board(board: Board) -> Board:
    """Refuse a board that is not sound, and return one that is."""
    if board.design:
        raise InputError(f'a Pajaggle board has no "{FAMILY_KEY}"; the file of another game names it under "game"')
    # People type ids into logs in any letter case.
    _no_repeats("socket id", (socket.id.casefold() for socket in board.sockets))
    _no_repeats("piece id", (piece.id.casefold() for piece in board.pieces))
    _no_repeats("sensor channel", (channel for piece in board.pieces for channel in piece.channels))
    for piece in board.pieces:
        _check_piece(board, piece)
    for socket in board.sockets:
        _check_inside(board, f"socket {socket.id}", socket.at)
        roles = [piece.role for piece in board.pieces_in[socket.id]]
        if roles not in SOCKET_CONTENTS:
            held = " and ".join(roles) or "no piece"
            raise InputError(
                f"socket {socket.id} holds {held}; it needs one single, one center, or a ring and an insert"
            )
    if sum(piece.role == "center" for piece in board.pieces) > 1:
        raise InputError("more than one piece has the role center")
    _check_links(board)
    return board


def check_hall_ready(board: Board) -> None:
    """Refuse a board whose file lacks the magnets and sensors of a hall tray. Taps and reeds need neither."""
    for piece in board.pieces:
        if piece.magnet is None or len(piece.sensors) < 3:
            raise InputError(
                f"piece {piece.id} of {board.name!r} needs a magnet and three sensors for the hall tray; "
                "`pajaggle build` writes a board file that has them"
            )


def check_fits_one_pico(board: Board) -> None:
    check_hall_ready(board)
    if board.channel_count > MAX_CHANNELS:
        raise InputError(f"{board.name!r} uses {board.channel_count} channels, and a hall tray has {MAX_CHANNELS}")


def _check_piece(board: Board, piece: Piece) -> None:
    if piece.socket not in board.socket:
        raise InputError(f"piece {piece.id} names the unknown socket {piece.socket}")
    if piece.magnet and (piece.role == "ring") != (piece.magnet_circle is not None):
        raise InputError(f"piece {piece.id}: rings, and only rings, need a magnet_circle")
    if 0 < len(piece.outline) < 3:
        raise InputError(f"piece {piece.id}: an outline needs at least three points")
    for sensor in piece.sensors:
        _check_inside(board, f"the sensor on channel {sensor.channel}", sensor.at)


def _check_links(board: Board) -> None:
    for first, second in board.links:
        for end in (first, second):
            if end not in board.socket:
                raise InputError(f"the link {first}-{second} names the unknown socket {end}")
        if first == second:
            raise InputError(f"socket {first} is linked to itself")
    links = {frozenset(pair) for pair in board.links}
    for first, second in board.barriers:
        if frozenset((first, second)) not in links:
            raise InputError(f"the barrier {first}-{second} lies on no link")


def _check_inside(board: Board, what: str, at: tuple[float, float]) -> None:
    width, height = board.size_mm
    if not (0 <= at[0] <= width and 0 <= at[1] <= height):
        raise InputError(f"{what} at {list(at)} lies outside the {width:g} x {height:g} mm board")


def _no_repeats(what: str, values: Iterable[Hashable]) -> None:
    for value, count in Counter(values).items():
        if count > 1:
            raise InputError(f"the {what} {value} is used {count} times")
