"""Plays a recording into the real firmware, and gives back the scans that reach the host."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import chain

from firmware_bridge.link import PicoLink
from firmware_bridge.scans import Scan
from hardware.base.board import Board
from hardware.base.pajaggle.checks import check_fits_one_pico
from hardware.simulator.pico import SCAN_MS, SimulatedPico
from hardware.simulator.ports import open_device_end


def through_firmware(board: Board, recording: Iterable[Scan], threshold: int) -> Iterator[Scan]:
    check_fits_one_pico(board)
    scans = iter(recording)
    current = first = next(scans)

    def now_ms() -> float:
        return current.t_ms + SCAN_MS / 2  # a recording's times are those of mid-scan

    with closing(open_device_end()) as port, closing(PicoLink(port.device, board.channel_count, now_ms)) as link:
        pico = SimulatedPico(b"playback", port, lambda t_ms: current.codes)
        link.set_threshold(threshold)
        link.poll()
        for current in chain([first, first], scans):  # noqa: B007 - the closures read it; one extra for the handshake
            pico.step(now_ms())
            yield from link.poll()
