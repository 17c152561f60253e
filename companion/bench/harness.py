"""What timing any program from outside needs: its process, and the far ends of its serial ports."""

import os
import select
import subprocess
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from math import ceil
from pathlib import Path

import psutil

from companion.base.computer import now_ms
from hardware.simulator.ports import PtyEnd


def percentile(values: Sequence[float], share: float) -> float:
    """The percentile by nearest rank, which is always a value that was measured."""
    return sorted(values)[ceil(share * len(values)) - 1]


def hear(ports: Sequence[PtyEnd], until_ms: float) -> list[tuple[PtyEnd, bytes, float]]:
    """Sleep until a port has bytes or the time is up; gives each port's bytes, and when they had been read."""
    ready, _, _ = select.select(ports, [], [], max(until_ms - now_ms(), 0) / 1000)
    return [(port, port.read(), now_ms()) for port in ready]


class Program:
    """A running process whose memory and processor time are measured."""

    def __init__(self, process: "subprocess.Popen[str]", began_ms: float, log: Path) -> None:
        self.process, self.began_ms, self._log = process, began_ms, log
        self._seen = psutil.Process(process.pid)

    @property
    def mib(self) -> float:
        return self._seen.memory_info().rss / 2**20

    @property
    def cpu_ms(self) -> float:
        times = self._seen.cpu_times()
        return (times.user + times.system) * 1000

    @property
    def complaint(self) -> str:
        return " ".join(self._log.read_text(errors="replace").splitlines()[-1:])


def cpu_percent(program: Program, meanwhile: Callable[[], object]) -> float:
    """The share of one core that a program takes while `meanwhile` runs."""
    used_ms, began_ms = program.cpu_ms, now_ms()
    meanwhile()
    return 100 * (program.cpu_ms - used_ms) / (now_ms() - began_ms)


@contextmanager
def running(command: Sequence[str], folder: Path, variables: Mapping[str, str]) -> Iterator[Program]:
    # Bytecode is cached, as in an installed program, and systemd must not take this process for the service.
    left_out = ("PYTHONDONTWRITEBYTECODE", "NOTIFY_SOCKET", "WATCHDOG_USEC")
    environment = {name: value for name, value in os.environ.items() if name not in left_out} | dict(variables)
    log = folder / "errors.log"
    with log.open("w") as errors:
        began_ms = now_ms()
        with subprocess.Popen(
            command, env=environment, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=errors, text=True
        ) as process:
            try:
                yield Program(process, began_ms, log)
            finally:
                process.kill()
