"""The Pico's start-up file: runs the firmware on the USB serial port."""

import select
import sys
import time

import machine

from firmware_bridge.pico.firmware import Firmware

_host = select.poll()
_host.register(sys.stdin, select.POLLIN)


def _read_line() -> bytes:
    return sys.stdin.buffer.readline() if _host.poll(0) else b""


# The binary stream, because the text one rewrites line ends.
Firmware(machine, time, _read_line, sys.stdout.buffer.write).run()
