"""The shapes that the pieces, the board and the tray must agree on."""

from math import cos, radians, sin, sqrt

import shapely
from shapely import Polygon
from shapely.geometry.base import BaseGeometry

from hardware.base.board import Point
from hardware.base.triazzle.file import Cell, Printed, TriazzleFile
from hardware.base.triazzle.geometry import EDGES, geometry_of_file, toward_edges
from hardware.kit.fit import CLEARANCE_MM
from hardware.kit.formats.sheets import disc

RIB_MM = 1.2  # between two cells; any wider, and the largest disc would lose its cover
LIGHT_MM = 7.0  # the window over an LED, which glows through the paper face
CORNER_MM = 1.5
UPRIGHT = Cell("piece", (0.0, 0.0), "up")  # a piece is drawn like this


def triangle(cell: Cell, side_mm: float, inset_mm: float = 0.0) -> Polygon:
    return Polygon(toward_edges(cell, 2 * inset_mm - side_mm / sqrt(3)))


def pocket(cell: Cell, side_mm: float) -> Polygon:
    return triangle(cell, side_mm, RIB_MM / 2)


def piece_body(side_mm: float, clearance_mm: float = CLEARANCE_MM) -> BaseGeometry:
    return triangle(UPRIGHT, side_mm, RIB_MM / 2 + clearance_mm + CORNER_MM).buffer(CORNER_MM, quad_segs=6)


def led_of(cell: Cell, side_mm: float) -> Point:
    """Where a cell's LED lies: towards the corner opposite the flat edge, since the sensors fill the middle."""
    x, y = toward_edges(cell, -side_mm / 3)[list(EDGES[cell.points]).index("flat")]
    return round(x, 2), round(y, 2)


def edge_middles(cell: Cell, side_mm: float) -> list[Point]:
    return toward_edges(cell, side_mm / sqrt(12))


def printed_place(file: TriazzleFile, frog: Printed) -> tuple[Point, int]:
    """The middle of the edge beyond which this half lies, and the direction in which it lies."""
    cell = geometry_of_file(file).cell[frog.cell]
    edges = EDGES[cell.points]
    return edge_middles(cell, file.side_mm)[list(edges).index(frog.edge)], edges[frog.edge]


def frog_room(at: Point, degrees: float, side_mm: float) -> BaseGeometry:
    """What half a frog may cover, from the middle of an edge."""
    reach, along, across = side_mm / sqrt(12), cos(radians(degrees)), sin(radians(degrees))
    beyond = shapely.LineString([at, (at[0] + along * side_mm, at[1] + across * side_mm)])
    return disc(at, 2 * reach) & beyond.buffer(side_mm, cap_style="flat")


def drawn_area(file: TriazzleFile) -> BaseGeometry:
    frogs = [frog_room(*printed_place(file, frog), file.side_mm) for frog in file.printed]
    return shapely.GeometryCollection([*(triangle(cell, file.side_mm) for cell in file.cells), *frogs])
