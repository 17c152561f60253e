"""A computer that sleeps, and keeping it from that."""

import re
import sys
import threading
import time
from contextlib import contextmanager
from queue import Queue

import pytest
import wakepy

from companion.base import computer
from tests.boards import ROOT
from tests.table.helpers import begin, seat, sleep


@pytest.mark.parametrize("tray", ["hall", "reed", "none"])
@pytest.mark.parametrize("asleep_ms", [12_000, 600_000])
def test_a_game_that_nobody_could_watch_is_interrupted_even_if_it_ran_out_meanwhile(make_rig, tray, asleep_ms):
    rig = make_rig(tray=tray)
    begin(rig, "countdown", seconds=14)
    if tray != "none":
        seat(rig, "D2")
    assert rig.service.view.result.marks == []
    sleep(rig, asleep_ms)
    rig.run_for(3000)
    assert rig.service.view.phase == "finished"
    assert list(rig.service.writer.recent[0].result.marks) == ["interrupted"]


def test_a_sleep_before_the_start_marks_nothing(make_rig):
    rig = make_rig(tray="reed")
    sleep(rig, 12_000)
    begin(rig)
    assert (rig.service.view.phase, rig.service.view.result.marks) == ("playing", [])


@pytest.mark.skipif(sys.platform != "linux", reason="it needs all of Linux's clocks")
@pytest.mark.parametrize(("system", "clock"), [("linux", "CLOCK_BOOTTIME"), ("darwin", "CLOCK_MONOTONIC_RAW")])
def test_the_hosts_clock_is_the_one_that_counts_sleep(monkeypatch, system, clock):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", system)
        patch.setattr(time, "clock_gettime", {getattr(time, clock): 12.5}.get)
        assert computer.now_ms() == 12_500


def test_nothing_else_reads_a_clock_that_stands_still_in_sleep():
    sources = (
        path for package in ("companion", "firmware_bridge", "hardware") for path in ROOT.glob(f"{package}/**/*.py")
    )
    readers = {path.name for path in sources if re.search(r"perf_counter|monotonic\b|loop\.time\(", path.read_text())}
    assert readers == {"computer.py", "opponent.py"}  # the second measures how long it has thought


def test_the_wake_lock_is_taken_once_and_given_back_without_waiting_for_the_desktop(monkeypatch):
    calls, answered = Queue(), threading.Event()

    @contextmanager
    def running(on_fail):
        assert answered.wait(5)
        calls.put("taken")
        yield
        calls.put("given back")

    monkeypatch.setattr(wakepy.keep, "running", running)
    monkeypatch.setattr(computer, "pi_model", lambda: None)
    lock = computer.WakeLock()
    for wanted in (False, True, True):
        lock.hold(wanted)
    answered.set()
    assert calls.get(timeout=5) == "taken" and calls.empty()
    lock.hold(False)
    assert calls.get(timeout=5) == "given back" and calls.empty()


def test_the_wake_lock_is_silent_without_a_desktop(monkeypatch, recwarn, caplog, capfd):
    monkeypatch.delenv("DBUS_SESSION_BUS_ADDRESS", raising=False)
    caplog.set_level("INFO")
    (release := threading.Event()).set()
    computer._stay_awake(release)
    assert (list(recwarn), caplog.text, tuple(capfd.readouterr())) == ([], "", ("", ""))
