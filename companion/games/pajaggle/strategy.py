"""What Triad and Block-N-Bridge share so that the computer can play them."""

from collections.abc import Iterator
from typing import NamedTuple

from companion.games.core.advised import AdvisedGame
from companion.games.core.moves import Move, Spot
from companion.games.pajaggle.paths import on_side
from hardware.base.lights import WHITE, Light


class Position(NamedTuple):
    sockets: tuple[str, ...]
    neighbours: tuple[int, ...]
    sides: tuple[int, int, int, int]  # north, south, west, east
    doublers: int
    owners: tuple[tuple[int, ...], ...]  # for each socket, the seats of those with a piece in it, ring first
    players: int
    turn: int

    def moves(self) -> list[int]:
        """Each socket once for every piece that it still lacks."""
        return [n for n, held in enumerate(self.owners) for _ in range(1 + (self.doublers >> n & 1) - len(held))]


def members(mask: int) -> Iterator[int]:
    while mask:
        lowest = mask & -mask
        yield lowest.bit_length() - 1
        mask ^= lowest


class StrategyGame(AdvisedGame):
    task = "Try one piece of your colour. If it does not fit, press Pass."

    def position(self, earlier: int | None = None) -> Position:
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

    def take(self, move: Move) -> None:
        if not self.computer_level or (move.action == "place" and move.slot == self.shown_piece()):
            super().take(move)
        elif move.action in ("place", "pajiggle", "miss") and move.spot not in self.counted:
            reason = "chose another socket" if self.suggested else "is thinking"
            self.say("bad", f"It does not count: {self.mover} {reason}.")

    def suggestion(self, found: int) -> Move:
        socket = self.position().sockets[found]
        slot = next(slot for slot in self.pieces.open_slots() if self.board.piece[slot].socket == socket)
        return Move(0, "suggest", slot)

    def describe_suggestion(self, move: Move) -> str | None:
        return self.board.describe(move.spot.slot) if move.slot in self.pieces.open_slots() else None

    def carry_out(self, suggestion: Move) -> Move:
        return Move(0, "place", suggestion.slot)

    def playable(self, player: str) -> list[Spot]:
        if self.computer_level:
            return [self.suggested.spot] if self.suggested else []
        return super().playable(player)

    def uses_several_sets(self) -> bool:
        return True

    def shown_piece(self) -> str | None:
        return self.suggested.slot if self.suggested and self.computer_level and self.phase == "playing" else None

    def lights(self, board: int) -> dict[str, Light]:
        if self.suggested is None or self.phase != "playing":
            return {}
        colour = self.colour[self.mover] if self.computer_level else WHITE
        return {self.board.piece[self.suggested.spot.slot].socket: Light((colour,), blink=True, point=True)}
