"""Runs the service and its page on one event loop until told to stop."""

import asyncio
import os
import signal
import socket
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from companion.base import computer
from companion.program.running import Companion
from companion.web.access import Pairing
from companion.web.app import Site
from companion.web.connection_limiter import ConnectionLimiter
from firmware_bridge.pico.wiring import SCAN_PERIOD_US
from hardware.base.errors import InputError

SWEEP_MS, IDLE_MS = 2000, 60_000


def listen(port: int, lan: bool) -> socket.socket:
    try:
        return socket.create_server(("0.0.0.0" if lan else "127.0.0.1", port))
    except OSError as error:
        cause = os.strerror(error.errno or 0)
        raise InputError(f"cannot listen on port {port} ({cause}); choose another with --port") from error


class Repeater:
    """Calls `work` again after as many milliseconds as it returns."""

    def __init__(self, work: Callable[[], float]) -> None:
        self._work, self._loop = work, asyncio.get_running_loop()
        self._timer: asyncio.Handle = self._loop.call_soon(self.run_now)

    def run_now(self) -> None:
        self._timer.cancel()
        delay_ms = 1000.0  # after a fault, which the loop reports
        try:
            delay_ms = self._work()
        finally:
            self._timer = self._loop.call_later(delay_ms / 1000, self.run_now)

    def stop(self) -> None:
        self._timer.cancel()


def _feed_watchdog() -> float:
    """Tell systemd that all is well, from the referee's own thread, so that a service that hangs is restarted."""
    computer.tell_systemd("WATCHDOG=1")
    return int(os.environ["WATCHDOG_USEC"]) / 1000 / 4


async def serve(
    companion: Companion, pairing: Pairing | None, folder: Path, listener: socket.socket, ready: Callable[[], None]
) -> None:
    loop, site = asyncio.get_running_loop(), Site(companion, pairing, folder)
    now_ms = companion.service.now_ms
    stopping, limiter = asyncio.Event(), ConnectionLimiter(now_ms)
    wake_lock = computer.WakeLock()

    def watch_ports() -> None:
        if (connections := companion.service.pico_connections) and isinstance(loop, asyncio.SelectorEventLoop):
            connections.watcher = loop

    def tick() -> float:
        delay_ms = companion.tick()
        site.feed.pump()
        return delay_ms

    def scan() -> float:
        if companion.simulator is None:
            return IDLE_MS
        began_ms = now_ms()
        companion.simulator.step()
        return max(SCAN_PERIOD_US / 1000 - 0.6 - (now_ms() - began_ms), 0.5)

    def sweep() -> float:
        limiter.sweep()
        session = site.event.session
        wake_lock.hold(companion.service.table.under_way or bool(session and session.has_work))
        return SWEEP_MS

    repeaters = [Repeater(tick), Repeater(sweep), Repeater(scan)]
    watch_ports()
    companion.after_change += [watch_ports, repeaters[-1].run_now]
    site.after_command = repeaters[0].run_now
    if "WATCHDOG_USEC" in os.environ:
        repeaters.append(Repeater(_feed_watchdog))
    with suppress(NotImplementedError):  # Windows
        loop.add_signal_handler(signal.SIGTERM, stopping.set)
    try:
        async with limiter.open(site.app, listener):
            ready()
            computer.tell_systemd("READY=1")
            await stopping.wait()
    finally:
        for repeater in repeaters:
            repeater.stop()
        wake_lock.hold(False)
        on_ctrl_c = signal.signal(signal.SIGINT, signal.SIG_IGN)  # a second press must not cut the last save short
        companion.service.close()
        signal.signal(signal.SIGINT, on_ctrl_c)
