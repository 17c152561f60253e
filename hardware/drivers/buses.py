"""The pins, SPI and I2C through which the drivers reach their devices."""

import importlib
import os
from contextlib import chdir
from functools import cached_property
from pathlib import Path
from threading import Lock
from typing import Any, Literal, Protocol

GpioBackend = Literal["lgpio", "rpigpio"]
HEADER_LABELS = ("pinctrl-bcm2835", "pinctrl-bcm2711", "pinctrl-rp1")
DEVICES = Path("/dev")
GPIO_REMEDY = "Install the pi extra, and add this user to the gpio group."


class Buses(Protocol):
    """The GPIO pins, SPI and I2C that the drivers use, real or simulated."""

    @property
    def pin_factory(self) -> Any: ...

    @property
    def board(self) -> Any:
        """Blinka's `board` module, or something with its `SPI()` and `I2C()`."""

    def close(self) -> None:
        """Give the pins back."""


class PiBuses:
    """A real Pi's pins and buses, each opened when it is first needed."""

    def __init__(self, backend: GpioBackend, writable_folder: Path) -> None:
        self._backend, self._writable_folder = backend, writable_folder
        self._factory: Any = None
        self._opening = Lock()  # each output opens on its own thread, and they share one working directory

    @property
    def pin_factory(self) -> Any:
        """The pins, through the chosen back end alone. Left to itself, gpiozero would try the others."""
        with self._opening:
            if self._factory is None:
                with chdir(self._writable_folder):  # lgpio makes a pipe in the working directory
                    pins = importlib.import_module(f"gpiozero.pins.{self._backend}")
                    lgpio = self._backend == "lgpio"
                    self._factory = pins.LGPIOFactory(header_chip()) if lgpio else pins.RPiGPIOFactory()
            return self._factory

    @cached_property
    def board(self) -> Any:
        os.environ["BLINKA_SKIP_DEPENDENCY_CHECK"] = "1"  # or Blinka stops to offer installing packages
        with self._opening, chdir(self._writable_folder):
            return importlib.import_module("board")

    def close(self) -> None:
        factory, self._factory = self._factory, None
        if factory:
            close_devices(factory)
            factory.close()


def header_chip(devices: Path = DEVICES) -> int:
    """Find the GPIO chip behind the 40 pins. gpiozero would guess 0 or 4, but on a Pi 5 it varies by kernel."""
    import gpiod

    for path in sorted(devices.glob("gpiochip*")):
        with gpiod.Chip(str(path)) as chip:
            if chip.get_info().label in HEADER_LABELS:
                return int(path.name.removeprefix("gpiochip"))
    raise OSError("no GPIO chip belongs to a Raspberry Pi's pins")


def close_devices(factory: Any) -> None:
    """Close every device on a factory's pins. Until then gpiozero keeps them reserved, for all its factories."""
    for holder in [holder for holders in factory._reservations.values() for holder in holders]:
        if device := holder():
            device.close()
