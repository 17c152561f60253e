"""Frames in buffers that are made once.

`binascii` allocates its results, and collecting that garbage would stop the scanning for 8 ms at a time.
"""

import binascii
import struct
from array import array

from . import wire
from .viper import micropython, ptr8, ptr32

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

ALPHABET = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
SEXTETS = bytes(ALPHABET.find(bytes([byte])) & 255 for byte in range(256))
CRC_TABLE = array("I", [binascii.crc32(bytes([byte]), 0xFFFFFFFF) ^ 0xFFFFFFFF for byte in range(256)])
LONGEST_SENT = 512
LONGEST_RECEIVED = wire.MAX_LINE * 3 // 4


class FrameWriter:
    """Sends frames. The caller puts each body into `content`, after the header."""

    def __init__(self, write: "Callable[[bytearray, int], object]") -> None:
        self.content = bytearray(LONGEST_SENT)
        self._line = bytearray(2 * LONGEST_SENT)
        self._write = write
        self._sequence = 0

    @micropython.native
    def send(self, kind: int, end: int) -> None:
        content = self.content
        self._sequence = (self._sequence + 1) & 0xFFFF
        struct.pack_into(wire.HEADER, content, 0, wire.VERSION, kind, self._sequence)
        _seal(content, end, CRC_TABLE)
        self._write(self._line, _to_base64(content, end + 4, self._line, ALPHABET))


class FrameReader:
    """Puts the host's frames together from whatever bytes have come, and never waits for the rest."""

    def __init__(self, obey: "Callable[[bytearray, int], None]") -> None:
        """Make the buffers. `obey` will get each sound frame, and where its body ends."""
        self._obey = obey
        self._content = bytearray(LONGEST_RECEIVED)
        self._state = array("i", [0, 0, 0])  # bytes so far, spare bits, how many of those

    @micropython.native
    def feed(self, text: "bytes | bytearray") -> None:
        content, state = self._content, self._state
        at, length = 0, len(text)
        while True:
            at = _from_base64(text, at, length, content, LONGEST_RECEIVED, state, SEXTETS) + 1
            if at > length:
                return
            end = state[0] - 4
            state[0] = state[2] = 0
            if end >= wire.HEADER_SIZE and _seal(content, end, CRC_TABLE):
                self._obey(content, end)


@micropython.viper
def _seal(content: ptr8, end: int, table: ptr32) -> bool:
    """Write the CRC-32 after the content, and say whether it stood there already."""
    crc = -1
    for at in range(end):
        crc = table[(crc ^ content[at]) & 255] ^ ((crc >> 8) & 0xFFFFFF)
    difference = 0
    for at in range(4):
        byte = ((crc >> (8 * at)) & 255) ^ 255
        difference |= byte ^ content[end + at]
        content[end + at] = byte
    return difference == 0


@micropython.viper
def _to_base64(content: ptr8, end: int, line: ptr8, alphabet: ptr8) -> int:
    content[end] = 0
    content[end + 1] = 0
    at = 0
    length = 0
    while at < end:
        bits = content[at] << 16 | content[at + 1] << 8 | content[at + 2]
        line[length] = alphabet[bits >> 18]
        line[length + 1] = alphabet[(bits >> 12) & 63]
        line[length + 2] = alphabet[(bits >> 6) & 63]
        line[length + 3] = alphabet[bits & 63]
        at += 3
        length += 4
    while at > end:
        line[length + end - at] = 61  # "="
        at -= 1
    line[length] = 10
    return length + 1


@micropython.viper
def _from_base64(text: ptr8, at: int, length: int, content: ptr8, room: int, state: ptr32, sextets: ptr8) -> int:
    """Decode up to the next line end, skipping all that is not base64, and give the place where it stopped."""
    size = state[0]
    bits = state[1]
    count = state[2]
    while at < length and text[at] != 10:
        sextet = sextets[text[at]]
        at += 1
        if sextet < 64 and size < room:
            bits = (bits & 255) << 6 | sextet
            count += 6
            if count >= 8:
                count -= 8
                content[size] = (bits >> count) & 255
                size += 1
    state[0] = size
    state[1] = bits
    state[2] = count
    return at
