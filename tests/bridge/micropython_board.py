"""Stand-ins for a Pico's own modules. This runs inside MicroPython, and ends by starting the firmware."""

import json
import sys
import time as real_time

import outside
import ubinascii

levels, state = {}, {"now": 0, "inputs": [], "received": "", "pixels": b""}


class Pin:
    OUT = 1

    def __init__(self, number, mode=0, value=0):
        self.number = number
        levels[number] = value

    def value(self, level):
        levels[self.number] = level


class ADC:
    def __init__(self, pin):
        self.chip = pin.number - 26

    def read_u16(self):
        (bank,) = [bank for bank in range(4) if not levels[6 + bank]]
        select = levels[2] + 2 * levels[3] + 4 * levels[4] + 8 * levels[5]
        return state["inputs"][48 * bank + 3 * select + self.chip] << 4


class Machine:
    Pin, ADC = Pin, ADC

    def unique_id(self):
        return b"\xe6\x61\x03\x0a"

    def bitstream(self, pin, encoding, timing, data):
        state["pixels"] = bytes(data)


class Time:
    ticks_add, ticks_diff = staticmethod(real_time.ticks_add), staticmethod(real_time.ticks_diff)

    def ticks_us(self):
        return state["now"] % (1 << 30)

    def sleep_us(self, duration):
        if duration > 1000:  # the wait between scans
            state["now"], state["inputs"] = json.loads(outside.nextScan(json.dumps(list(state["pixels"]))))


class Usb:
    POLLIN = 1

    def __init__(self):
        self.stdin = self.stdout = self.buffer = self

    def register(self, stream, events):
        pass

    def poll(self, timeout=None):
        state["received"] += outside.read()
        return self if timeout is None else "\n" in state["received"]

    def readline(self):
        line, state["received"] = state["received"].split("\n", 1)
        return line.encode() + b"\n"

    def write(self, data):
        outside.write(data.decode())


# This port wraps binascii in Python; the Pico has the plain built-in one.
sys.modules.update(machine=Machine(), time=Time(), select=Usb(), sys=Usb(), binascii=ubinascii)
__import__("firmware_bridge.pico.main")
