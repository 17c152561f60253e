"""The parts that a tray is made of, and their land patterns in millimetres from above. Every price is a guess."""

from typing import Literal, NamedTuple

from hardware.base.board import Point
from hardware.base.pajaggle.tray_layout import LED_MM, SENSOR_HEIGHT_MM
from hardware.kit.pcb import symbols
from hardware.kit.pcb.symbols import Symbol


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


class PartType(NamedTuple):
    """One part that can be ordered, with its package and pins."""

    prefix: str
    value: str
    order_number: str  # its maker's
    stock_number: str  # JLCPCB's and LCSC's
    unit_usd: float
    package: Package
    symbol: Symbol
    soldered: Literal["by machine", "by hand", "never"] = "by machine"
    amount: float = 0.0  # ohms, farads or a fuse's amperes


def _resistor(value: str, ohms: float, order_number: str, stock_number: str, usd: float = 0.003) -> PartType:
    return PartType("R", value, order_number, stock_number, usd, CHIP_0603, symbols.RESISTOR, amount=ohms)


def _fuse(amperes: float, order_number: str, stock_number: str) -> PartType:
    value = f"{amperes:g} A"
    return PartType("F", value, order_number, stock_number, 0.08, CHIP_1206, symbols.FUSE, amount=amperes)


SENSOR = PartType("H", "DRV5055A1", "DRV5055A1QDBZR", "C962987", 0.42, SOT_23, symbols.SENSOR)
MULTIPLEXER = PartType("M", "74HC4067PW", "74HC4067PW,118", "C179326", 0.50, TSSOP_24, symbols.MULTIPLEXER)
LED = PartType("L", "WS2812B-2020", "WS2812B-2020-V6", "C52917434", 0.08, LED_2020, symbols.PIXEL)
LEVEL_SHIFTER = PartType("U", "74AHCT125", "SN74AHCT125DR", "C155176", 0.45, SOIC_14, symbols.LEVEL_SHIFTER)
REGULATOR = PartType("U", "MIC29302WU", "MIC29302WU-TR", "C11149", 2.00, TO_263, symbols.REGULATOR)
TRANSISTOR = PartType("Q", "AO3401A", "AO3401A", "C15127", 0.07, SOT_23, symbols.TRANSISTOR)
POWER_LIGHT = PartType("D", "Red", "KT-0603R", "C2286", 0.01, LED_0603, symbols.LAMP)
SENSORS_FUSE = _fuse(3, "0466003.NRHF", "C14165")
LIGHTS_FUSE = _fuse(1.5, "046601.5NRHF", "C187598")
INPUT_BULK = PartType(
    "C", "10 uF 16 V", "TAJA106K016RNJ", "C7171", 0.12, CASE_3216, symbols.POLAR_CAPACITOR, amount=10e-6
)
OUTPUT_BULK = PartType(
    "C", "100 uF 6.3 V", "TAJB107K006RNJ", "C16133", 0.25, CASE_3528, symbols.POLAR_CAPACITOR, amount=100e-6
)
BYPASS = PartType("C", "100 nF", "CC0603KRX7R9BB104", "C14663", 0.003, CHIP_0603, symbols.CAPACITOR, amount=100e-9)
GROUND_LINK = PartType("R", "0R", "1206W4F0000T5E", "C17888", 0.005, CHIP_1206, symbols.RESISTOR)
R_100 = _resistor("100R", 100, "0603WAF1000T5E", "C22775")
R_1K = _resistor("1k", 1000, "0603WAF1001T5E", "C21190")
R_2K = _resistor("2k", 2000, "0603WAF2001T5E", "C22975")
R_3K3 = _resistor("3.3k", 3300, "0603WAF3301T5E", "C22978")
R_10K = _resistor("10k", 10_000, "0603WAF1002T5E", "C25804")
R_MATCHED = _resistor("1k 0.1%", 1000, "RT0603BRD071KL", "C110776", 0.03)

INLET = PartType("J", "Screw terminal, 2 ways", "WJ500V-5.08-2P", "C8465", 0.40, TERMINAL_2, symbols.INLET, "by hand")
FRAME = PartType("J", "Screw terminal, 3 ways", "WJ500V-5.08-3P", "C72334", 0.50, TERMINAL_3, symbols.FRAME, "by hand")
# What is soldered here is the pair of sockets. The Pico plugs into them afterwards.
PICO_SOCKETS = PartType(
    "A",
    "Two 1 x 20 sockets for the Pico",
    "KH-2.54FH-1X20P-H8.5",
    "C2905423",
    0.40,
    PICO_ON_SOCKETS,
    symbols.PICO,
    "by hand",
)
TEST_POINT = PartType("TP", "Test point", "", "", 0.0, TEST_HOLE, symbols.TEST_POINT, "never")
