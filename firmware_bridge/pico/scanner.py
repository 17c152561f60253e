from array import array

from . import wiring
from .viper import micropython

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# A step of the route is one word: microseconds to wait, the multiplexers' pins, then a command for the ADC.
PINS_SHIFT, COMMAND_SHIFT = 10, 18
STEP_US = 3  # beside the wait
ADC_ON, ADC_CONVERT, ADC_INPUT_SHIFT = 0b001, 0b101, 12
SELECT_BITS = len(wiring.SELECT_PINS)
ALL_BANKS_OFF = (1 << len(wiring.BANK_ENABLE_PINS)) - 1 << SELECT_BITS
REST = ALL_BANKS_OFF << PINS_SHIFT | ADC_ON << COMMAND_SHIFT
CATCH_UP_US = 3 * wiring.SCAN_PERIOD_US


class Scanner:
    """Scans the multiplexed hall sensors at a steady pace, each scan running while the one before is being sent."""

    def __init__(self, time: "Any", sampler: "Any", channels: int, settle_us: int) -> None:
        """Plan the route, with the references last. `sampler` follows it by itself and fills a buffer."""
        self._time, self._sampler = time, sampler
        self._route = _route(wiring.addresses_for(channels), settle_us)
        count = wiring.CHANNELS_PER_ADDRESS * (wiring.addresses_for(channels) + 1)
        self.codes, self._filling = array("H", [0] * count), array("H", [0] * count)
        self.ground_at = count - wiring.CHANNELS_PER_ADDRESS
        self._scan_us = STEP_US * len(self._route) + settle_us * count // wiring.CHANNELS_PER_ADDRESS
        self._due = time.ticks_us()
        sampler.load(self._route, count)
        self._start()

    @micropython.native
    def take(self) -> int:
        """Put the finished scan into `codes` and begin the next. Gives the ticks at mid-scan."""
        ended = self._sampler.finish()
        self.codes, self._filling = self._filling, self.codes
        self._start()
        stamp: int = self._time.ticks_add(ended, -(self._scan_us >> 1))
        return stamp

    @micropython.native
    def _start(self) -> None:
        """Start the next scan. Its route opens with a rest, so that the scan is fresh when it is due."""
        time = self._time
        now = time.ticks_us()
        rest_us = time.ticks_diff(self._due, now)
        if not -CATCH_UP_US < rest_us < wiring.SCAN_PERIOD_US:
            self._due, rest_us = now, 0
        self._due = time.ticks_add(self._due, wiring.SCAN_PERIOD_US)
        half = rest_us >> 1 if rest_us > 0 else 0  # one step cannot wait a whole period
        self._route[0] = self._route[1] = REST | half
        self._sampler.start(self._filling, time.ticks_add(now, 2 * half + self._scan_us))


def _route(addresses: int, settle_us: int) -> "array[int]":
    route, enabled = array("I", [REST]), None
    for address in list(range(addresses)) + [wiring.REFERENCE_ADDRESS]:
        bank, select = divmod(address, wiring.INPUTS_PER_CHIP)
        if bank != enabled:  # one bank goes off before the next comes on
            route.append(REST)
            enabled = bank
        pins = (ALL_BANKS_OFF ^ 1 << SELECT_BITS + bank) | select
        for chip in range(wiring.CHANNELS_PER_ADDRESS):
            command = ADC_CONVERT | chip << ADC_INPUT_SHIFT
            route.append((0 if chip else settle_us) | pins << PINS_SHIFT | command << COMMAND_SHIFT)
    return route
