"""A reed tray's switches, on the Pi's pins."""

from typing import Any

from hardware.drivers.pins import REED_COLUMNS, REED_ROWS

SWITCHES = len(REED_ROWS) * len(REED_COLUMNS)


class ReedMatrix:
    """Scans 8 x 8 reed switches. Each has a diode, band toward the row, so closed switches make no ghosts."""

    def __init__(self, pin_factory: Any) -> None:
        from gpiozero import InputDevice, OutputDevice

        self._rows = [OutputDevice(pin, active_high=False, pin_factory=pin_factory) for pin in REED_ROWS]
        self._columns = [InputDevice(pin, pull_up=True, pin_factory=pin_factory) for pin in REED_COLUMNS]

    def scan(self) -> frozenset[int]:
        """The closed switches, numbered row by row."""
        closed = []
        for number, row in enumerate(self._rows):
            row.on()
            first = number * len(self._columns)
            closed += [first + offset for offset, column in enumerate(self._columns) if not column.pin.state]
            row.off()
        return frozenset(closed)
