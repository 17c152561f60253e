"""Boards with other sizes, layouts and outlines than the built-in one."""

from itertools import combinations
from math import dist

import numpy as np

from hardware.base.board import FORMAT, Board, Piece, Socket
from hardware.base.pajaggle.outlines import PROFILES, outline


def random_board(seed, size_mm=None):
    random = np.random.default_rng([seed, 1])
    size_mm = size_mm or [(216, 305), (305, 216), (200, 200), (180, 260)][random.integers(4)]
    pitch = random.uniform(28, 42)
    places = _places(random.choice(["staggered", "square", "scattered"]), size_mm, pitch, random)
    sockets = [Socket(f"S{number}", (round(x, 2), round(y, 2))) for number, (x, y) in enumerate(places)]
    pieces = []
    for socket in sockets:
        family, points = _outline(pitch * random.uniform(0.3, 0.46), random)
        pieces.append(Piece(socket.id, socket.id, "single", family, outline=points))
    links = [(a.id, b.id) for a, b in combinations(sockets, 2) if dist(a.at, b.at) < 1.2 * pitch]
    barriers = [link for link in links if random.random() < 0.12]
    return Board(FORMAT, f"Random {seed}", size_mm, tuple(sockets), tuple(pieces), tuple(links), tuple(barriers))


def _places(layout, size_mm, pitch, random):
    margin = pitch / 2 + 6
    width, height = size_mm[0] - margin, size_mm[1] - margin
    if layout == "scattered":
        places = []
        for place in random.uniform(margin, (width, height), (3000, 2)).tolist():
            if all(dist(place, other) >= pitch for other in places):
                places.append(place)
        return places
    rows = np.arange(margin, height, pitch * (0.88 if layout == "staggered" else 1))
    shifts = [pitch / 2 * (row % 2) * (layout == "staggered") for row in range(len(rows))]
    return [
        (float(x), float(y)) for y, s in zip(rows, shifts, strict=True) for x in np.arange(margin + s, width, pitch)
    ]


def _outline(outer_mm, random):
    family = str(random.choice([*PROFILES, "lobes", "polygon"]))
    tips, inner_mm = int(random.integers(4, 13)), max(6.0, outer_mm * random.uniform(0.55, 0.85))
    if family in PROFILES:
        points = np.array(outline(family, tips, outer_mm, inner_mm)) @ [1, 1j]
    elif family == "polygon":
        points = outer_mm * np.exp(2j * np.pi * np.arange(tips // 2 + 2) / (tips // 2 + 2))
    else:
        angles, tips = np.linspace(0, 2 * np.pi, 180, endpoint=False), tips // 2
        points = (
            outer_mm * (0.8 + 0.14 * np.cos(tips * angles) + 0.06 * np.sin(2 * tips * angles)) * np.exp(1j * angles)
        )
    points = points * np.exp(1j * random.uniform(0, 2 * np.pi))
    return family, tuple((round(point.real, 2), round(point.imag, 2)) for point in points.tolist())
