"""The turn game of making groups of three joined pieces, and the search for the most such groups."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from companion.games.core.moves import Move, Spot
from companion.games.core.setup import Setup, best
from companion.games.core.view import Trail
from companion.games.core.words import plural
from companion.games.pajaggle import triad_search
from companion.games.pajaggle.strategy import StrategyGame, members
from hardware.base.board import Board
from hardware.base.lights import Light

Trio = tuple[int, int, int]  # the first is connected to the other two

Sockets = tuple[str, str, str]


class TriadPacker:
    """Finds the most triads that fit in each group of pieces: an exact maximum packing of three-vertex paths.

    The problem is NP-hard, but boards are small and thin. Sets of pieces are bit masks. The search branches on the
    piece with the fewest neighbours, splits what is left into groups, and remembers what it has proved about each.
    """

    def __init__(self, neighbours: Sequence[int]) -> None:
        self._neighbours = neighbours
        self._best: dict[int, tuple[Trio, ...]] = {}

    def groups(self, mask: int) -> Iterator[int]:
        neighbours = self._neighbours
        while mask:
            group = frontier = mask & -mask
            while frontier:
                lowest = frontier & -frontier
                reached = neighbours[lowest.bit_length() - 1] & mask & ~group
                group |= reached
                frontier = frontier ^ lowest | reached
            yield group
            mask &= ~group

    def pack(self, group: int) -> tuple[Trio, ...]:
        """The best packing of one connected group."""
        if group.bit_count() < 3:
            return ()
        if group not in self._best:
            self._best[group] = self._search(group)
        return self._best[group]

    def _search(self, group: int) -> tuple[Trio, ...]:
        degrees = {piece: (self._neighbours[piece] & group).bit_count() for piece in members(group)}
        if forced := self._forced_triad(group, degrees):
            options: list[Trio | None] = [forced]
        else:
            options = [*self._triads_with(min(degrees, key=degrees.__getitem__), group, degrees), None]
        best: tuple[Trio, ...] = ()
        for triad in options:
            taken: tuple[Trio, ...] = (triad,) if triad else ()
            used = sum(1 << piece for piece in triad) if triad else 1 << min(degrees, key=degrees.__getitem__)
            parts = sorted(self.groups(group & ~used), key=int.bit_count)
            bound = len(taken) + sum(part.bit_count() // 3 for part in parts)
            for part in parts:
                if bound <= len(best):
                    break
                packed = self.pack(part)
                taken += packed
                bound -= part.bit_count() // 3 - len(packed)
            best = max(best, taken, key=len)
            if len(best) == len(degrees) // 3:
                break
        return best

    def _forced_triad(self, group: int, degrees: dict[int, int]) -> Trio | None:
        """A triad that some best packing has, if any: two pieces that reach the rest only through the third."""
        neighbours, ends = self._neighbours, dict[int, int]()
        for piece, degree in degrees.items():
            if degree > 2:
                continue
            near = list(members(neighbours[piece] & group))
            if degree == 1:
                if degrees[near[0]] == 2:
                    return near[0], piece, (neighbours[near[0]] & group & ~(1 << piece)).bit_length() - 1
                if near[0] in ends:
                    return near[0], piece, ends[near[0]]
                ends[near[0]] = piece
            elif neighbours[near[0]] >> near[1] & 1 and 2 in (degrees[near[0]], degrees[near[1]]):
                return piece, near[0], near[1]
        return None

    def _triads_with(self, piece: int, group: int, degrees: dict[int, int]) -> list[Trio]:
        """The triads that hold this piece. Those that use up the least connected pieces come first."""
        near = list(members(self._neighbours[piece] & group))
        triads = {frozenset((piece, a, b)): (piece, a, b) for a in near for b in near if a < b}
        for middle in near:
            for far in members(self._neighbours[middle] & group & ~(1 << piece)):
                triads.setdefault(frozenset((piece, middle, far)), (middle, piece, far))
        return sorted(triads.values(), key=lambda triad: sum(degrees[member] for member in triad))


class Tally(NamedTuple):
    """One player's triads, in the groups that are linked."""

    groups: list[list[Sockets]]  # the triads of each connected group; the first socket of each is its middle

    @property
    def points(self) -> int:
        return sum(len(group) * (len(group) + 1) // 2 for group in self.groups)

    @property
    def most_linked(self) -> int:
        return max(map(len, self.groups), default=0)


@lru_cache(maxsize=256)
def tally(sockets: tuple[str, ...], neighbours: tuple[int, ...]) -> Tally:
    packer = TriadPacker(neighbours)
    packings = [packer.pack(group) for group in packer.groups((1 << len(sockets)) - 1)]
    return Tally([[(sockets[a], sockets[b], sockets[c]) for a, b, c in triads] for triads in packings if triads])


class Triad(StrategyGame):
    name = "triad"
    title = "Triad"
    short_name = "trIA"
    menu_order = 10
    how_to_play = (
        "Take turns seating one piece of your colour. Three of yours that touch, with no barrier between, make a "
        "triad, and triads that touch score more: 1, 3, 6, 10 and so on. A doubler in one colour counts as two "
        "pieces; in two colours it counts for both."
    )
    search = staticmethod(triad_search.search)
    score_unit = "points"
    player_limits = (2, 4)
    usual_players = 3

    def __init__(self, board: Board, setup: Setup) -> None:
        super().__init__(board, setup)
        self._tallies: dict[str, tuple[list[Spot], Tally]] = {}

    def after_placement(self, move: Move, owner: str) -> None:
        if self.is_full():
            tied = len(best(self.scores())) > len(self.leaders())
            self.end_as_it_stands("The board is full" + (", and the most linked triads break the tie" if tied else ""))

    def tally(self, player: str) -> Tally:
        """A player's triads. A view asks many times, so the last answer is kept."""
        seated, known = self.seated_by(player), self._tallies.get(player)
        if known is None or known[0] != seated:
            known = self._tallies[player] = seated, self._tally_of(seated)
        return known[1]

    def _tally_of(self, seated: list[Spot]) -> Tally:
        sockets = tuple(sorted(self.board.piece[spot.slot].socket for spot in seated))
        pieces_in: dict[str, int] = {}
        for index, socket in enumerate(sockets):
            pieces_in[socket] = pieces_in.get(socket, 0) | 1 << index
        neighbours = tuple(
            sum(pieces_in.get(near, 0) for near in (socket, *self.board.joined[socket])) & ~(1 << index)
            for index, socket in enumerate(sockets)
        )
        return tally(sockets, neighbours)

    def scores(self) -> dict[str, int | None]:
        return {name: self.tally(name).points for name in self.players}

    def leaders(self) -> list[str]:
        return best({name: (self.tally(name).points, self.tally(name).most_linked) for name in self.players})

    def detail(self, player: str) -> str:
        found = self.tally(player)
        groups = " + ".join(map(str, sorted(map(len, found.groups), reverse=True)))
        source = f" from {groups} {'triad' if groups == '1' else 'triads'}" if groups else ""
        return plural(found.points, "point") + source

    def lights(self, board: int) -> dict[str, Light]:
        """Light the sockets that scored, once the game is over."""
        if self.phase != "finished":
            return super().lights(board)
        triads = [triad for name in self.players for group in self.tally(name).groups for triad in group]
        colours = self.pieces.colours[0]
        return {socket: Light(colours[socket], point=True, meaning="path") for triad in triads for socket in triad}

    def trails(self) -> list[Trail]:
        trails = []
        for name in self.players:
            triads = [triad for group in self.tally(name).groups for triad in group]
            inner = [(middle, end) for middle, *ends in triads for end in ends]
            trails += [Trail(inner, self.colour[name]), Trail(self._links(name, inner), self.colour[name], faint=True)]
        return trails

    def _links(self, player: str, inner: list[tuple[str, str]]) -> list[tuple[str, str]]:
        """Just enough lines to show what ties the triads of each group together."""
        own = sorted({self.board.piece[spot.slot].socket for spot in self.seated_by(player)})
        cluster = {socket: {socket} for socket in own}
        links = []
        for first, second in [*inner, *((a, b) for a in own for b in self.board.joined[a] if b in cluster)]:
            if cluster[first] is not cluster[second]:
                cluster |= dict.fromkeys(merged := cluster[first] | cluster[second], merged)
                links.append((first, second))
        linked = [group[0][0] for group in self.tally(player).groups if len(group) > 1]
        return [link for link in links if link not in inner and not cluster[link[0]].isdisjoint(linked)]
