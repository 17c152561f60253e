"""What a hall tray must carry and where, for the circuit board and the dock alike. Millimetres, as in a board file."""

from typing import NamedTuple

from hardware.base.board import Board, Point, Sensor

THICKNESS_MM = 1.6
SENSOR_HEIGHT_MM = 1.12  # a SOT-23 at its tallest
SENSOR_ELEMENT_MM = 0.45  # from the top of the package down to the Hall element
LED_MM = (2.2, 2.0, 0.84)  # its body from west to east, from north to south, and its height; it shines upwards
MOUNTING_HOLE_MM = 3.2
SCREW_HEAD_MM = 6.5
MARGIN_MM = 8.0  # beyond the game board, for the screws
WING_MM = 42.0  # more on the east, for the Pico, the regulator and the connectors


class TrayLayout(NamedTuple):
    """One circuit board with one Pico."""

    name: str
    area: tuple[float, float, float, float]  # west, north, east, south of the part that the game board covers
    sensors: tuple[Sensor, ...]  # channels count from 0 on each tray
    leds: tuple[Point, ...]  # each under its window, in the order of their chain
    gap_mm: float
    piece_thickness_mm: float
    margins: tuple[float, float] = (MARGIN_MM, MARGIN_MM)  # north and south; 0 where another tray adjoins

    @property
    def outline(self) -> tuple[float, float, float, float]:
        west, north, east, south = self.area
        return west - MARGIN_MM, north - self.margins[0], east + MARGIN_MM + WING_MM, south + self.margins[1]

    @property
    def mounting_holes(self) -> list[Point]:
        west, north, east, south = self.area
        middle = (north + south) / 2
        rows = (north + 10, middle, south - 10) if south - north >= 40 else (middle,)
        return [(x, y) for x in (west - MARGIN_MM / 2, east + MARGIN_MM / 2) for y in rows]


def tray_for(board: Board) -> TrayLayout:
    """The tray under a board whose sensors are planned."""
    places = tuple(socket.at for socket in board.sockets)
    sensors = tuple(sensor for piece in board.pieces for sensor in piece.sensors)
    return TrayLayout(board.name, (0, 0, *board.size_mm), sensors, places, board.gap_mm, board.piece_thickness_mm)
