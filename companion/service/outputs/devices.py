"""Keeps a slow or failing output from holding up the game."""

import logging
from collections.abc import Callable
from concurrent.futures import Executor, wait
from contextlib import suppress
from textwrap import shorten
from typing import Generic, Protocol, TypeVar

from hardware.drivers.outputs import Output

Shown = TypeVar("Shown")
Shown_contra = TypeVar("Shown_contra", contravariant=True)
RETRY_MS = 5000
STUCK_MS = 20_000  # longer than a small Pi needs to load a driver's libraries
CLOSING_SECONDS = 2

log = logging.getLogger(__name__)


class Driver(Protocol[Shown_contra]):
    """Anything that shows a value: an `Output`, or a strip of LEDs."""

    def show(self, value: Shown_contra, /) -> None: ...


class Device(Generic[Shown]):
    """Opens a driver on its own worker and shows it the latest value, skipping any that it was too slow for."""

    def __init__(
        self,
        name: str,
        remedy: str,
        open_driver: Callable[[], Driver[Shown]],
        worker: Executor,
        refresh_ms: float = float("inf"),
    ) -> None:
        self.name, self._remedy, self._open_driver, self._worker = name, remedy, open_driver, worker
        self._driver: Driver[Shown] | None = None
        self._value: Shown | None = None
        self._queued = False
        self._tried_ms = self._queued_ms = float("-inf")
        self._refresh_ms = refresh_ms
        self.problem: str | None = None
        self.has_shown = False

    def show(self, value: Shown, now_ms: float) -> None:
        if self.problem:
            if now_ms - self._tried_ms < RETRY_MS:
                return
            self._tried_ms = now_ms
        elif self._queued and now_ms - self._queued_ms > STUCK_MS:
            self.problem = failure(self.name, TimeoutError("it does not answer"), self._remedy)
        elif value == self._value and now_ms - self._queued_ms < self._refresh_ms:
            return
        self._value = value
        if not self._queued:
            self._queued, self._queued_ms = True, now_ms
            self._worker.submit(self._write)

    def forget(self) -> None:
        """Show the next value even if it is unchanged, because the device has lost what it showed."""
        self._value = None

    def close(self, blank: Shown) -> None:
        """Blank the device and close it. One that is stuck is left behind."""
        wait([self._worker.submit(self._finish, blank)], CLOSING_SECONDS)
        self._worker.shutdown(wait=False)

    def _write(self) -> None:
        self._queued = False
        try:
            if self._driver is None:
                self._driver = self._open_driver()
            if (value := self._value) is not None:
                self._driver.show(value)
                self.problem, self.has_shown = None, True
        except Exception as error:
            if self.problem is None:  # the service logs the remedy; this adds where it went wrong
                log.info("The %s failed", self.name, exc_info=True)
            self.problem = failure(self.name, error, self._remedy)
            self._release()

    def _finish(self, blank: Shown) -> None:
        if self._driver is not None:
            self._value = blank
            self._write()
            self._release()

    def _release(self) -> None:
        if isinstance(output := self._driver, Output):
            self._driver = None
            with suppress(Exception):  # a device that has just failed may well fail to close
                output.close()


def failure(name: str, error: Exception, remedy: str) -> str:
    cause = shorten(str(error), 160, placeholder="…") or type(error).__name__
    return f"The {name} failed ({cause}). {remedy}"
