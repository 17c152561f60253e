"""Rebuilds whole scans from a Pico's frames, most of which hold only the sensors that changed."""

import struct
from array import array
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from firmware_bridge.clock import ClockMap
from firmware_bridge.pico import wire, wiring

MOVED_ADDRESS = struct.Struct(wire.MOVED_ADDRESS)
SCAN_BODY = struct.Struct(wire.SCAN_BODY)
RATE_OVER_US = 200_000
MID_SCALE = 2048.0
REFERENCE_SMOOTHING = 0.05
# Beyond this the reference inputs are not wired, or the sensors have no power; scaling by them would hide that.
REFERENCE_TOLERANCE = 0.15


class Scan(NamedTuple):
    """The reading of every channel at one moment on the host's clock."""

    t_ms: float
    codes: NDArray[np.float64]


class ScanAssembler:
    """Turns a Pico's scan frames back into whole, timed scans."""

    def __init__(self, channels: int) -> None:
        self.clock = ClockMap()
        self.scan_us = 0.0  # from one scan to the next, with all that the Pico does between; 0 until it is known
        self.settle_us = 0  # that the latest scan was made with
        self._counted: tuple[int, int] | None = None
        self._channels = channels
        self._held = array("d", [0] * wiring.addresses_for(channels) * wiring.CHANNELS_PER_ADDRESS)
        self._codes = np.frombuffer(self._held)[:channels]  # the same memory
        self._frames = 0
        self._ground = self._half_rail = 0.0

    def assemble(self, kind: int, body: bytes, arrival_ms: float) -> Scan | None:
        """The scan that a FULL or MOVED frame completes; None if the frame does not fit this tray."""
        payload, held = body[wire.SCAN_BODY_SIZE :], self._held
        if kind == wire.FULL and len(payload) == 2 * self._channels and payload:
            self._codes[:] = np.frombuffer(payload, "<u2")
        elif kind == wire.MOVED and self._frames and payload and len(payload) % MOVED_ADDRESS.size == 0:
            for first, second, third in MOVED_ADDRESS.iter_unpack(payload):
                if (channel := 3 * (first >> 12 | second >> 12 << 4)) >= len(held):
                    return None
                held[channel], held[channel + 1], held[channel + 2] = first & 4095, second & 4095, third
        else:
            return None
        ticks, age_us, number, ground, half_rail, self.settle_us = SCAN_BODY.unpack_from(body)
        if kind == wire.FULL:
            self._count(ticks, number)
        return Scan(self.clock.host_ms(ticks, age_us, arrival_ms), self._ratiometric(ground, half_rail))

    def _count(self, ticks: int, number: int) -> None:
        earlier_ticks, earlier_number = self._counted = self._counted or (ticks, number)
        elapsed_us, scans = (ticks - earlier_ticks) % wire.TICKS_PERIOD, (number - earlier_number) & 0xFFFF
        if scans and (elapsed_us >= RATE_OVER_US or not self.scan_us):
            self.scan_us, self._counted = elapsed_us / scans, (ticks, number)

    def _ratiometric(self, ground: int, half_rail: int) -> NDArray[np.float64]:
        self._frames += 1
        weight = max(1 / self._frames, REFERENCE_SMOOTHING)
        self._ground += weight * (ground - self._ground)
        self._half_rail += weight * (half_rail - self._half_rail)
        span = self._half_rail - self._ground
        if abs(span / MID_SCALE - 1) > REFERENCE_TOLERANCE:
            return self._codes.copy()
        return (self._codes - self._ground) * (MID_SCALE / span)
