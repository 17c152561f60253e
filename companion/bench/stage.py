"""Starts the real service, and stands in for its trays."""

import json
import re
import struct
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from functools import cached_property
from heapq import merge
from http.client import HTTPConnection
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event
from typing import Any, NamedTuple

import msgspec
import tomlkit

from companion.base.computer import now_ms
from companion.base.settings import settings_path
from companion.bench.films import Film
from companion.bench.harness import Program, hear, running
from companion.service.calibration.store import FIRST_SET, CalibrationStore
from companion.service.commands import StartGame, TableCommand
from firmware_bridge.pico import wire
from hardware.base.board import Board
from hardware.base.errors import InputError
from hardware.base.files import write_board
from hardware.simulator.ports import PtyEnd

PATIENCE_MS = 60_000
PROBE_MS = 10


class Shown(NamedTuple):
    """The pixels that reached a tray, and when."""

    at_ms: float
    pixels: bytes


class Tray:
    """The Pico's end of one port."""

    def __init__(self, film: Film, port: PtyEnd) -> None:
        self.film, self.port = film, port
        self.sent_ms: list[float] = []  # for each frame so far
        self.shown: list[Shown] = []
        self.listened_to = False
        self._partial = b""

    def receive(self, data: bytes, at_ms: float) -> None:
        *lines, self._partial = (self._partial + data).split(b"\n")
        for _, kind, _, body in filter(None, map(wire.decode, lines)):
            if kind == wire.HELLO:
                self.port.write(wire.encode(wire.IDENTITY, 1, body[:4] + self.film.tray_id))
            elif kind == wire.LISTEN:
                self.listened_to = True
            elif kind == wire.PIXELS:
                self.shown.append(Shown(at_ms, body))
            elif kind == wire.PATCH:
                (start,), changed = struct.unpack_from(wire.PATCH_BODY, body), body[struct.calcsize(wire.PATCH_BODY) :]
                before = self.shown[-1].pixels
                self.shown.append(Shown(at_ms, before[:start] + changed + before[start + len(changed) :]))

    def send_next(self) -> None:
        line = self.film.frames[len(self.sent_ms)].line
        self.sent_ms.append(now_ms())
        self.port.write(line)


class Stage:
    """A real `pajaggle play` in a data folder of its own, with films playing in place of its trays."""

    def __init__(self, program: Program, trays: list[Tray]) -> None:
        self.program, self.trays = program, trays
        self._tray_on = {tray.port: tray for tray in trays}
        self._ports = list(self._tray_on)
        # Each tray's crystal has a phase of its own.
        phased = [[(frame.t_ms + 0.6 * n, n) for frame in tray.film.frames] for n, tray in enumerate(trays)]
        self._due = list(merge(*phased))[::-1]
        self._origin_ms = 0.0

    @cached_property
    def port(self) -> int:
        found = self.program.process.stdout and re.search(r":(\d+)/", self.program.process.stdout.readline())
        if not found:
            raise InputError(f"the service did not start: {self.program.complaint}")
        return int(found[1])

    def ask(self, path: str, command: TableCommand | None = None) -> Any:
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE_MS / 1000)) as connection:
            connection.request("POST" if command else "GET", path, msgspec.json.encode(command) if command else None)
            answer = json.load(connection.getresponse())
        if "error" in answer:
            raise InputError(f"the service refused the benchmark's command: {answer['error']}")
        return answer

    def get_ready(self) -> float:
        """Milliseconds from the spawn until the page says that the boards are read and a game can start."""
        given_up = Event()

        def probe() -> float:
            while self.ask("/api/state")["start_blocker"] and not given_up.wait(PROBE_MS / 1000):
                pass
            return now_ms() - self.program.began_ms

        with ThreadPoolExecutor(1) as prober:
            probing = prober.submit(probe)
            while not probing.done() and now_ms() - self.program.began_ms < PATIENCE_MS:
                if not all(tray.listened_to for tray in self.trays):
                    self._listen_until(now_ms() + 1)
                    self._origin_ms = now_ms()
                else:
                    self.play_until(now_ms() - self._origin_ms + PROBE_MS)
            if not probing.done():
                given_up.set()
                self.program.process.kill()
                raise InputError(f"the service did not get ready: {self.program.complaint}")
            return probing.result()

    def play_until(self, film_ms: float) -> None:
        while self._due and self._due[-1][0] <= film_ms:
            t_ms, tray = self._due.pop()
            self._listen_until(self._origin_ms + t_ms)
            self.trays[tray].send_next()
        self._listen_until(self._origin_ms + film_ms)

    def start_games(self) -> None:
        """Play up to the last game's start."""
        for t_ms in self.trays[0].film.starts_ms:
            self.play_until(t_ms)
            self.ask("/api/command", StartGame())

    def play_out(self) -> None:
        """Play to the end of the shortest film."""
        self.play_until(min(tray.film.frames[-1].t_ms for tray in self.trays))

    def _listen_until(self, until_ms: float) -> None:
        while True:
            for port, data, at_ms in hear(self._ports, until_ms):
                self._tray_on[port].receive(data, at_ms)
            if now_ms() >= until_ms:
                return


@contextmanager
def staged(board: Board, films: Sequence[Film]) -> Iterator[Stage]:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory(prefix="pajaggle-bench-")))
        trays = [Tray(film, stack.enter_context(closing(PtyEnd()))) for film in films]
        for film in films:
            CalibrationStore(folder / "calibrations", board).keep(film.tray_id.hex(), FIRST_SET, film.calibration)
        write_board(folder / "board.json", board)
        ids, ports = [film.tray_id.hex() for film in films], [tray.port.device for tray in trays]
        settings = {"board": "board.json", "tray": {"kind": "hall", "ids": ids, "ports": ports}}
        settings_path(folder).write_text(tomlkit.dumps(settings | {"leds": {"driver": "pico"}}))
        command = [sys.executable, "-m", "companion", "play", "--port", "0"]
        yield Stage(stack.enter_context(running(command, folder, {"PAJAGGLE_DATA": str(folder)})), trays)
