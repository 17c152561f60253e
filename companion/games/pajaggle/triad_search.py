"""Triad by sampling: fill the board at random many times, and play the socket whose owner does best."""

from collections.abc import Callable
from random import Random

from companion.games.pajaggle.strategy import Position


def search(position: Position, go_on: Callable[[], bool], rng: Random) -> int:
    moves, seats, me = position.moves(), position.players, position.turn
    leads, counts = dict.fromkeys(moves, 0.0), dict.fromkeys(moves, 0)
    total = samples = 0.0
    while True:
        for _ in range(8):
            rng.shuffle(moves)
            pieces = [[held.count(seat) for held in position.owners] for seat in range(seats)]
            for step, socket in enumerate(moves):
                pieces[(me + step) % seats][socket] += 1
            points = [_rough_points(own, position.neighbours) for own in pieces]
            lead = points[me] - max(points[:me] + points[me + 1 :])
            total, samples = total + lead, samples + 1
            for socket in moves[::seats]:
                leads[socket] += lead
                counts[socket] += 1
        if not go_on():
            return max(leads, key=lambda socket: (leads[socket] + total / samples) / (counts[socket] + 1))


def _rough_points(pieces: list[int], neighbours: tuple[int, ...]) -> float:
    """A quick estimate of a player's points, as if every three pieces of a group made a triad."""
    left, points = sum(1 << socket for socket, count in enumerate(pieces) if count), 0.0
    while left:
        frontier, size = left & -left, 0
        while frontier:
            lowest = frontier & -frontier
            socket = lowest.bit_length() - 1
            left ^= lowest
            size += pieces[socket]
            frontier = (frontier | neighbours[socket]) & left
        points += size // 3 * (size // 3 + 1) / 2
    return points
