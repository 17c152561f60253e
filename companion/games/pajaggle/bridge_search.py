"""Block-N-Bridge by Monte Carlo tree search.

Two things make it strong on few playouts. Playouts take a winning socket and block a losing one, since the game is a
race. And a move is first judged by every playout in which it was made at any time (rapid action value estimation).
"""

from collections.abc import Callable
from random import Random

import numpy as np

from companion.games.pajaggle.strategy import Position, members

RAVE_BIAS = 0.002
EXPAND_AFTER = 2
DRAW = -1


class Round:
    """A round as bit masks. A player's `fronts` are the sockets that touch each side, or their chain from it."""

    __slots__ = ("bare", "free", "fronts", "neighbours", "rings", "turn", "usable")

    def __init__(self, position: Position) -> None:
        self.neighbours, self.bare, self.turn = position.neighbours, position.doublers, 0
        self.free = (1 << len(position.sockets)) - 1
        self.rings, self.usable, self.fronts = [0, 0], [0, 0], [list(position.sides), list(position.sides)]
        for socket, owners in enumerate(position.owners):
            for self.turn in owners:
                self.play(socket)
        self.turn = position.turn

    def copy(self) -> "Round":
        other = Round.__new__(Round)
        other.neighbours, other.bare, other.free, other.turn = self.neighbours, self.bare, self.free, self.turn
        other.rings, other.usable, other.fronts = self.rings[:], self.usable[:], [self.fronts[0][:], self.fronts[1][:]]
        return other

    def winning(self, player: int) -> int:
        north, south, west, east = self.fronts[player]
        return (north & south | west & east) & self.free & ~self.bare

    def play(self, socket: int) -> None:
        bit, mover = 1 << socket, self.turn
        self.turn = other = 1 - mover
        if bit & self.bare:
            self.bare ^= bit
            self.rings[mover] |= bit
            return
        self.free ^= bit
        neighbours = self.neighbours
        for player in (mover, other) if bit & self.rings[other] else (mover,):
            self.usable[player] = usable = self.usable[player] | bit
            fronts = self.fronts[player]
            for side, front in enumerate(fronts):
                reached = bit & front
                while reached:
                    lowest = reached & -reached
                    near = neighbours[lowest.bit_length() - 1]
                    reached = reached ^ lowest | near & usable & ~front
                    fronts[side] = front = front | near

    def options(self) -> int:
        """The sockets worth playing when the mover cannot win at once; none if the round is lost."""
        threats = self.winning(1 - self.turn)
        if not threats:
            return self.free
        # An insert in the threatening player's own ring would only complete their bridge.
        return 0 if threats & (threats - 1) or threats & self.rings[1 - self.turn] else threats

    def play_out(self, order: list[int], played: list[list[int]]) -> int:
        """Play on in this order wherever nothing is forced; gives the winner."""
        while self.free:
            mover = self.turn
            if winning := self.winning(mover):
                played[mover].append(winning.bit_length() - 1)
                return mover
            options = self.options()
            if not options:
                return 1 - mover
            socket = options.bit_length() - 1 if options != self.free else order.pop()
            while not self.free >> socket & 1:
                socket = order.pop()
            played[mover].append(socket)
            self.play(socket)
        return DRAW


class Node:
    """One move in the search tree, and how its playouts have gone."""

    __slots__ = ("barred", "children", "rave_visits", "rave_wins", "visits", "wins")

    def __init__(self, options: int, sockets: int) -> None:
        self.barred = np.full(sockets, -9.0)
        self.barred[list(members(options))] = 0
        self.visits, self.wins = np.zeros(sockets), np.zeros(sockets)
        self.rave_visits, self.rave_wins = np.full(sockets, 8.0), np.full(sockets, 6.0)  # hopeful, so all get tried
        self.children: dict[int, Node] = {}

    def select(self) -> int:
        rave_weight = 1 / (1 + RAVE_BIAS * self.rave_visits)
        values = (self.wins + rave_weight * self.rave_wins) / (self.visits + rave_weight * self.rave_visits)
        return int((values + self.barred).argmax())


def search(position: Position, go_on: Callable[[], bool], rng: Random) -> int:
    start, sockets, moves = Round(position), len(position.sockets), position.moves()
    options = start.options()
    if forced := start.winning(start.turn) or (options if options & (options - 1) == 0 else 0):
        return forced.bit_length() - 1
    if not options:  # lost, unless the other player overlooks it
        return next(members(start.winning(1 - start.turn) & ~start.rings[1 - start.turn] or start.free))
    root, shuffler = Node(options, sockets), np.random.default_rng(rng.getrandbits(64))
    while True:
        for order in shuffler.permuted(np.tile(moves, (8, 1)), axis=1).tolist():
            _simulate(root, start.copy(), order)
        if not go_on():
            return int((root.visits + root.rave_wins / root.rave_visits + root.barred).argmax())


def _simulate(root: Node, state: Round, order: list[int]) -> None:
    played: list[list[int]] = [[], []]
    path, node = [], root
    while True:
        socket, mover = node.select(), state.turn
        path.append((node, socket, mover, len(played[mover])))
        played[mover].append(socket)
        state.play(socket)
        if socket not in node.children:
            options = 0 if state.winning(state.turn) else state.options()
            if not options or node.visits[socket] < EXPAND_AFTER:
                break
            node.children[socket] = Node(options, len(node.visits))
        node = node.children[socket]
    winner = state.play_out(order, played)
    for node, socket, mover, first in path:
        reward, later = 0.5 if winner == DRAW else float(winner == mover), np.array(played[mover][first:])
        node.visits[socket] += 1
        node.rave_visits[later] += 1
        if reward:
            node.wins[socket] += reward
            node.rave_wins[later] += reward
