"""The turn game of joining one's two sides of the board with a chain of pieces."""

from itertools import pairwise

from companion.games.core.moves import Move, Spot
from companion.games.core.setup import HouseRule, Setup
from companion.games.core.view import Trail
from companion.games.core.words import plural
from companion.games.pajaggle import bridge_search
from companion.games.pajaggle.paths import OPPOSITE, on_side, shortest_path
from companion.games.pajaggle.strategy import StrategyGame
from hardware.base.board import Board, Side
from hardware.base.lights import Light

BRIDGE_POINTS = 10
CROSSINGS: tuple[Side, ...] = ("north", "west")


class BlockNBridge(StrategyGame):
    name = "block-n-bridge"
    title = "Block-N-Bridge"
    short_name = "brdG"
    menu_order = 11
    how_to_play = (
        "Take turns seating one piece of your colour, to build a chain between opposite sides or to cut your rival's. "
        "Barriers break a chain, and a doubler in both colours serves you both. "
        "A bridge scores 10, plus 1 for each socket that is yours alone. The first to 50 wins."
    )
    search = staticmethod(bridge_search.search)
    score_unit = "points"
    player_limits = (2, 2)
    house_rules = (HouseRule("points", "Points to win", 50, limits=(1, 500)),)

    def __init__(self, board: Board, setup: Setup) -> None:
        super().__init__(board, setup)
        self.points = dict.fromkeys(self.players, 0)
        self._starter = 0
        self._bridge: tuple[str, list[str]] | None = None

    def begin_round(self) -> None:
        self._starter, self._bridge = self.turn, None

    def usable(self, player: str) -> dict[str, int]:
        """The sockets that can carry this player's bridge, each with its worth: a wild doubler has none."""
        worth = {}
        for socket in {self.board.piece[spot.slot].socket for spot in self.seated_by(player)}:
            seats = [self.counted.get(Spot(0, piece.id)) for piece in self.board.pieces_in[socket]]
            if all(seats):
                worth[socket] = int(all(seat and seat.owner == player for seat in seats))
        return worth

    def bridge(self, player: str) -> tuple[list[str], int] | None:
        worth = self.usable(player)
        paths = [shortest_path(self.board, worth, on_side(self.board, side), OPPOSITE[side]) for side in CROSSINGS]
        bridges = [(path, BRIDGE_POINTS + sum(worth[socket] for socket in path)) for path in paths if path]
        return min(bridges, key=lambda bridge: (len(bridge[0]), -bridge[1]), default=None)

    def after_placement(self, move: Move, owner: str) -> None:
        for builder in sorted(self.players, key=lambda name: name != owner):
            if bridge := self.bridge(builder):
                self._score(builder, *bridge, helped=builder != owner)
                return
        if self.is_full():
            self.turn = 1 - self._starter
            self.end_round(f"The board is full with no bridge, so nobody scores. {self.mover} starts the next round.")

    def _score(self, builder: str, path: list[str], points: int, helped: bool) -> None:
        self.points[builder] += points
        self._bridge, self.turn = (builder, path), 1 - self.players.index(builder)
        how = f"That insert completes {builder}'s bridge" if helped else f"{builder} builds a bridge"
        text = f"{how} from {path[0]} to {path[-1]}: {BRIDGE_POINTS} + {points - BRIDGE_POINTS} points."
        if self.points[builder] >= int(self.rule("points")):
            self.finish([builder], f"{text} {builder} wins with {self.points[builder]}.")
        else:
            self.end_round(f"{text} {self.mover} starts the next round.")

    def scores(self) -> dict[str, int | None]:
        return dict(self.points)

    def detail(self, player: str) -> str:
        return plural(self.points[player], "point")

    def lights(self, board: int) -> dict[str, Light]:
        if self._bridge is None:
            return super().lights(board)
        builder, path = self._bridge
        present = {self.board.piece[spot.slot].socket for spot in self.physical}
        light = Light((self.colour[builder],), point=True, meaning="path")
        return dict.fromkeys(path, light) if present.issuperset(path) else {}

    def trails(self) -> list[Trail]:
        return [Trail(list(pairwise(self._bridge[1])), self.colour[self._bridge[0]])] if self._bridge else []
