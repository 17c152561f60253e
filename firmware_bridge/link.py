"""The host's end of the serial link to one Pico."""

import os
import secrets
import struct
from collections.abc import Callable
from contextlib import suppress

import serial

from firmware_bridge.pico import wire, wiring
from firmware_bridge.scans import Scan, ScanAssembler

HELLO_EVERY_MS = 400
HELLO_TRIES = 8
LISTEN_EVERY_MS = 1000
SILENCE_MS = 1500
DEFAULT_THRESHOLD = 16
READ_SIZE = 65536
MOST_UNSENT = 2 * wire.MAX_LINE
# Ctrl-U, Ctrl-B, Ctrl-D. They start the firmware from either of MicroPython's prompts, and interrupt no program.
LEAVE_PROMPT = b"\x15\x02\x04"


class LinkError(Exception):
    """The port is of no more use; the message says why."""


class PicoLink:
    """The conversation with one Pico over one serial port. Nothing here blocks."""

    def __init__(self, device: str, channels: int, now_ms: Callable[[], float]) -> None:
        self.device = device
        self.tray_id: str | None = None
        self.damaged_frames = 0
        self.assembler = ScanAssembler(channels)
        self._channels, self._now_ms = channels, now_ms
        self._threshold, self._settle_us = DEFAULT_THRESHOLD, wiring.SETTLE_US
        self._nonce = secrets.randbits(32)
        self._hellos = self._sent = self._sequence = 0
        self._heard_ms, self._spoke_ms = now_ms(), float("-inf")
        self._partial = self._unsent = self._pixels = b""
        self._failure: LinkError | None = None
        try:
            self._port = serial.serial_for_url(device, 115200, timeout=0, write_timeout=0.02, exclusive=True)
        except (OSError, ValueError) as error:
            raise LinkError(f"{device} cannot be opened: {error}") from error
        # pyserial cannot write without waiting, and takes several times as long to read.
        self._descriptor = self.fileno() if os.name == "posix" else None

    def fileno(self) -> int | None:
        """A descriptor to wait on, where the port has one."""
        try:
            return self._port.fileno()
        except OSError:
            return None

    def close(self) -> None:
        if self.tray_id is not None:
            self._hello()  # which ends the scans, so that the Pico can be flashed at once
        with suppress(OSError):
            self._port.close()
        self._descriptor = None

    def set_threshold(self, codes: int) -> None:
        """Set how far a channel must move to be sent. 0 asks for every scan whole."""
        self._threshold = codes
        self._listen()

    def set_settling(self, microseconds: int) -> None:
        """Set how long the Pico waits between switching the multiplexers and reading them."""
        if microseconds != self._settle_us:
            self._settle_us = microseconds
            self._listen()

    def send_pixels(self, pixels: bytes) -> None:
        """Send the stretch of pixels that changed, which the Pico takes in sooner. All follow within a second."""
        before, self._pixels = self._pixels, pixels
        changes = int.from_bytes(before, "little") ^ int.from_bytes(pixels, "little")
        if changes and len(before) == len(pixels):
            start, end = ((changes & -changes).bit_length() - 1) // 8, (changes.bit_length() + 23) // 24 * 3
            self._send(wire.PATCH, struct.pack(wire.PATCH_BODY, start) + pixels[start:end])
        else:
            self._send(wire.PIXELS, pixels)

    def poll(self) -> list[Scan]:
        """Read what has arrived, and send what is due."""
        if self._failure:
            raise self._failure
        try:
            data = self._read()
        except OSError as error:
            raise LinkError(f"{self.device} was unplugged") from error
        now = self._now_ms()
        *lines, self._partial = (self._partial + data).split(b"\n")
        if len(self._partial) > wire.MAX_LINE:
            self._partial = b""
            self.damaged_frames += 1
        scans = [scan for line in lines if (scan := self._receive(line, now))]
        self._keep_talking(now)
        return scans

    def _read(self) -> bytes:
        try:
            data = b"" if self._descriptor is None else os.read(self._descriptor, READ_SIZE)
        except BlockingIOError:
            return b""
        return data or self._port.read(READ_SIZE)  # which tells a quiet port from one that is gone

    def _receive(self, line: bytes, now: float) -> Scan | None:
        frame = wire.decode(line)
        if frame is None:
            self.damaged_frames += 1
            return None
        version, kind, sequence, body = frame
        expected, self._sequence = (self._sequence + 1) & 0xFFFF, sequence
        if self.tray_id is None:
            self._handshake(version, kind, body, now)
            return None
        if sequence != expected:
            self._listen(full_now=True)
        scan = self.assembler.assemble(kind, body, now)
        if scan:
            self._heard_ms = now
        return scan

    def _handshake(self, version: int, kind: int, body: bytes, now: float) -> None:
        # Whatever comes before the answer to our own hello is left over from an earlier conversation.
        nonce = struct.pack(wire.IDENTITY_BODY, self._nonce)
        if kind != wire.IDENTITY or not body.startswith(nonce):
            return
        if version != wire.VERSION:
            age = "older" if version < wire.VERSION else "newer"
            raise LinkError(
                f"{self.device} has {age} firmware than this program: stop the companion and run `pajaggle flash`"
            )
        self.tray_id = body.removeprefix(nonce).hex()
        self.damaged_frames = 0
        self._heard_ms = now
        self._listen()

    def _keep_talking(self, now: float) -> None:
        if self._unsent:
            self._write(b"")
        if self.tray_id is not None:
            if now - self._heard_ms > SILENCE_MS:
                raise LinkError(f"{self.device} has stopped sending{self._noise_note()}")
            if now - self._spoke_ms >= LISTEN_EVERY_MS:
                self._listen()
                if self._pixels:  # in case a patch was lost
                    self._send(wire.PIXELS, self._pixels)
        elif now - self._spoke_ms >= HELLO_EVERY_MS:
            if self._hellos == HELLO_TRIES:
                raise LinkError(f"{self.device} does not answer as a tray{self._noise_note()}")
            self._hellos += 1
            self._spoke_ms = now
            if self._hellos == 2:
                self._write(LEAVE_PROMPT)
            self._hello()

    def _hello(self) -> None:
        self._send(wire.HELLO, struct.pack(wire.HELLO_BODY, self._nonce, self._channels))

    def _noise_note(self) -> str:
        return f" ({self.damaged_frames} unreadable lines came in)" if self.damaged_frames else ""

    def _listen(self, full_now: bool = False) -> None:
        self._spoke_ms = self._now_ms()
        self._send(wire.LISTEN, struct.pack(wire.LISTEN_BODY, self._threshold, full_now, self._settle_us))

    def _send(self, kind: int, body: bytes) -> None:
        self._sent += 1
        # The leading line end closes any cut line that the Pico still holds.
        self._write(b"\n" + wire.encode(kind, self._sent, body))

    def _write(self, data: bytes) -> None:
        """Write without waiting. What the port has no room for is kept for the next poll."""
        self._unsent = (self._unsent + data)[-MOST_UNSENT:]
        try:
            written = (
                self._port.write(self._unsent) if self._descriptor is None else os.write(self._descriptor, self._unsent)
            )
            self._unsent = self._unsent[written:]
        except (BlockingIOError, serial.SerialTimeoutException):
            pass  # any frame that did get through does no harm a second time
        except OSError:
            self._failure = LinkError(f"{self.device} has stopped listening")
