"""The supply's budget at its worst, and what a meter should show when a new board is first switched on."""

from pathlib import Path
from typing import NamedTuple

from hardware.base.pajaggle.tray_layout import TrayLayout
from hardware.drivers.leds import IDLE_MILLIAMPS
from hardware.kit.formats.text import markdown_table, write_text
from hardware.kit.pcb import catalogue

SUPPLY_AMPERES, SUPPLY_VOLTS = 4.0, (4.75, 5.25)
SENSOR_MILLIAMPS = (2.0, 10.0)  # from the newest chips' usual current to the oldest's highest
OTHER_MILLIAMPS = (5.0, 45.0)  # the dividers, the power light and the regulator's own current
RAIL_VOLTS = 1.24 * (1 + catalogue.R_3K3.amount / catalogue.R_2K.amount)
RAIL_TOLERANCE = 0.035
DROPOUT_VOLTS, HOTTEST_JUNCTION_C = 0.6, 125.0
# These are guesses.
FEED_OHMS = 0.25  # the lead, the fuse, a warm transistor, the tracks and the links
DEGREES_PER_WATT, AIR_C = 20.0, 35.0


class SensorSupply(NamedTuple):
    """What the regulator must bear for this many sensors."""

    sensors: int

    @property
    def milliamps(self) -> tuple[float, float]:
        least, most = (self.sensors * each + rest for each, rest in zip(SENSOR_MILLIAMPS, OTHER_MILLIAMPS, strict=True))
        return least, most

    @property
    def watts(self) -> float:
        """The most heat that the regulator sheds, which is when the feed loses nothing."""
        return (SUPPLY_VOLTS[1] - RAIL_VOLTS) * self.milliamps[1] / 1000

    @property
    def junction_c(self) -> float:
        return AIR_C + DEGREES_PER_WATT * self.watts

    @property
    def lowest_input_volts(self) -> float:
        return SUPPLY_VOLTS[0] - FEED_OHMS * self.milliamps[1] / 1000

    @property
    def spare_volts(self) -> float:
        return self.lowest_input_volts - DROPOUT_VOLTS - RAIL_VOLTS * (1 + RAIL_TOLERANCE)

    @property
    def summary(self) -> str:
        return (
            f"At worst the sensors draw {self.milliamps[1] / 1000:.2f} A. The regulator then sheds {self.watts:.1f} W, "
            f"reaches a guessed {self.junction_c:.0f} °C of the {HOTTEST_JUNCTION_C:.0f} allowed, and has "
            f"{self.spare_volts:.2f} V to spare."
        )


def write_checklist(path: Path, layout: TrayLayout) -> None:
    supply = SensorSupply(len(layout.sensors))
    least, most = (each + len(layout.leds) * IDLE_MILLIAMPS for each in supply.milliamps)
    low, high = (RAIL_VOLTS * (1 + way * RAIL_TOLERANCE) for way in (-1, 1))
    five_volts = f"{SUPPLY_VOLTS[0] - 0.1:.2f} to {SUPPLY_VOLTS[1]:.2f} V"
    short = "Look for a solder bridge or a part turned round"
    steps = [
        ("Nothing connected", "Each part's dot against the silkscreen", "They agree", "Ask the assembler"),
        ("", "Ohms from GND to VIN, to 5V and to 3V3", "Over 20 each, and rising", short),
        ("", "The supply's wires, before they go in", "5 V, and you know which is plus", "Use another supply"),
        ("Supply on +5V IN and GND", "The POWER light", "Lit", "Swap the wires: a reversed supply does no harm"),
        ("", "The supply's current", f"{least:.0f} to {most:.0f} mA", f"Switch off. {short}"),
        ("", "VIN", f"{supply.lowest_input_volts:.2f} to {SUPPLY_VOLTS[1]:.2f} V", "Check F1 and Q1"),
        ("", "5V", five_volts, "Check F2 and Q2"),
        ("", "3V3", f"{low:.2f} to {high:.2f} V", "Switch off. Check U1 and the two resistors beside it"),
        ("", "HALF", "Half of 3V3, within 0.01 V", "Check the two 0.1% resistors"),
        ("", "Any sensor's pin 2, with no magnet near", "Half of 3V3, within 0.1 V", "Solder that sensor again"),
        ("", "U1 after ten minutes", f"Up to {supply.watts:.1f} W of heat. Do not touch it", "Uncover its vents"),
        ("Supply off, flashed Pico in, its USB at the word USB, supply on", "python3 start.py doctor",
         "It finds the Pico and its sensors", "Follow its advice"),
        ("The companion running", "SEL", "Between 0.5 and 3 V, as it switches", "Check the Pico's sockets"),
        ("", "The page /test, with a magnet over each sensor", "That sensor moves most", "Channel 7 is H7, and so on"),
        ("Supply off, strip on FRAME, supply on", "The LEDs, in a game", "The sockets and the strip light",
         "The fault is at the first dark LED, or the one before"),
    ]  # fmt: skip
    write_text(
        path,
        "# First power-up",
        "Take these steps in order, and stop at the first that fails. Measure volts with the black probe in the test "
        f"point GND. Use a regulated supply of 5 V and {SUPPLY_AMPERES:g} A: a weaker one may not blow a fuse, and "
        "more than 5.3 V can destroy the LEDs. The readings are computed; no such board has been measured.",
        markdown_table(("With", "Check", "Expect", "If not"), steps),
    )
