"""Turn games that the computer can play, and give hints in."""

from collections.abc import Callable
from random import Random
from typing import ClassVar

from companion.games.core.moves import Move, Spot
from companion.games.core.paths import on_side
from companion.games.core.setup import Setup
from companion.games.core.turns import TurnGame
from companion.practice.position import Position
from hardware.model.board import Board
from hardware.model.lights import WHITE, Light


class StrategyGame(TurnGame):
    has_opponent = True
    search: ClassVar["staticmethod[[Position, Callable[[], bool], Random], int]"]

    def __init__(self, board: Board, setup: Setup) -> None:
        super().__init__(board, setup)
        self.suggested: str | None = None
        self.hint_wanted = False

    @property
    def computer_level(self) -> int:
        """Of the player on turn; 0 for a person."""
        return self.setup.players[self.turn].computer

    def position(self) -> Position:
        board = self.board
        sockets = tuple(socket for socket in board.socket if socket not in self.setup.retired)
        bit = {socket: 1 << number for number, socket in enumerate(sockets)}

        def mask(names: list[str] | tuple[str, ...]) -> int:
            return sum(bit.get(name, 0) for name in names)

        def owners(socket: str) -> tuple[int, ...]:
            seats = (self.counted.get(Spot(0, piece.id)) for piece in board.pieces_in[socket])
            return tuple(self.players.index(str(seat.owner)) for seat in seats if seat)

        north, south, west, east = (mask(on_side(board, side)) for side in ("north", "south", "west", "east"))
        return Position(
            sockets,
            neighbours=tuple(mask(board.joined[socket]) for socket in sockets),
            sides=(north, south, west, east),
            doublers=mask([socket for socket in sockets if len(board.pieces_in[socket]) == 2]),
            owners=tuple(map(owners, sockets)),
            players=len(self.players),
            turn=self.turn,
        )

    def play(self, move: Move) -> None:
        if move.action == "hint":
            self.hint_wanted = True
        elif move.action == "suggest":
            self._suggest(move)
        elif not self.computer_level or (move.action == "place" and move.slot == self.suggested):
            super().play(move)
        elif move.action in ("place", "pajiggle", "miss") and move.spot not in self.counted:
            self.say(
                "bad",
                f"It does not count: {self.mover} " + ("chose another socket." if self.suggested else "is thinking."),
            )

    def _suggest(self, move: Move) -> None:
        if move.player == self.mover and move.slot in self.open_slots():
            self.suggested, self.hint_wanted = move.slot, False
            name = self.board.describe(move.spot.slot)
            self.say(
                "turn",
                f"{self.mover} chooses {name}: seat it for them." if self.computer_level else f"Hint: try {name}.",
            )

    def next_turn(self) -> None:
        self.suggested, self.hint_wanted = None, False
        super().next_turn()

    def playable(self, player: str) -> list[Spot]:
        if self.computer_level:
            return [Spot(0, self.suggested)] if self.suggested else []
        return super().playable(player)

    def uses_several_sets(self) -> bool:
        return True

    def headline(self) -> str:
        return f"{self.mover} is thinking" if self.computer_level and not self.suggested else super().headline()

    def shown_piece(self) -> str | None:
        return self.suggested if self.computer_level and self.phase == "playing" else None

    def lights(self, board: int) -> dict[str, Light]:
        if self.suggested is None or self.phase != "playing":
            return {}
        colour = self.colour[self.mover] if self.computer_level else WHITE
        return {self.board.piece[self.suggested].socket: Light((colour,), blink=True, point=True)}
