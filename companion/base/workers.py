"""Executors that take slow work off the referee's thread. Simulations do it in line, to stay repeatable."""

import signal
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Executor, Future, ThreadPoolExecutor
from typing import ParamSpec, TypeVar

from hardware.base.errors import InputError

Arguments = ParamSpec("Arguments")
Value = TypeVar("Value")
MakeWorker = Callable[[], Executor]


class InlineWorker(Executor):
    """An executor that does the work at once, on the caller's thread."""

    def submit(
        self, fn: Callable[Arguments, Value], /, *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Future[Value]:
        future: Future[Value] = Future()
        try:
            future.set_result(fn(*args, **kwargs))
        except Exception as error:  # noqa: BLE001 - the future carries it to whoever asks
            future.set_exception(error)
        return future


def process_worker() -> Executor:
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    # Ctrl-C reaches the whole process group; the service ends this worker itself.
    return ProcessPoolExecutor(1, get_context("spawn"), signal.signal, (signal.SIGINT, signal.SIG_IGN))


def work_apart(work: Callable[[], Value], failure: str) -> Value:
    """Work in a process of its own, so that the memory comes back afterwards, and running out spares the game."""
    with process_worker() as worker:
        try:
            return worker.submit(work).result()
        except (BrokenExecutor, MemoryError) as error:
            raise InputError(failure) from error


def thread_worker() -> Executor:
    return ThreadPoolExecutor(max_workers=1)
