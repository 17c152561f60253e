"""Proposing ids, links and sides from where the sockets are."""

from collections.abc import Sequence
from itertools import combinations
from string import ascii_uppercase

import numpy as np

from hardware.base.board import Point, Side
from hardware.base.magnets import Floats

LINK_REACH = 1.3  # times the distance to the nearest socket; a square grid's diagonals are at 1.41


def _distances(places: Sequence[Point]) -> Floats:
    points = np.array(places) @ [1, 1j]
    return np.asarray(np.abs(points[:, None] - points) + np.diag(np.full(len(places), np.inf)))


def pitch_of(places: Sequence[Point]) -> float:
    return float(np.median(_distances(places).min(axis=1))) if len(places) > 1 else 30.0


def propose_ids(places: Sequence[Point]) -> list[str]:
    """An id for each socket: a letter for its row from the north, and a number from the west."""
    rows: list[list[int]] = []
    height = 0.55 * pitch_of(places)
    for index in sorted(range(len(places)), key=lambda index: places[index][1]):
        if not rows or places[index][1] - places[rows[-1][0]][1] > height:
            rows.append([])
        rows[-1].append(index)
    ids = [""] * len(places)
    for row, members in enumerate(rows):
        for column, index in enumerate(sorted(members, key=lambda index: places[index][0])):
            ids[index] = f"{ascii_uppercase[row % 26] * (row // 26 + 1)}{column + 1}"
    return ids


def propose_links(places: Sequence[Point]) -> list[tuple[int, int]]:
    """The pairs of near neighbours with no third socket between them."""
    distances = _distances(places)
    reach = LINK_REACH * np.maximum(distances.min(axis=1), pitch_of(places))
    return [
        (a, b)
        for a, b in combinations(range(len(places)), 2)
        if distances[a, b] < max(reach[a], reach[b])
        and (distances[a] ** 2 + distances[b] ** 2).min() > distances[a, b] ** 2
    ]


def propose_sides(places: Sequence[Point]) -> list[tuple[Side, ...]]:
    """The sides that each socket touches: it is among the outermost, and no other stands in between."""
    points, pitch = np.array(places) @ [1, 1j], pitch_of(places)
    headings: dict[Side, complex] = {"north": -1j, "east": 1, "south": 1j, "west": -1}

    def touches(point: complex, heading: complex) -> bool:
        others = (points - point) / heading
        ahead = (others.real > 0.3 * pitch) & (np.abs(others.imag) < 0.65 * pitch)
        return not ahead.any() and bool(others.real.max() < 0.9 * pitch)

    return [tuple(side for side, heading in headings.items() if touches(point, heading)) for point in points]
