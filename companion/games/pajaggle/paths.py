"""Ways across a board."""

from collections.abc import Iterable, Mapping
from heapq import heappop, heappush

from hardware.base.board import Board, Side

OPPOSITE: dict[Side, Side] = {"north": "south", "south": "north", "east": "west", "west": "east"}


def on_side(board: Board, side: Side) -> list[str]:
    return [socket.id for socket in board.sockets if side in socket.sides]


def shortest_path(board: Board, worth: Mapping[str, int], starts: Iterable[str], goal: Side) -> list[str] | None:
    """The path of joined sockets among `worth` with the fewest sockets, and among those the most worth."""
    queue = sorted((1, -worth[start], [start]) for start in starts if start in worth)
    reached = set()
    while queue:
        length, minus_worth, path = heappop(queue)
        if path[-1] in reached:
            continue
        reached.add(path[-1])
        if goal in board.socket[path[-1]].sides:
            return path
        for neighbour in board.joined[path[-1]]:
            if neighbour in worth and neighbour not in reached:
                heappush(queue, (length + 1, minus_worth - worth[neighbour], [*path, neighbour]))
    return None
