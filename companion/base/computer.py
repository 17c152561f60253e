"""Facts about this computer, and the commands that change it."""

import logging
import os
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from pathlib import Path

from hardware.base.errors import InputError

ROOT = Path("/")

log = logging.getLogger(__name__)


def now_ms() -> float:
    """The host's clock. It is never set, and goes on during sleep, which `perf_counter` does only on Windows."""
    if sys.platform == "linux":
        seconds = time.clock_gettime(time.CLOCK_BOOTTIME)
    elif sys.platform == "darwin":
        seconds = time.clock_gettime(time.CLOCK_MONOTONIC_RAW)
    else:
        seconds = time.perf_counter()
    return 1000 * seconds


class WakeLock:
    """Keeps an idle computer from going to sleep, where its system allows that. The screen may still go dark."""

    def __init__(self) -> None:
        self._release: threading.Event | None = None

    def hold(self, wanted: bool) -> None:
        """Take or release the lock, on a thread of its own, since asking the desktop may take seconds."""
        if wanted and self._release is None:
            self._release = threading.Event()
            threading.Thread(target=_stay_awake, args=(self._release,), name="wake lock", daemon=True).start()
        elif not wanted and self._release:
            self._release.set()
            self._release = None


def _stay_awake(release: threading.Event) -> None:
    if pi_model():  # which cannot sleep
        return
    logging.getLogger("wakepy").setLevel(logging.WARNING)  # it lists every method that it tries
    try:
        from wakepy import keep

        with keep.running(on_fail="pass"):
            release.wait()
    except Exception:  # desktops fail in ways of their own, and times are true across a sleep anyway
        log.info("The computer could not be kept awake", exc_info=True)


def pi_model(root: Path = ROOT) -> str | None:
    path = root / "proc/device-tree/model"
    model = path.read_text(errors="replace").rstrip("\0") if path.exists() else ""
    return model if "Raspberry Pi" in model else None


def knows_the_date(root: Path = ROOT) -> bool:
    """Whether the date can be trusted. A Pi has no clock battery, and must hear it from the network."""
    return pi_model(root) is None or (root / "run/systemd/timesync/synchronized").exists()


def run(command: Sequence[str], patience_s: float = 120) -> str:
    try:
        done = subprocess.run(
            command, capture_output=True, text=True, errors="replace", stdin=subprocess.DEVNULL, timeout=patience_s
        )
    except subprocess.TimeoutExpired as error:
        raise InputError(f"`{' '.join(command[:4])}` failed: it did not end within {patience_s:g} s") from error
    except OSError as error:
        raise InputError(f"{command[0]} could not be run: {error}") from error
    if done.returncode:
        cause = (done.stderr.strip() or done.stdout.strip() or f"status {done.returncode}").splitlines()[-1]
        raise InputError(f"`{' '.join(command[:4])}` failed: {cause}")
    return done.stdout


def power_off() -> None:
    run(["systemctl", "--no-ask-password", "poweroff"])


def tell_systemd(state: str) -> None:
    """Report the service's state to systemd, if that started this process."""
    if address := os.environ.get("NOTIFY_SOCKET"):
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as channel:
            channel.sendto(state.encode(), "\0" + address[1:] if address.startswith("@") else address)
