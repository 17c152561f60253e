"""Checks a Triazzle file and makes a board of it, with a socket for each cell. Also our own built-in one."""

import re
from collections import Counter
from functools import cache
from itertools import combinations
from math import ceil, cos, dist, radians, sin, sqrt
from statistics import fmean
from typing import ClassVar

from msgspec import field
from msgspec.structs import replace

from firmware_bridge.pico.wiring import MAX_CHANNELS
from hardware.base.board import FORMAT, Board, BoardKind, Piece, Point, Sensor, Socket, turned_about
from hardware.base.errors import InputError
from hardware.base.events import FAMILY_KEY, Pose
from hardware.base.triazzle.file import Cell, Colour, Printed, TriazzleFile
from hardware.base.triazzle.geometry import EDGES, TriazzleGeometry, geometry_of_file, layout_of, toward_edges

KIND_MAGNETS = ("3x2", "4x2", "6x2")  # far enough apart that a stack of one kind never reads as the next
MAGNET_INSET_MM = 4.5
RIM_MM = 12.0
OFF_SYMMETRY_MM = 0.1  # how far a cell may lie from where the turned section has its sensors

SIDE_MM = 36.0
KINDS = ("spotted", "striped", "plain")
LAYOUTS = (
    ("plain tail", "plain tail", "plain head"),
    ("plain tail", "striped tail", "striped tail"),
    ("plain tail", "spotted tail", "plain head"),
    ("plain tail", "spotted head", "spotted tail"),
    ("plain tail", "spotted head", "striped head"),
    ("striped tail", "spotted tail", "striped head"),
    ("striped tail", "spotted head", "striped head"),
    ("spotted tail", "striped head", "spotted head"),
    ("striped head", "plain head", "plain head"),
)
PRINTED = ("striped head", "spotted tail", "plain head")


class TriazzleBoard(Board, frozen=True, kw_only=True):
    """A board with a socket and a slot for each triangular cell."""

    kind: ClassVar[BoardKind] = "triazzle"

    design: TriazzleFile = field(name=FAMILY_KEY)

    @property
    def puzzle(self) -> object:
        return self.design.layouts, self.design.printed

    @property
    def pieces_to_solve(self) -> int:
        return len(self.design.layouts)

    @property
    def summary(self) -> str:
        solutions = zip(self.design.colours, geometry_of(self).solutions, strict=True)
        ways = ", ".join(f"{colour.name} {len(found)}" for colour, found in solutions)
        return f"{len(self.sockets)} cells. Solutions, counted up to 100: {ways}"

    def has_pose(self, pose: Pose) -> bool:
        return len(pose) == 3 and layout_of(pose) in geometry_of(self).layouts

    def parse_pose(self, text: str) -> Pose:
        return geometry_of(self).parse(re.split("[/,]", text))

    def pose_text(self, pose: Pose) -> str:
        return "/".join(map(geometry_of(self).name_of, pose))


def geometry_of(board: Board) -> TriazzleGeometry:
    assert isinstance(board, TriazzleBoard), "a set-up is checked against its board before its game is made"
    return geometry_of_file(board.design)


def board_of(file: TriazzleFile) -> TriazzleBoard:
    _check_cells(file)
    geometry, side = geometry_of_file(file), file.side_mm
    _check_play(geometry)
    cells = sorted(file.cells, key=lambda cell: (_row(cell, side), cell.at[0]))
    pieces = []
    for number, cell in enumerate(cells):
        places = toward_edges(cell, side / sqrt(12) - MAGNET_INSET_MM)
        sensors = tuple(Sensor(3 * number + edge, (round(x, 2), round(y, 2))) for edge, (x, y) in enumerate(places))
        corners = toward_edges(Cell(cell.id, (0, 0), cell.points), -side / sqrt(3))
        outline = tuple((round(x, 2), round(y, 2)) for x, y in corners)
        label = f"cell {cell.id}"
        pieces.append(Piece(cell.id, cell.id, "single", "cell", sensors=sensors, outline=outline, label=label))
    width, height = (max(cell.at[axis] for cell in cells) + side / sqrt(3) + RIM_MM for axis in (0, 1))
    links = tuple(
        (cell.id, beyond[0]) for cell in cells if cell.points == "up" for beyond in geometry.across[cell.id] if beyond
    )
    sockets = tuple(Socket(cell.id, cell.at) for cell in cells)
    size = (round(width, 1), round(height, 1))
    board = TriazzleBoard(
        FORMAT, file.name, size, sockets, tuple(pieces), links, (), file.piece_thickness_mm, file.gap_mm, design=file
    )
    return _with_turned_section(board) if file.turned_section else board


def turning_point(board: Board) -> Point | None:
    """The point about which the first of two sections turns into the second, if there is one."""
    sections, cells = tray_sections(board), geometry_of(board).cell
    if len(sections) != 2 or len(sections[0]) != len(sections[1]):
        return None
    pairs = [(cells[one.id], cells[other.id]) for one, other in zip(board.pieces, board.pieces[::-1], strict=True)]
    sums = [(one.at[0] + other.at[0], one.at[1] + other.at[1]) for one, other in pairs]
    x, y = (fmean(along) for along in zip(*sums, strict=True))
    if any(one.points == other.points for one, other in pairs) or any(
        dist(it, (x, y)) > OFF_SYMMETRY_MM for it in sums
    ):
        return None
    return round(x / 2, 2), round(y / 2, 2)


def _with_turned_section(board: TriazzleBoard) -> TriazzleBoard:
    """The board with each southern sensor wired like the northern one that turns into it."""
    if not (middle := turning_point(board)):
        raise InputError("turned_section needs a tray of two sections, whose cells lie the same when turned round")
    half = len(board.pieces) // 2

    def rewired(sensor: Sensor, twin: Piece) -> Sensor:
        same = min(twin.sensors, key=lambda it: dist(turned_about(middle, it.at), sensor.at))
        return Sensor(3 * half + same.channel, sensor.at)

    south = (
        replace(cell, sensors=tuple(rewired(sensor, twin) for sensor in cell.sensors))
        for cell, twin in zip(board.pieces[half:], reversed(board.pieces[:half]), strict=True)
    )
    return replace(board, pieces=(*board.pieces[:half], *south))


def tray_sections(board: Board) -> list[tuple[Piece, ...]]:
    """The cells of each Pico, from north to south: whole rows, shared out as evenly as they allow.

    Within a section they are in the order of their channels, which is also that of their LEDs.
    """
    geometry = geometry_of(board)
    if len(geometry.file.kinds) > len(KIND_MAGNETS):
        raise InputError(f"sensors tell {len(KIND_MAGNETS)} kinds of frog apart, and {board.name!r} has more")
    rows: dict[int, list[Piece]] = {}
    for piece in board.pieces:
        rows.setdefault(_row(geometry.cell[piece.id], geometry.file.side_mm), []).append(piece)
    most = MAX_CHANNELS // 3
    share = len(board.pieces) / ceil(len(board.pieces) / most)
    sections: list[tuple[Piece, ...]] = [()]
    for row in rows.values():
        if len(sections[-1]) >= share or len(sections[-1]) + len(row) > most:
            sections.append(())
        sections[-1] += tuple(row)
    return [tuple(sorted(section, key=lambda cell: cell.channels)) for section in sections]


def _row(cell: Cell, side_mm: float) -> int:
    """A number for the cell's row, from its top, which cells that point up and down share."""
    top = cell.at[1] - side_mm / sqrt(3 if cell.points == "up" else 12)
    return round(top / 5)


def _check_cells(file: TriazzleFile) -> None:
    for fault, names in (
        ("the cell id {} is used twice", [cell.id for cell in file.cells]),
        ("two colours are called {}", [colour.name for colour in file.colours]),
        ("two kinds of frog are called {}", file.kinds),
    ):
        name, times = Counter(map(str.casefold, names)).most_common(1)[0]
        if times > 1:
            raise InputError(fault.format(name))
    for one, other in combinations(file.cells, 2):
        if dist(one.at, other.at) < file.side_mm / 2:  # neighbours are 0.58 of a side apart
            raise InputError(f"cells {one.id} and {other.id} overlap; check their places, and side_mm")
    spaces = [cell for colour in file.colours for cell in colour.home]
    if len(set(spaces)) < len(spaces):
        raise InputError("two homes share a cell")
    for colour in file.colours:
        for what, cells in (("home", colour.home), ("puzzle space", colour.puzzle)):
            if unknown := set(cells) - {cell.id for cell in file.cells}:
                raise InputError(f"{colour.name}'s {what} names the unknown cell {min(unknown)}")
            if len(set(cells)) != len(file.layouts) or len(cells) != len(file.layouts):
                raise InputError(
                    f"{colour.name}'s {what} needs {len(file.layouts)} different cells, one for each layout"
                )


def _check_play(geometry: TriazzleGeometry) -> None:
    if len(set(geometry.layouts)) < len(geometry.layouts):
        raise InputError("two layouts are the same piece, turned")
    if cut_off := geometry.cell.keys() - geometry.steps_to([geometry.file.cells[0].id]):
        raise InputError(f"cell {min(cut_off)} does not adjoin the rest; check its place, and side_mm")
    for colour, line_up, solutions in zip(geometry.file.colours, geometry.line_ups, geometry.solutions, strict=True):
        if not line_up:
            raise InputError(f"{colour.name} cannot set up: the layouts do not all match in that home")
        if not solutions:
            raise InputError(f"{colour.name}'s puzzle has no solution; check the layouts and the printed frogs")


def star_file(layouts: tuple[tuple[str, str, str], ...], printed: tuple[str, ...]) -> TriazzleFile:
    """A six-pointed star of 108 cells. Homes are its south, north-west and north-east points."""
    height = SIDE_MM * sqrt(3) / 2
    middle = (RIM_MM + 4.5 * SIDE_MM + SIDE_MM * (1 / sqrt(3) - 0.5), RIM_MM + 6 * height)
    cells = []
    for row, count in enumerate((1, 3, 5, 17, 15, 13, 13, 15, 17, 5, 3, 1)):
        starts_up = row in (0, 1, 2, 6, 7, 8)
        for column in range(count):
            up = starts_up == (column % 2 == 0)
            at = (middle[0] + (column - count // 2) * SIDE_MM / 2, RIM_MM + (row + (2 if up else 1) / 3) * height)
            name = f"{chr(ord('A') + row)}{column + 1}"
            cells.append(Cell(name, (round(at[0], 2), round(at[1], 2)), "up" if up else "down"))

    def turned(at: tuple[float, float], degrees: int) -> tuple[float, float]:
        x, y, angle = at[0] - middle[0], at[1] - middle[1], radians(degrees)
        return middle[0] + x * cos(angle) - y * sin(angle), middle[1] + x * sin(angle) + y * cos(angle)

    def cell_at(at: tuple[float, float]) -> Cell:
        return min(cells, key=lambda cell: dist(cell.at, at))

    north, colours, frogs = cells[:9], [], []
    for name, degrees in (("Green", 0), ("Blue", 120), ("Orange", 240)):
        home, puzzle = (tuple(cell_at(turned(cell.at, degrees + half)).id for cell in north) for half in (180, 0))
        colours.append(Colour(name, home, puzzle))
        for (index, facing), frog in zip(((0, -30), (1, 210), (8, -30)), printed, strict=True):
            cell = cell_at(turned(north[index].at, degrees))
            edge = next(name for name, angle in EDGES[cell.points].items() if (angle - facing - degrees) % 360 == 0)
            frogs.append(Printed(cell.id, edge, frog))
    return TriazzleFile(
        FORMAT, "triazzle", "Frog star", SIDE_MM, KINDS, layouts, tuple(colours), tuple(frogs), tuple(cells)
    )


@cache
def builtin_triazzle_board() -> Board:
    return board_of(star_file(LAYOUTS, PRINTED))
