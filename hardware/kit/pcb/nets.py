"""The names of the signals and the blocks, and which multiplexer input each channel uses."""

from typing import NamedTuple

from firmware_bridge.pico import wiring

SUPPLY_BLOCK, PICO_BLOCK, LIGHTS_BLOCK = "Supply", "Pico", "Lights"  # sheets of the schematic
HALF_RAIL = "HALF_RAIL"
LED_PREFIX = "LED"  # of every net that carries the LEDs' data at 5 V


class Chip(NamedTuple):
    """One multiplexer, by its bank and column."""

    bank: int
    column: int  # which ADC pin it feeds

    @property
    def block(self) -> str:
        return f"Bank {self.bank}"

    @property
    def number(self) -> int:
        return self.bank * wiring.CHANNELS_PER_ADDRESS + self.column + 1


def input_of(channel: int) -> tuple[Chip, int]:
    address, column = divmod(channel, wiring.CHANNELS_PER_ADDRESS)
    bank, select = divmod(address, wiring.INPUTS_PER_CHIP)
    return Chip(bank, column), select


def channel(number: int) -> str:
    return f"CH{number}"


def select(bit: int) -> str:
    return f"SELECT{bit}"


def enable(bank: int) -> str:
    return f"ENABLE{bank}"


def adc(column: int) -> str:
    return f"ADC{column}"


def gpio(number: int) -> str:
    return f"GP{number}"


def led_data(position: int) -> str:
    return f"{LED_PREFIX}{position}"
