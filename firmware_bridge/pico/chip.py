"""The lowest layer, which only a Pico has: its PIO, DMA, ADC and USB port. The simulator stands in for this file."""

import io
import os
import select
import sys
import time

import machine
import rp2
from uctypes import addressof

from . import wiring
from .viper import micropython

ADC, ADC_REQUEST = (0x400A0000, 48) if "RP2350" in os.uname().machine else (0x4004C000, 36)
ADC_FIFO_CONTROL, ADC_FIFO = ADC + 8, ADC + 12
FIFO_FOR_DMA, FIFO_EMPTY = 0x01000009, 0x100
LED_MACHINE, SCAN_MACHINE, PUSH_REQUESTS = 0, 1, 4  # a machine's number is also its request for more data
COUNT_AND_START, WRITE_AND_START, READ_AND_START = 7, 11, 15  # among a DMA channel's registers
OVERDUE_US = 5000
READ_SIZE = 32  # enough for a change of one LED, and short enough to keep no scan waiting


@rp2.asm_pio(out_init=(rp2.PIO.OUT_HIGH,) * 8, out_shiftdir=rp2.PIO.SHIFT_RIGHT, autopull=True)
def _follow_route():
    """The PIO program of a scan: switch, wait, hand over the ADC's command, and let it convert. It runs at 4 MHz."""
    out(x, 10)
    out(pins, 8)
    out(isr, 14)
    label("wait")
    jmp(not_x, "settled")
    jmp(x_dec, "wait")[2]
    label("settled")
    push()[7]


@rp2.asm_pio(sideset_init=rp2.PIO.OUT_LOW, out_shiftdir=rp2.PIO.SHIFT_LEFT, autopull=True, pull_thresh=8)
def _ws2812():
    """The PIO program of the LEDs: ten steps of 125 ns a bit, of which three are high for a 0 and six for a 1."""
    label("bit")
    out(x, 1).side(0)[3]
    jmp(not_x, "zero").side(1)[2]
    jmp("bit").side(1)[2]
    label("zero")
    nop().side(0)[2]


class Sampler:
    """Scans with no help from the processor. DMA carries the route to PIO, its commands to the ADC, and codes back."""

    def __init__(self):
        for number in wiring.ADC_PINS:
            machine.ADC(machine.Pin(number))
        machine.mem32[ADC_FIFO_CONTROL] = FIFO_FOR_DMA
        self._machine = rp2.StateMachine(SCAN_MACHINE)
        self._channels = self._steps, self._commands, self._codes = rp2.DMA(), rp2.DMA(), rp2.DMA()
        self._registers = [channel.registers for channel in self._channels]
        self._route_at = self._length = self._ends_at = 0
        self._route = self._buffer = None  # held, so that they are not collected while DMA uses them

    def load(self, route, conversions):
        """Give up any scan that is under way, and take a new route."""
        for channel in self._channels:
            channel.active(0)
        self._machine.init(_follow_route, freq=4_000_000, out_base=machine.Pin(wiring.SELECT_PINS[0]))
        while not machine.mem32[ADC_FIFO_CONTROL] & FIFO_EMPTY:
            machine.mem32[ADC_FIFO]
        steps, commands, codes = self._channels
        steps.config(write=self._machine, count=len(route), ctrl=steps.pack_ctrl(inc_write=0, treq_sel=SCAN_MACHINE))
        control = commands.pack_ctrl(inc_read=0, inc_write=0, treq_sel=PUSH_REQUESTS + SCAN_MACHINE)
        commands.config(read=self._machine, write=ADC, ctrl=control)
        codes.config(read=ADC_FIFO, count=conversions, ctrl=codes.pack_ctrl(size=1, inc_read=0, treq_sel=ADC_REQUEST))
        self._route_at, self._length = addressof(route), len(route)
        self._route = route
        self._machine.active(1)

    @micropython.native
    def start(self, buffer, ends_at):
        steps, commands, codes = self._registers
        codes[WRITE_AND_START] = addressof(buffer)
        commands[COUNT_AND_START] = self._length
        steps[READ_AND_START] = self._route_at
        self._buffer, self._ends_at = buffer, ends_at

    @micropython.native
    def busy(self):
        if not self._codes.active():
            return False
        if time.ticks_diff(time.ticks_us(), self._ends_at) > OVERDUE_US and self._codes.active():
            raise OSError("a scan did not end")
        return True

    def finish(self):
        """Wait for the scan, and give the ticks at which it ended."""
        while self.busy():
            pass
        return self._ends_at


class LedPin:
    """Sends pixels with no help from the processor."""

    def __init__(self):
        pio = rp2.StateMachine(LED_MACHINE, _ws2812, freq=8_000_000, sideset_base=machine.Pin(wiring.LED_PIN))
        pio.active(1)
        self._dma = rp2.DMA()
        self._dma.config(write=pio, ctrl=self._dma.pack_ctrl(size=0, inc_write=0, treq_sel=LED_MACHINE))

    def start(self, pixels, size):
        self._dma.config(read=pixels, count=size, trigger=True)


class UsbPort:
    """The serial port, as bytes: the text streams rewrite line ends."""

    def __init__(self):
        self.write = sys.stdout.buffer.write
        self._poll = select.poll()
        self._poll.register(sys.stdin, select.POLLIN)
        self._received, self._padding = bytearray(READ_SIZE), io.BytesIO(bytes(READ_SIZE))

    def read(self):
        """Read what has come. Standard input waits for a full buffer, so a second terminal adds zeros."""
        for _ in self._poll.ipoll(0):
            self._padding.seek(0)
            try:
                os.dupterm(self._padding)
                sys.stdin.buffer.readinto(self._received)
            finally:
                os.dupterm(None)
            return self._received
        return b""
