"""Land patterns, drawn from the packages' dimensions. Millimetres, seen from above."""

from typing import NamedTuple

from hardware.base.board import Point
from hardware.base.pajaggle.tray_layout import LED_MM, SENSOR_HEIGHT_MM


class Land(NamedTuple):
    """The copper for one pin of a package."""

    number: int
    at: Point
    size: Point
    drill: float = 0.0


class Package(NamedTuple):
    """A part's body and lands."""

    name: str
    lands: tuple[Land, ...]
    body: Point
    courtyard: Point
    height: float
    mark: Point | None = None  # a dot of silkscreen beside pin 1
    reel_turn: int = 0  # JLCPCB's angle for the part when ours is 0


def _two_rows(pins: int, pitch: float, span: float, size: Point, drill: float = 0.0) -> tuple[Land, ...]:
    """The lands of a package with two rows of pins, numbered anticlockwise from the north-west."""
    rows = [(row - (pins / 2 - 1) / 2) * pitch for row in range(pins // 2)]
    places = [(-span / 2, y) for y in rows] + [(span / 2, y) for y in reversed(rows)]
    return tuple(Land(number, at, size, drill) for number, at in enumerate(places, 1))


def _two_ends(name: str, span: float, size: Point, body: Point, height: float, polar: bool = False) -> Package:
    length, width = span + size[0] + 0.4, max(size[1], body[1]) + 0.4
    mark = (-length / 2 - 0.25, 0) if polar else None
    return Package(name, _two_rows(2, 0, span, size), body, (length, width), height, mark)


def _terminal(ways: int) -> Package:
    lands = tuple(Land(way + 1, (5.08 * (way - (ways - 1) / 2), 0), (2.6, 2.6), 1.4) for way in range(ways))
    return Package(f"Terminal-5.08-{ways}", lands, (5.08 * ways, 10.0), (5.08 * ways + 1, 10.4), 14.2)


# The courtyard is tight because two of these stand 3.5 mm apart.
SOT_23 = Package(
    "SOT-23",
    (Land(1, (-1.0, -0.95), (1.3, 0.6)), Land(2, (-1.0, 0.95), (1.3, 0.6)), Land(3, (1.0, 0), (1.3, 0.6))),
    body=(1.3, 2.92),
    courtyard=(3.4, 3.2),
    height=SENSOR_HEIGHT_MM,
    reel_turn=180,
)
TSSOP_24 = Package("TSSOP-24", _two_rows(24, 0.65, 5.8, (1.5, 0.4)), (4.4, 7.8), (7.7, 8.3), 1.1, (-2.9, -4.3), 270)
SOIC_14 = Package("SOIC-14", _two_rows(14, 1.27, 5.1, (1.8, 0.6)), (3.9, 8.65), (7.4, 9.2), 1.75, (-2.6, -4.7), 270)
LED_2020 = Package(
    "LED-2020", _two_rows(4, 1.1, 1.83, (0.7, 0.7)), LED_MM[:2], (2.8, 2.2), LED_MM[2], (-0.9, -1.25), reel_turn=180
)
TO_263 = Package(
    "TO-263-5",
    (
        *(Land(number, (-5.8, 1.7 * (number - 3)), (4.4, 1.1)) for number in range(1, 6)),
        Land(3, (3.3, 0), (9.4, 10.8)),  # the tab
    ),
    body=(15.2, 10.2),
    courtyard=(16.4, 11.2),
    height=4.8,
    reel_turn=180,
)
PICO_ON_SOCKETS = Package(
    "Pico-on-sockets", _two_rows(40, 2.54, 17.78, (1.7, 1.7), 1.0), (21, 51), (21.6, 53.6), 15.0, (-8.89, -25.8)
)
TERMINAL_2, TERMINAL_3 = _terminal(2), _terminal(3)
TEST_HOLE = Package("Test-point", (Land(1, (0, 0), (2.0, 2.0), 1.0),), (2.0, 2.0), (2.6, 2.6), 0.0)
CHIP_0603 = _two_ends("0603", 1.6, (0.9, 0.95), (1.6, 0.8), 0.9)
LED_0603 = _two_ends("LED-0603", 1.6, (0.9, 0.95), (1.6, 0.8), 0.9, polar=True)
CHIP_1206 = _two_ends("1206", 2.9, (1.2, 1.8), (3.2, 1.6), 0.8)
CASE_3216 = _two_ends("Tantalum-3216", 2.7, (1.4, 1.35), (3.2, 1.6), 1.8, polar=True)
CASE_3528 = _two_ends("Tantalum-3528", 3.0, (1.4, 2.4), (3.5, 2.8), 2.1, polar=True)
