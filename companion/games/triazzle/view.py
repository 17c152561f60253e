"""Triazzle's part of the view."""

from msgspec import Struct

from companion.games.triazzle.rules import Step
from hardware.base.triazzle.file import Frogs


class TileView(Struct, frozen=True):
    """One piece as it is drawn."""

    cell: str
    owner: str
    frogs: Frogs


class Tiles(Struct, frozen=True):
    """The pieces on and off the board, and where they may go."""

    lying: list[TileView]  # a stack's bottom piece first
    faint: list[TileView]  # where a hint would have them
    steps: list[Step] = []  # the legal moves
    loose: list[Frogs] = []  # off the board
    hinting: bool = False  # the legal moves are to be shown unasked
    in_play: tuple[str, ...] = ()  # if not the whole board
