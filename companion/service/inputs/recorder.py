"""Takes every scan from one hall tray."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, suppress

from companion.base import computer
from firmware_bridge.connections import PicoConnections
from firmware_bridge.link import PicoLink
from firmware_bridge.scans import Scan
from hardware.base.errors import InputError

PATIENCE_MS = 4500
POLL_SECONDS = 0.002


class _ScanCollector:
    """Keeps what one Pico sends."""

    def __init__(self) -> None:
        self.scans: list[Scan] = []
        self.loss: str | None = None

    def connected(self, link: PicoLink) -> None:
        link.set_threshold(0)

    def scanned(self, scan: Scan) -> None:
        self.scans.append(scan)

    def lost(self, reason: str) -> None:
        self.loss = reason


def record_tray(
    channels: int,
    devices: Callable[[], Iterable[str]],
    tray_id: str | None,
    seconds: float | None,
    warn: Callable[[str], None],
    now_ms: Callable[[], float] = computer.now_ms,
    wait: Callable[[float], None] = time.sleep,
) -> Iterator[Scan]:
    """Give the tray's scans, timed from zero, until the time is up, Ctrl-C is pressed or the tray is lost."""
    collector, began_ms, origin_ms = _ScanCollector(), now_ms(), None
    taken: list[str] = [tray_id.lower()] if tray_id else []

    def listener_for(found_id: str) -> _ScanCollector | None:
        taken[:] = taken or [found_id]
        return collector if taken == [found_id] else None

    with (
        closing(PicoConnections(channels, now_ms, devices, listener_for, expected=1)) as pico_connections,
        suppress(KeyboardInterrupt),
    ):
        while collector.loss is None:
            pico_connections.poll()
            scans, collector.scans = collector.scans, []
            for scan in scans:
                origin_ms = scan.t_ms if origin_ms is None else origin_ms
                if seconds and scan.t_ms - origin_ms >= seconds * 1000:
                    return
                yield Scan(scan.t_ms - origin_ms, scan.codes)
            if origin_ms is None and now_ms() - began_ms > PATIENCE_MS:
                break
            wait(POLL_SECONDS)
    if origin_ms is None:
        problems = "; ".join(pico_connections.problems.values()) or "no Pico is plugged in"
        raise InputError(f"no tray was found: {problems}")
    if collector.loss:
        warn(f"{collector.loss}; the recording ends there")
