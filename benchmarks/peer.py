"""Times the companion and the Mission Pinball Framework in turn, on one harness. PYTHON is an interpreter that has mpf.

MPF runs as it ships, in its quickest set-up: a production bundle, no logging, lights updated at 1 kHz. This end of its
serial port plays a PKONE controller, on which each of 64 switches works one LED.
"""

import json
import subprocess
import sys
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from random import Random
from statistics import median
from tempfile import TemporaryDirectory

import click

from companion.base.computer import now_ms
from companion.bench import films, trials
from companion.bench.harness import cpu_percent, hear, percentile, running
from hardware.base.pajaggle.builtin import builtin_board
from hardware.simulator.ports import PtyEnd

SWITCHES, SWITCHES_A_BOARD = 64, 32
EVENTS, PATIENCE_MS, PROBE_MS = 400, 30_000, 10
FIGURES = ("Median, ms", "99th percentile, ms", "Ready, s", "MiB", "Still, % of a core")
QUIET_MS = (25, 35)  # before each isolated event
ECHO = """\
import asyncio, serial, sys
port, loop = serial.Serial(sys.argv[1], timeout=0), asyncio.new_event_loop()
loop.add_reader(port, lambda: port.write(port.read(4096)))
port.write(b"ready")
loop.run_forever()
"""
BOARDS = {b"0": b"SF30H20I40C00PN", b"1": b"SF30H20I40C00PN", b"2": b"LF30H20RGB"}  # two of switches, one of LEDs


def write_machine(folder, python):
    unlogged = dict.fromkeys(("switch_controller", "event_manager", "config_players", "light_controller"), "none")
    numbers = range(SWITCHES)
    config = {
        "hardware": {"platform": "pkone"},
        "pkone": {"port": str(folder / "port")},
        "mpf": {"report_crashes": "never", "default_light_hw_update_hz": 1000},
        "bcp": {"connections": {"_delete": True}, "servers": {"_delete": True}},
        "logging": {"console": unlogged, "file": unlogged},
        "playfields": {"playfield": {"tags": "default", "default_source_device": "None"}},
        "switches": {f"s{n}": {"number": f"{n // SWITCHES_A_BOARD}-{n % SWITCHES_A_BOARD + 1}"} for n in numbers},
        "lights": {f"l{n}": {"number": f"2-1-{n + 1}", "type": "rgb", "subtype": "led"} for n in numbers},
        "light_player": {
            f"s{n}_{state}": {f"l{n}": colour}
            for n in numbers
            for state, colour in (("active", "red"), ("inactive", "black"))
        },
    }
    (folder / "config").mkdir()
    (folder / "config/config.yaml").write_text(f"#config_version=6\n{json.dumps(config, indent=1)}\n")
    build = [python, "-O", "-m", "mpf", "build", "production_bundle", "-b"]
    subprocess.run(build, cwd=folder, check=True, capture_output=True)


class Controller:
    """Plays a pinball controller on the far end of MPF's serial port."""

    def __init__(self, port, program):
        self.port, self.program = port, program
        self.lit, self.watched, self.heard_ms = set(), False, 0.0
        self._partial = b""

    def set_switch(self, number, closed):
        board, index = divmod(number, SWITCHES_A_BOARD)
        self.port.write(f"PSW{board}{index + 1:02}{closed:d}E".encode())

    def listen(self, duration_ms, done=lambda: False):
        until_ms = now_ms() + duration_ms
        while not done() and now_ms() < until_ms:
            for _, data, heard_ms in hear([self.port], until_ms):
                self.heard_ms = heard_ms
                *messages, self._partial = (self._partial + data).split(b"E")
                for message in messages:
                    self._obey(message[:3], message[3:])
        return done()

    def expect(self, done):
        if not self.listen(PATIENCE_MS, done):
            raise click.ClickException(f"MPF does not answer: {self.program.complaint}")

    def ready_ms(self):
        """The time from the spawn until a switch first works its LED."""
        self.expect(lambda: self.watched)
        while now_ms() - self.program.began_ms < PATIENCE_MS and not self.lit:
            self.set_switch(0, False)
            self.set_switch(0, True)
            self.listen(PROBE_MS, lambda: self.lit)
        self.expect(lambda: self.lit)
        return self.heard_ms - self.program.began_ms

    def delay_ms(self, number):
        closed, sent_ms = number not in self.lit, now_ms()
        self.set_switch(number, closed)
        self.expect(lambda: (number in self.lit) == closed)
        return self.heard_ms - sent_ms

    def _obey(self, command, rest):
        if command == b"PLB":  # board, group, first LED (2), count (2), fade (4), then nine digits an LED
            for number, at in enumerate(range(10, len(rest), 9), start=int(rest[2:4]) - 1):
                (self.lit.add if int(rest[at : at + 9]) else self.lit.discard)(number)
        self.watched |= command == b"PWS"
        answers = {b"PCN": b"F30H20", b"PCB": BOARDS.get(rest, b"N"), b"PSA": b"0" * 40, b"PRS": b"", b"PWD": b""}
        if command in answers:
            self.port.write(command + rest + answers[command] + b"E")


@contextmanager
def started(folder, python):
    with closing(PtyEnd()) as port:
        (folder / "port").unlink(missing_ok=True)
        (folder / "port").symlink_to(port.device)
        command = [python, "-O", "-m", "mpf", "game", str(folder), "-t", "-b", "-P"]
        with running(command, folder, {"TMPDIR": str(folder)}) as program:
            yield Controller(port, program)


def summary(delays_ms):
    return percentile(delays_ms, 0.5), percentile(delays_ms, 0.99)


def time_peer(python, rng):
    starts_ms, delays_ms = [], []
    with TemporaryDirectory() as name:
        write_machine(folder := Path(name), python)
        for _ in range(trials.STARTS + 1):
            with started(folder, python) as controller:
                starts_ms.append(controller.ready_ms())
        with started(folder, python) as controller:
            controller.ready_ms()
            controller.listen(1000)
            still = cpu_percent(controller.program, lambda: controller.listen(trials.STILL_MS))
            mib = controller.program.mib
            for _ in range(EVENTS):
                controller.listen(rng.uniform(*QUIET_MS))
                delays_ms.append(controller.delay_ms(rng.randrange(SWITCHES)))
    return *summary(delays_ms), median(starts_ms[1:]) / 1000, mib, still


def time_companion(rng):
    board, seed = builtin_board(), rng.getrandbits(32)
    still = films.shoot(board, seed, partial(films.still_board, trials.STILL_MS + 2 * films.SETTLE_MS))
    delay = trials.delay(board, films.shoot(board, seed, partial(films.brisk_games, 2)), browsers=0)
    return delay.median_ms, delay.p99_ms, trials.time_to_ready(board, still), *trials.rest(board, still)


def time_echo(rng):
    """Time a bare echo, the least that any Python program on pyserial and asyncio could take."""
    with TemporaryDirectory() as folder, closing(PtyEnd()) as port:
        with running([sys.executable, "-c", ECHO, port.device], Path(folder), {}):
            hear([port], now_ms() + PATIENCE_MS)
            delays_ms = []
            for _ in range(EVENTS):
                hear([port], now_ms() + rng.uniform(*QUIET_MS))
                sent_ms = now_ms()
                port.write(b"frame")
                ((_, _, heard_ms),) = hear([port], sent_ms + PATIENCE_MS)
                delays_ms.append(heard_ms - sent_ms)
        return summary(delays_ms)


@click.command(help=__doc__)
@click.argument("python", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--rounds", default=3, show_default=True)
@click.option("--seed", default=0, show_default=True)
def main(python, rounds, seed):
    rng = Random(seed)
    timers = {"Companion": time_companion, "MPF": partial(time_peer, str(python.absolute())), "Echo": time_echo}
    found = [{name: timer(rng) for name, timer in timers.items()} for _ in range(rounds)]
    for name in timers:
        for figure, *values in zip(FIGURES, *(each[name] for each in found), strict=False):
            print(f"{name:10} {figure:20}", *(f"{value:6.2f}" for value in values))


if __name__ == "__main__":
    main()
