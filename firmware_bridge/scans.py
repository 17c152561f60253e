"""Turns a Pico's scan frames back into whole, timed scans."""

import struct
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from firmware_bridge.clock import ClockMap
from firmware_bridge.pico import wire, wiring

MID_SCALE = 2048.0
REFERENCE_SMOOTHING = 0.05
# Beyond this the reference inputs are not wired, or the sensors have no power; scaling by them would hide that.
REFERENCE_TOLERANCE = 0.15


class Scan(NamedTuple):
    t_ms: float
    codes: NDArray[np.float64]


class ScanAssembler:
    def __init__(self, channels: int) -> None:
        self.clock = ClockMap()
        self.scan_us = 0
        self._channels = channels
        self._by_address = np.zeros((wiring.addresses_for(channels), wiring.CHANNELS_PER_ADDRESS))
        self._codes = self._by_address.reshape(-1)[:channels]
        self._frames = 0
        self._ground = self._half_rail = 0.0

    def assemble(self, kind: int, body: bytes, arrival_ms: float) -> Scan | None:
        """The scan that a FULL or MOVED frame completes; None if the frame does not fit this tray."""
        if len(body) < wire.SCAN_BODY_SIZE or len(body) % 2:
            return None
        words = np.frombuffer(body, "<u2", offset=wire.SCAN_BODY_SIZE)
        if kind == wire.FULL and len(words) == self._channels:
            self._codes[:] = words
        elif kind == wire.MOVED and self._frames and len(words) and len(words) % 4 == 0:
            moved = words.reshape(-1, 4)
            if max(moved[:, 0].tolist()) >= len(self._by_address):
                return None
            self._by_address[moved[:, 0]] = moved[:, 1:]
        else:
            return None
        ticks, age_us, self.scan_us, ground, half_rail = struct.unpack_from(wire.SCAN_BODY, body)
        return Scan(self.clock.host_ms(ticks, age_us, arrival_ms), self._ratiometric(ground, half_rail))

    def _ratiometric(self, ground: int, half_rail: int) -> NDArray[np.float64]:
        self._frames += 1
        weight = max(1 / self._frames, REFERENCE_SMOOTHING)
        self._ground += weight * (ground - self._ground)
        self._half_rail += weight * (half_rail - self._half_rail)
        span = self._half_rail - self._ground
        if abs(span / MID_SCALE - 1) > REFERENCE_TOLERANCE:
            return self._codes.copy()
        return (self._codes - self._ground) * (MID_SCALE / span)
