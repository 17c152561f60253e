"""The built-in board, our own design: 49 sockets, of which 12 are doublers, and 61 pieces."""

from functools import cache
from itertools import combinations
from math import cos, dist, radians, sin
from typing import NamedTuple

from hardware.base.board import FORMAT, Board, MagnetCircle, Piece, Point, Role, Sensor, Side, Socket
from hardware.base.pajaggle.outlines import outline

WIDTH_MM, HEIGHT_MM = 216.0, 305.0
COLUMN_MM, ROW_MM = 34.0, 32.5
RING_CIRCLE = MagnetCircle(count=4, radius_mm=11.0)
IN_LINE_MM = (-3.5, 3.5, 7.0)
RING_SENSOR_DEGREES = (90, 120, 150)


class LookAlikeGroup(NamedTuple):
    """Look-alikes: one shape with a tip more or fewer, each with a magnet of its own strength."""

    noun: str
    shape: str
    outer_mm: float
    inner_mm: float
    members: dict[int, str]  # tips: magnet


def _singles(first_tips: int, magnets: str) -> dict[int, str]:
    return {first_tips + step: f"{diameter}x2" for step, diameter in enumerate(magnets)}


FAMILIES = {
    "g": LookAlikeGroup("gear", "gear", 14.0, 11.0, _singles(8, "53846")),
    "h": LookAlikeGroup("small gear", "gear", 11.5, 8.5, _singles(5, "46358")),
    "s": LookAlikeGroup("star", "star", 15.0, 7.5, _singles(5, "63548")),
    "t": LookAlikeGroup("sun", "star", 14.0, 10.5, _singles(10, "48536")),
    "f": LookAlikeGroup("flower", "flower", 14.0, 8.0, _singles(5, "3645")),
    "w": LookAlikeGroup("ripple", "wave", 13.0, 10.0, _singles(6, "5364")),
    "c": LookAlikeGroup("wheel", "cog", 13.0, 8.5, _singles(4, "4635")),
    "k": LookAlikeGroup("spark", "spark", 14.5, 7.0, _singles(4, "5364")),
    "x": LookAlikeGroup("centerpiece", "wave", 15.5, 13.5, {16: "8x2"}),
    # Rings come in pairs: their magnets must be two classes apart.
    "G": LookAlikeGroup("gear ring", "gear", 16.2, 14.0, {12: "3x2", 13: "5x2"}),
    "S": LookAlikeGroup("sun ring", "star", 16.2, 14.0, {15: "5x2", 16: "3x2"}),
    "F": LookAlikeGroup("flower ring", "flower", 16.2, 14.0, {10: "3x2", 11: "5x2"}),
    "W": LookAlikeGroup("ripple ring", "wave", 16.2, 14.0, {8: "5x2", 9: "3x2"}),
    "C": LookAlikeGroup("wheel ring", "cog", 16.2, 14.0, {6: "3x2", 7: "5x2"}),
    "K": LookAlikeGroup("spark ring", "spark", 16.2, 14.0, {12: "3x2", 13: "5x2"}),
    "a": LookAlikeGroup("tiny gear", "gear", 7.8, 5.8, _singles(6, "435")),
    "b": LookAlikeGroup("tiny star", "star", 8.0, 4.6, _singles(5, "354")),
    "d": LookAlikeGroup("tiny flower", "flower", 7.8, 4.8, _singles(4, "543")),
    "e": LookAlikeGroup("tiny ripple", "wave", 7.6, 6.0, _singles(8, "354")),
}

# A family's letter and the count of tips; a doubler is ring+insert. The middle row has the centerpiece.
ROWS = (
    "s6 G12+b5 f7 t11 h6",
    "c5 g9 k4 w8 F10+a7 s8",
    "W8+d5 t13 f5 g11 c7",
    "h8 s5 S15+e8 k6 t10 K13+e10",
    "w6 g12 x16 h5 C6+b7",
    "F11+d4 k7 t14 s9 w9 g8",
    "f6 c4 K12+a6 g10 S16+d6",
    "t12 G13+e9 w7 f8 k5 h9",
    "C7+b6 h7 s7 c6 W9+a8",
)
BARRIERS = "A2-B3 B1-C1 B4-B5 B4-C3 C2-D2 C4-D5 D3-E3 D5-D6 E1-E2 E4-F4 F2-G2 F5-G4 G3-H3 H2-H3 H5-I4"


@cache
def builtin_board() -> Board:
    sockets: list[Socket] = []
    pieces: list[Piece] = []
    for row, codes in enumerate(line.split() for line in ROWS):
        for column, code in enumerate(codes):
            x = WIDTH_MM / 2 + (column - (len(codes) - 1) / 2) * COLUMN_MM
            y = HEIGHT_MM / 2 + (row - (len(ROWS) - 1) / 2) * ROW_MM
            touches: dict[Side, bool] = {
                "north": row == 0,
                "east": column == len(codes) - 1,
                "south": row == len(ROWS) - 1,
                "west": column == 0,
            }
            socket = Socket(f"{chr(ord('A') + row)}{column + 1}", (x, y), tuple(s for s in touches if touches[s]))
            sockets.append(socket)
            roles: tuple[Role, ...] = ("ring", "insert") if "+" in code else ("center" if code[0] == "x" else "single",)
            for role, part in zip(roles, code.split("+"), strict=True):
                pieces.append(_piece(socket, role, part, first_channel=3 * len(pieces)))
    links = tuple((a.id, b.id) for a, b in combinations(sockets, 2) if dist(a.at, b.at) < 1.2 * COLUMN_MM)
    barriers = tuple((pair[:2], pair[3:]) for pair in BARRIERS.split())
    return Board(FORMAT, "Companion board", (WIDTH_MM, HEIGHT_MM), tuple(sockets), tuple(pieces), links, barriers)


def sensor_places_for(centre: Point, circle: MagnetCircle | None) -> list[Point]:
    """The standard pattern: in a line under one magnet, or along a ring's circle of magnets."""
    offsets = [(along, 0.0) for along in IN_LINE_MM]
    if circle:
        radius = circle.radius_mm
        offsets = [(radius * cos(radians(angle)), radius * sin(radians(angle))) for angle in RING_SENSOR_DEGREES]
    return [(round(centre[0] + dx, 2), round(centre[1] + dy, 2)) for dx, dy in offsets]


def _piece(socket: Socket, role: Role, code: str, first_channel: int) -> Piece:
    family, tips = FAMILIES[code[0]], int(code[1:])
    circle = RING_CIRCLE if role == "ring" else None
    return Piece(
        id=socket.id + {"ring": "r", "insert": "i"}.get(role, ""),
        socket=socket.id,
        role=role,
        family=family.noun,
        magnet=family.members[tips],
        magnet_circle=circle,
        sensors=tuple(Sensor(first_channel + n, at) for n, at in enumerate(sensor_places_for(socket.at, circle))),
        outline=outline(family.shape, tips, family.outer_mm, family.inner_mm),
        label=family.noun if role == "center" else f"{family.noun} with {tips} tips",
    )
