"""The race to lay a path of pieces across the board."""

from random import Random

from msgspec.structs import replace

from companion.games.core.moves import Move, Spot
from companion.games.core.setup import Setup, best
from companion.games.core.speed import SpeedGame
from companion.games.core.view import Trail
from companion.games.core.words import listed, plural, wins
from companion.games.pajaggle.paths import OPPOSITE, on_side, shortest_path
from hardware.base.board import Board, Side
from hardware.base.lights import Light

SEATS: tuple[Side, ...] = ("south", "north", "west", "east")


class SteppingStones(SpeedGame):
    name = "stepping-stones"
    title = "Stepping Stones"
    short_name = "StEP"
    menu_order = 8
    task = "Lay a path of joined stones from your own side."
    how_to_play = (
        "Race across the board from your own side. Each new stone must lie next to one of yours, with no barrier "
        "between, and a doubler needs both its parts before you go on. The first to the far side wins."
    )
    score_unit = "rounds won"
    player_limits = (2, 4)
    centerpiece_last = False
    removal_counts = False

    def __init__(self, board: Board, setup: Setup) -> None:
        super().__init__(board, setup)
        self.rounds = 1 if len(self.players) == 2 else len(self.players)
        self._won = dict.fromkeys(self.players, 0)
        self._crossed: list[str] = []
        self._steps: dict[str, list[tuple[str, str]]] = {}
        self._homes = self._dealt_homes()

    @classmethod
    def deal(cls, board: Board, setup: Setup, rng: Random) -> Setup:
        return replace(setup, sides={player.name: side for player, side in zip(setup.players, SEATS, strict=False)})

    def _dealt_homes(self) -> dict[str, set[Side]]:
        """The sides that each player may start from. They move on one seat a round; a log may leave them open."""
        sides = [self.setup.sides.get(name) for name in self.players]
        moved = {name: sides[(seat + self.round) % len(sides)] for seat, name in enumerate(self.players)}
        return {name: {side} if side else set(SEATS) for name, side in moved.items()}

    def begin_round(self) -> None:
        self._homes, self._crossed = self._dealt_homes(), []
        self._steps = {name: [] for name in self.players}

    def _holders(self, socket: str) -> list[str | None]:
        spots = [Spot(0, piece.id) for piece in self.board.pieces_in[socket]]
        return [self.counted[spot].owner for spot in spots if spot in self.counted]

    def _stones(self, player: str, finished: bool) -> list[str]:
        sockets = dict.fromkeys(self.board.piece[spot.slot].socket for spot in self.seated_by(player))
        return [s for s in sockets if (len(self._holders(s)) == len(self.board.pieces_in[s])) == finished]

    def foul(self, move: Move, owner: str | None) -> str | None:
        socket = self.board.piece[move.spot.slot].socket
        if owner is None or None in (seat.owner for seat in self.counted.values()):
            return None  # judged again once the players have said whose it is
        if holders := self._holders(socket):
            return None if holders == [owner] else f"the ring of {socket} is {holders[0]}'s"
        if unfinished := self._stones(owner, finished=False):
            return f"{owner} must first finish the doubler {unfinished[0]}"
        if stones := self._stones(owner, finished=True):
            joined = set(stones) & set(self.board.joined[socket])
            return None if joined else f"{socket} is joined to no stone of {owner}'s"
        if self._homes[owner] & set(self.board.socket[socket].sides):
            return None
        return f"{owner}'s first stone must touch {self._home_note(self._homes[owner])}"

    def after_placement(self, move: Move, owner: str | None) -> None:
        if owner is None or self.question():
            return
        socket = self.board.socket[self.board.piece[move.spot.slot].socket]
        stones = self._stones(owner, finished=True)
        if len(self.seated_by(owner)) == 1:
            self._settle_homes(owner, set(socket.sides))
        elif len(self._holders(socket.id)) == 1:
            previous = next(stone for stone in reversed(stones) if stone in self.board.joined[socket.id])
            self._steps[owner].append((previous, socket.id))
        if socket.id in stones and any(OPPOSITE[home] in socket.sides for home in self._homes[owner]):
            self.cross(owner)
        elif self.phase == "playing" and not any(map(self._can_cross, self.players)):
            self._close_round("Nobody can get across")

    def _settle_homes(self, player: str, touched: set[Side]) -> None:
        homes = self._homes[player] = self._homes[player] & touched
        for other in self.players:
            if other != player and not self.setup.sides:
                if len(self.players) == 2:
                    self._homes[other] &= {OPPOSITE[home] for home in homes}
                elif len(homes) == 1:
                    self._homes[other] = self._homes[other] - homes or self._homes[other]

    def _can_cross(self, player: str) -> bool:
        sockets = {self.board.piece[slot].socket for slot in self.slots}
        free = {socket: 0 for socket in sockets if set(self._holders(socket)) <= {player}}
        own = self._stones(player, finished=True) + self._stones(player, finished=False)
        return any(
            shortest_path(self.board, free, own or on_side(self.board, home), OPPOSITE[home])
            for home in self._homes[player]
        )

    def cross(self, player: str) -> None:
        if self._crossed:  # a dead heat reopens the round just closed
            self.round -= self.phase == "between"
        self._crossed.append(player)
        self._won[player] += 1
        self._close_round(f"{listed(self._crossed)} reached the far side")

    def _close_round(self, reason: str) -> None:
        if self.round + 1 < self.rounds:
            self.end_round(f"{reason}. Clear the board and change sides.")
        elif any(self._won.values()):
            self.finish(best(self._won), f"{reason}. {wins(best(self._won))}.")
        else:
            self.finish([], f"{reason}. The game is drawn.", "note")

    def accepts(self, move: Move) -> bool:
        dead_heat = move.action == "place" and move.t_ms == self.time.ended_ms and bool(self._crossed)
        return (dead_heat and self.owner_of(move) not in self._crossed) or super().accepts(move)

    def playable(self, player: str) -> list[Spot]:
        return [spot for spot in super().playable(player) if not self.foul(Move(0, "place", spot.slot), player)]

    def scores(self) -> dict[str, int | None]:
        return dict(self._won)

    def headline(self) -> str:
        return f"Round {self.round + 1} of {self.rounds}" if self.rounds > 1 else self.title

    def _shown_homes(self) -> dict[str, set[Side]]:
        return self._dealt_homes() if self.phase == "between" else self._homes

    def _home_note(self, homes: set[Side]) -> str:
        return "a side" if len(homes) == len(SEATS) else f"the {' or '.join(sorted(homes))} side"

    def detail(self, player: str) -> str:
        won = plural(self._won[player], "round") + " won" if self.rounds > 1 else ""
        home = self._home_note(self._shown_homes()[player])
        return ", ".join(filter(None, [won, f"from {home}", self.face_note(player)]))

    def lights(self, board: int) -> dict[str, Light]:
        """Light each player's own side, until their first stone is down."""
        return {
            socket: Light((self.colour[name],), level=0.3)
            for name, homes in self._shown_homes().items()
            if len(homes) == 1 and (self.phase != "playing" or not self.seated_by(name)) and self.phase != "finished"
            for socket in on_side(self.board, next(iter(homes)))
            if self.phase != "playing" or not self._holders(socket)
        }

    def trails(self) -> list[Trail]:
        return [Trail(steps, self.colour[name]) for name, steps in self._steps.items()]
