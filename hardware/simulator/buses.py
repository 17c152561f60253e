"""A simulated Pi's buses and pins, with the LEDs and the display that listen on them."""

from collections.abc import Callable, Set
from functools import cached_property
from types import SimpleNamespace
from typing import Any

import numpy as np

from hardware.drivers import pins
from hardware.drivers.buses import close_devices
from hardware.drivers.buttons import PINS, ButtonName
from hardware.drivers.led_layouts import Pixel

GLYPHS = {
    0x00: " ", 0x3F: "0", 0x06: "1", 0x5B: "2", 0x4F: "3", 0x66: "4", 0x6D: "5", 0x7D: "6", 0x07: "7", 0x7F: "8",
    0x6F: "9", 0x77: "A", 0x7C: "b", 0x39: "C", 0x5E: "d", 0x79: "E", 0x71: "F", 0x3D: "G", 0x76: "H", 0x30: "I",
    0x1E: "J", 0x38: "L", 0x54: "n", 0x5C: "o", 0x73: "P", 0x67: "q", 0x50: "r", 0x78: "t", 0x3E: "U", 0x1C: "u",
    0x6E: "y", 0x75: "K", 0x40: "-",
}  # fmt: skip


class _Lockable:
    def try_lock(self) -> bool:
        return True

    def unlock(self) -> None:
        """Only one driver is on each bus."""


class LedBus(_Lockable):
    """A WS2812 strip listening on SPI: each byte is one pulse, and a long pulse is a 1."""

    def __init__(self) -> None:
        self._written = b""

    def configure(self, baudrate: int, **mode: int) -> None:
        self._nanoseconds_per_bit = 1e9 / baudrate

    def write(self, data: bytes) -> None:
        self._written = bytes(data)

    @property
    def pixels(self) -> list[Pixel]:
        pulses = np.frombuffer(self._written.strip(b"\0"), np.uint8)
        if not len(pulses):
            return []
        high_ns = np.unpackbits(pulses).reshape(-1, 8).sum(axis=1) * self._nanoseconds_per_bit
        return [(red, green, blue) for green, red, blue in np.packbits(high_ns > 500).reshape(-1, 3).tolist()]


class DisplayBus(_Lockable):
    """An HT16K33 with four digits and a colon."""

    def __init__(self) -> None:
        self._memory = bytes(16)
        self._oscillating = self._lit = False

    def writeto(self, address: int, data: bytes, start: int = 0, end: int | None = None) -> None:
        if address != pins.TIMER_ADDRESS:
            raise OSError("no device at this address")
        message = bytes(data[start:end])
        if len(message) > 1 and message[0] == 0:
            self._memory = message[1:]
        elif message and message[0] & 0xF0 == 0x20:
            self._oscillating = bool(message[0] & 1)
        elif message and message[0] & 0xF0 == 0x80:
            self._lit = bool(message[0] & 1)

    @property
    def text(self) -> str:
        if not (self._oscillating and self._lit):
            return ""
        digits = [
            GLYPHS.get(byte & 0x7F, "?") + "." * (byte >> 7) for byte in (self._memory[at] for at in (0, 2, 6, 8))
        ]
        text = "".join([*digits[:2], ":" * bool(self._memory[4] & 2), *digits[2:]]).strip()
        return text.replace("5", "S") if sum(map(str.isalpha, text)) > 1 else text  # the two share their segments


class SimulatedBuses:
    """A Pi's SPI, I2C and GPIO pins, which decode what the real drivers write."""

    def __init__(self, closed_reeds: Callable[[], Set[int]] = frozenset) -> None:
        self.leds, self.display = LedBus(), DisplayBus()
        self.board = SimpleNamespace(SPI=lambda: self.leds, I2C=lambda: self.display)
        self._closed_reeds = closed_reeds

    @cached_property
    def pin_factory(self) -> Any:
        from gpiozero.pins.mock import MockFactory, MockPWMPin

        closed_reeds, low_rows = self._closed_reeds, set[int]()

        class Pin(MockPWMPin):  # type: ignore[misc]
            """A mock pin that keeps no history, and takes part in the diode matrix."""

            def _change_state(self, value: float) -> bool:
                changed: bool = super()._change_state(value)
                self.clear_states()
                if (number := int(self.info.name[4:])) in pins.REED_ROWS:
                    (low_rows.discard if value else low_rows.add)(pins.REED_ROWS.index(number))
                return changed

            def _get_state(self) -> float:
                if (column := columns.get(self.info.name)) is None:
                    return float(self._state)
                return not any(row * len(columns) + column in closed_reeds() for row in low_rows)

        columns = {f"GPIO{number}": column for column, number in enumerate(pins.REED_COLUMNS)}
        factory = MockFactory(pin_class=Pin)
        factory.reset()  # gpiozero shares pins between all factories of a process
        return factory

    def close(self) -> None:
        close_devices(self.pin_factory)

    def set_button(self, name: ButtonName, down: bool) -> None:
        pin = self.pin_factory.pin(PINS[name])
        pin.drive_low() if down else pin.drive_high()
