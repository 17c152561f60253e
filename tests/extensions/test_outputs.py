"""The contract that every output keeps, and one output that comes from another package."""

import os
from importlib.metadata import entry_points
from threading import Event, current_thread, main_thread

import pytest

from companion.api import Output
from companion.base.settings import load_settings
from companion.base.workers import InlineWorker, thread_worker
from companion.records.store import Store
from companion.service.outputs import devices
from companion.system.doctor import table_checks
from hardware.base.errors import InputError
from hardware.drivers.outputs import BLANKS, BUILT_IN_OUTPUTS
from tests.table.helpers import begin, notices, restart, seat, sleep

CAPTION = """
from pathlib import Path

from companion.api import Output


class Caption(Output):
    name = "caption"
    shows = "timer"
    remedy = "Check that timer.txt in your home folder can be written."

    def show(self, text: str) -> None:
        (Path.home() / "timer.txt").write_text(text)
"""


@pytest.fixture
def start(make_rig, install, data_folder, tmp_path, monkeypatch):
    """Starts a table whose settings switch one output on. The caption's package and a mute espeak-ng are there."""
    (tmp_path / "espeak-ng").write_text("#!/bin/sh\ncat > /dev/null\n")
    (tmp_path / "espeak-ng").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    monkeypatch.setenv("HOME", str(tmp_path))
    install("[pajaggle.outputs]\ncaption = caption_output:Caption", caption_output=CAPTION)
    rig = make_rig()

    def start_with(name, make_worker=InlineWorker):
        (data_folder / "settings.toml").write_text(f'[panel]\nbuttons = true\noutputs = ["{name}"]\n')
        rig.platform = rig.platform._replace(make_worker=make_worker)
        restart(rig, Store(None), panel=load_settings(data_folder).panel)
        return rig

    return start_with


@pytest.fixture(params=[*BUILT_IN_OUTPUTS, "caption"])
def name(request):
    return request.param


@pytest.fixture
def kind(name, start):
    return BUILT_IN_OUTPUTS.get(name) or entry_points(group="pajaggle.outputs")[name].load()


def before(monkeypatch, kind, method, action):
    real = getattr(kind, method)
    monkeypatch.setattr(kind, method, lambda self, *values: (action(*values), real(self, *values))[1])


def test_it_is_shown_a_game_and_ends_blank_and_closed(name, kind, start, monkeypatch):
    shown = []
    before(monkeypatch, kind, "show", shown.append)
    before(monkeypatch, kind, "close", lambda: shown.append("closed"))
    rig = start(name)
    begin(rig)
    seat(rig, "D2")
    assert issubclass(kind, Output) and not notices(rig)
    assert len(set(shown)) > 3 and {type(value) for value in shown} == {type(BLANKS[kind.shows])}
    assert [check.ok for check in table_checks(rig.service) if check.name.lower() == kind.name] == [True]
    rig.service.outputs.close()
    assert shown[-2:] == [BLANKS[kind.shows], "closed"]


@pytest.mark.parametrize("method", ["__init__", "show"])
def test_while_it_fails_the_game_goes_on_with_its_remedy_and_then_it_is_used_again(
    name, kind, method, start, monkeypatch
):
    def fail(_):
        raise OSError("the cable is out")

    with monkeypatch.context() as broken:
        before(broken, kind, method, fail)
        rig = start(name)
        begin(rig)
        seat(rig, "D2")
    assert rig.service.view.result.pieces == 1
    assert notices(rig) == f"The {kind.name} failed (the cable is out). {kind.remedy}"
    rig.run_for(devices.RETRY_MS)
    seat(rig, "D1")
    assert not notices(rig)


@pytest.mark.parametrize("method", ["__init__", "show"])
def test_while_it_hangs_the_game_goes_on_and_the_table_can_close(name, kind, method, start, monkeypatch):
    release, hanging, threads = Event(), Event(), []

    def hang(_):
        threads.append(current_thread())
        hanging.set()
        if current_thread() is not main_thread():
            release.wait()

    before(monkeypatch, kind, method, hang)
    monkeypatch.setattr(devices, "CLOSING_SECONDS", 0.05)
    try:
        rig = start(name, thread_worker)
        assert hanging.wait(30)
        begin(rig)
        sleep(rig, devices.STUCK_MS)
        rig.run_for(3000)
        seat(rig, "D2")
        assert rig.service.view.result.pieces == 1 and main_thread() not in threads
        assert f"The {kind.name} failed (it does not answer). {kind.remedy}" in notices(rig)
        rig.service.close()
        monkeypatch.setattr(rig.service, "close", lambda: None)  # the rig would close it again
    finally:
        release.set()
    threads[0].join()


def test_an_output_from_another_package_shows_the_running_time(start, tmp_path):
    rig = start("caption")
    begin(rig)
    rig.run_for(2000)
    assert (tmp_path / "timer.txt").read_text() == rig.service.outputs.text
    assert 2 < float(rig.service.outputs.text) < 3


@pytest.mark.parametrize(
    ("source", "cause"),
    [("import no_such_module", "no_such_module"), (CAPTION.replace('"timer"', '"clock"'), "timer, note, speech")],
)
def test_a_broken_package_is_named_with_its_cause_and_the_table_starts(start, install, source, cause):
    install("[pajaggle.outputs]\nbroken = broken_output:Caption", broken_output=source)
    rig = start("broken")
    assert "The output 'broken' failed" in notices(rig) and cause in notices(rig)


def test_a_misspelt_output_is_refused_with_the_names_that_there_are(start):
    with pytest.raises(InputError, match="timer, buzzer, voice, caption, not 'capton'"):
        start("capton")
