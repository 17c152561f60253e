"""The parts that a tray is made of. Every price is a guess."""

from typing import Literal, NamedTuple

from hardware.kit.pcb import packages, symbols
from hardware.kit.pcb.packages import Package
from hardware.kit.pcb.symbols import Symbol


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
    return PartType("R", value, order_number, stock_number, usd, packages.CHIP_0603, symbols.RESISTOR, amount=ohms)


def _fuse(amperes: float, order_number: str, stock_number: str) -> PartType:
    value = f"{amperes:g} A"
    return PartType("F", value, order_number, stock_number, 0.08, packages.CHIP_1206, symbols.FUSE, amount=amperes)


SENSOR = PartType("H", "DRV5055A1", "DRV5055A1QDBZR", "C962987", 0.42, packages.SOT_23, symbols.SENSOR)
MULTIPLEXER = PartType("M", "74HC4067PW", "74HC4067PW,118", "C179326", 0.50, packages.TSSOP_24, symbols.MULTIPLEXER)
LED = PartType("L", "WS2812B-2020", "WS2812B-2020-V6", "C52917434", 0.08, packages.LED_2020, symbols.PIXEL)
LEVEL_SHIFTER = PartType("U", "74AHCT125", "SN74AHCT125DR", "C155176", 0.45, packages.SOIC_14, symbols.LEVEL_SHIFTER)
REGULATOR = PartType("U", "MIC29302WU", "MIC29302WU-TR", "C11149", 2.00, packages.TO_263, symbols.REGULATOR)
TRANSISTOR = PartType("Q", "AO3401A", "AO3401A", "C15127", 0.07, packages.SOT_23, symbols.TRANSISTOR)
POWER_LIGHT = PartType("D", "Red", "KT-0603R", "C2286", 0.01, packages.LED_0603, symbols.LAMP)
SENSORS_FUSE = _fuse(3, "0466003.NRHF", "C14165")
LIGHTS_FUSE = _fuse(1.5, "046601.5NRHF", "C187598")
INPUT_BULK = PartType(
    "C", "10 uF 16 V", "TAJA106K016RNJ", "C7171", 0.12, packages.CASE_3216, symbols.POLAR_CAPACITOR, amount=10e-6
)
OUTPUT_BULK = PartType(
    "C", "100 uF 6.3 V", "TAJB107K006RNJ", "C16133", 0.25, packages.CASE_3528, symbols.POLAR_CAPACITOR, amount=100e-6
)
BYPASS = PartType(
    "C", "100 nF", "CC0603KRX7R9BB104", "C14663", 0.003, packages.CHIP_0603, symbols.CAPACITOR, amount=100e-9
)
GROUND_LINK = PartType("R", "0R", "1206W4F0000T5E", "C17888", 0.005, packages.CHIP_1206, symbols.RESISTOR)
R_100 = _resistor("100R", 100, "0603WAF1000T5E", "C22775")
R_1K = _resistor("1k", 1000, "0603WAF1001T5E", "C21190")
R_2K = _resistor("2k", 2000, "0603WAF2001T5E", "C22975")
R_3K3 = _resistor("3.3k", 3300, "0603WAF3301T5E", "C22978")
R_10K = _resistor("10k", 10_000, "0603WAF1002T5E", "C25804")
R_MATCHED = _resistor("1k 0.1%", 1000, "RT0603BRD071KL", "C110776", 0.03)

INLET = PartType(
    "J", "Screw terminal, 2 ways", "WJ500V-5.08-2P", "C8465", 0.40, packages.TERMINAL_2, symbols.INLET, "by hand"
)
FRAME = PartType(
    "J", "Screw terminal, 3 ways", "WJ500V-5.08-3P", "C72334", 0.50, packages.TERMINAL_3, symbols.FRAME, "by hand"
)
# What is soldered here is the pair of sockets. The Pico plugs into them afterwards.
PICO_SOCKETS = PartType(
    "A",
    "Two 1 x 20 sockets for the Pico",
    "KH-2.54FH-1X20P-H8.5",
    "C2905423",
    0.40,
    packages.PICO_ON_SOCKETS,
    symbols.PICO,
    "by hand",
)
TEST_POINT = PartType("TP", "Test point", "", "", 0.0, packages.TEST_HOLE, symbols.TEST_POINT, "never")
