"""The contract that every source of events keeps, and one source that comes from another package."""

from types import SimpleNamespace

import pytest

from companion.base.settings import load_settings
from companion.base.workers import InlineWorker
from companion.games.core.moves import Spot
from companion.records.store import Store
from companion.referee.preparing import usual_setup
from companion.service.commands import Choose
from companion.service.inputs.base import CalibrationRequest, Needs
from hardware.base.errors import InputError
from tests.extensions.conftest import example
from tests.table.helpers import poke, press, restart, seat
from tests.triazzle.positions import GEOMETRY, STAR

SENSING = ["reed", "hall", "camera", "triazzle", "outside"]
ENTRY_POINTS = "[pajaggle.inputs]\nmailbox = mailbox_input:Mailbox"


def with_outside_input(rig, install, folder, source=None):
    install(ENTRY_POINTS, mailbox_input=source or example("development.md", "Mailbox"))
    (folder / "settings.toml").write_text('[tray]\nkind = "mailbox"\n')
    restart(rig, Store(None), tray=load_settings(folder).tray)


@pytest.fixture(params=["stopwatch", "tap", *SENSING])
def table(request, make_rig, make_camera_rig, install, data_folder):
    """A solo game that is under way on this input, with a way to fill and to empty one slot."""
    kind = request.param
    if kind == "camera":
        rig = make_camera_rig()
    else:
        rig = make_rig(STAR) if kind == "triazzle" else make_rig(tray=kind if kind in ("reed", "hall") else "none")
    if kind == "outside":
        with_outside_input(rig, install, data_folder)
    game = "triazzle-solo" if kind == "triazzle" else "time"
    Choose(game, usual_setup(game).players, input="stopwatch" if kind == "stopwatch" else "tap").run(rig.service)
    press(rig, "go")
    rig.run_for(3300)
    source, events = rig.service.table.inputs[0], []
    source.listeners.append(events.extend)
    slot, pose = next(iter(GEOMETRY.solutions[0][0].items())) if kind == "triazzle" else ("D2", None)

    def set_slot(filled):
        if kind == "triazzle":
            for until_ms in rig.shift(None, slot, pose) if filled else rig.shift(slot, None, None):
                rig.run_for(until_ms - rig.now_ms)
        elif kind == "outside":
            source.mail.put((slot, filled))
        elif kind == "tap":
            rig.service.controls.tap(Spot(0, slot))
        else:
            seat(rig, slot) if filled else poke(rig, slot)
        rig.run_for(1500 if kind == "camera" else 300)  # a hand must leave before a camera can tell

    return SimpleNamespace(kind=kind, rig=rig, source=source, events=events, slot=slot, set_slot=set_slot)


def test_it_is_ready_and_empty_and_the_game_is_stored_under_its_name(table):
    source, real = table.source, table.rig.service.table
    assert real.game.phase == "playing" and real.match.setup.inputs == (source.abilities.name,)
    assert source.abilities.senses == real.match.setup.is_sensed(0) == (table.kind in SENSING)
    assert (source.problem, source.occupants, source.unsensed, source.lifted) == (None, {}, [], False)
    assert len(source.connections) == len(source.latest_codes) and all(source.connections)


def test_it_reports_nothing_while_nothing_happens(table):
    table.source.expect(Needs())
    table.rig.run_for(1000)
    assert table.source.poll(table.rig.now_ms, playing=True) in (True, False) and not table.events


def test_it_guides_a_calibration_only_if_it_says_that_it_calibrates(table):
    request = CalibrationRequest(InlineWorker())
    if table.source.abilities.calibrates:
        assert table.source.guide(request).step.title
    else:
        with pytest.raises(InputError):
            table.source.guide(request)
    with pytest.raises(InputError):
        table.source.use_piece_set("a set that nobody has")


@pytest.mark.parametrize("table", ["tap", *SENSING], indirect=True)
def test_a_piece_that_goes_in_and_comes_out_reaches_the_game(table):
    for filled in (True, False):
        table.set_slot(filled)
        assert list(table.rig.service.table.game.physical) == [Spot(0, table.slot)] * filled


@pytest.mark.parametrize("table", SENSING, indirect=True)
def test_each_change_is_reported_once_in_time_and_its_occupants_agree(table):
    source, rig = table.source, table.rig
    for filled, word in ((True, "placed"), (False, "removed")):
        began_ms = rig.now_ms
        table.events.clear()
        table.set_slot(filled)
        (event,) = table.events
        assert (event.event, event.slot) == (word, table.slot) and list(source.occupants) == [table.slot] * filled
        assert began_ms <= event.t_ms <= event.decided_ms <= rig.now_ms
        if filled:
            assert event.decided_ms - event.t_ms <= source.abilities.delay_ms
            assert (event.face is not None) == source.abilities.faces
            assert source.occupants[table.slot].right and source.occupants[table.slot].pose == event.pose


@pytest.mark.parametrize("table", ["outside"], indirect=True)
def test_an_input_from_another_package_plays_a_whole_game_that_is_ranked_apart(table):
    rig = table.rig
    for slot in sorted(rig.board.piece, key=lambda slot: (slot == rig.board.centerpiece, slot.endswith("i"))):
        table.source.mail.put((slot, True))
        rig.run_for(400)
    (game,) = rig.service.writer.recent
    assert (game.source, game.result.finished, game.result.pieces) == ("mailbox", True, len(rig.board.pieces))


def test_an_input_that_cannot_start_is_named_with_its_cause(make_rig, install, data_folder):
    with pytest.raises(InputError, match=r"'mailbox' could not be started: .*no_such_module"):
        with_outside_input(make_rig(tray="none"), install, data_folder, "import no_such_module")
