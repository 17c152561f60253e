from .frames import LONGEST_RECEIVED
from .viper import micropython, ptr8

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

BYTE_US, LATCH_US = 10, 350


class PixelBuffer:
    """The LEDs' colours. They are sent as far as the last that changed, since those beyond keep what they show."""

    def __init__(self, time: "Any", pin: "Any") -> None:
        self.unsent = 0
        self._time, self._pin = time, pin
        self._bytes = bytearray(LONGEST_RECEIVED)
        self._size = self._started_at = self._busy_us = 0

    def put(self, source: bytearray, start: int, size: int, place: int) -> None:
        if size > 0 and place + size <= LONGEST_RECEIVED:
            _copy(source, start, size, self._bytes, place)
            self.unsent = max(self.unsent, place + size)
            self._size = max(self._size, self.unsent)

    def darken(self) -> None:
        self.put(bytearray(self._size), 0, self._size, 0)

    def send(self) -> None:
        """Send the changed colours, unless the LEDs are still taking the frame before."""
        now = self._time.ticks_us()
        if self.unsent and not 0 <= self._time.ticks_diff(now, self._started_at) < self._busy_us:
            self._pin.start(self._bytes, self.unsent)
            self._started_at, self._busy_us, self.unsent = self._time.ticks_us(), self.unsent * BYTE_US + LATCH_US, 0


@micropython.viper
def _copy(source: ptr8, start: int, size: int, target: ptr8, place: int):  # type: ignore[no-untyped-def]
    for at in range(size):
        target[place + at] = source[start + at]
