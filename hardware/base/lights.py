"""What a game asks the LEDs to show. The LED layout decides how."""

from collections.abc import Iterable, Mapping
from typing import Literal

from msgspec import Struct

from hardware.base.board import Board
from hardware.base.events import Occupant

WHITE, RED, GREEN, AMBER, BLUE = "#ffffff", "#ff1a1a", "#19e060", "#ffa600", "#2a7bff"
BLACK = "#000000"

Meaning = Literal["pajiggle", "take-out", "put-in", "stuck", "no-magnet", "suspect", "path", "ghost", "measuring"]
# These ask for a hand at one socket. They go before hints, and the display names them.
URGENT: tuple[Meaning, ...] = ("pajiggle", "stuck", "no-magnet", "take-out", "put-in", "suspect")


class Light(Struct, frozen=True):
    """How one socket is to be shown: by its own LED while it is empty, and always on the frame."""

    colours: tuple[str, ...]  # several take turns
    level: float = 1.0
    blink: bool = False
    point: bool = False  # the frame points at its row and column; otherwise it lights up beside the socket
    meaning: Meaning | None = None


class ScoreBar(Struct, frozen=True):
    """One player's stretch of the frame."""

    colour: str
    score: int


class Scene(Struct, frozen=True):
    """All that one board's LEDs are to show."""

    lights: dict[str, Light] = {}  # by socket
    glow: str = WHITE  # the colour of the moment: whose turn, or who won
    progress: float = 0.0
    bars: tuple[ScoreBar, ...] = ()  # in place of the progress, where players share a board
    ghost: float = 0.0  # the progress of the run that is being raced


def covered_sockets(board: Board, occupants: Mapping[str, Occupant], among: Iterable[str]) -> set[str]:
    """The sockets whose LED lies under a piece. Only a ring leaves the middle of its socket open."""

    def covers(slot: str) -> bool:
        if (occupant := occupants.get(slot)) is None:
            return False
        piece = board.piece.get(slot if occupant.right else occupant.piece or "")
        return piece is None or piece.role != "ring"

    return {socket for socket in among if any(covers(piece.id) for piece in board.pieces_in[socket])}
