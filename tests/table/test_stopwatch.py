"""The stopwatch at a table: with the buttons and display alone, with late stops, and across restarts."""

import pytest

from companion.games.core.setup import players_named
from companion.records.store import Store
from companion.service.commands import Choose, Finish, RunOn, Seen
from companion.simulation.pajaggle.live import LiveSimulator
from hardware.base.errors import InputError
from tests.table.helpers import begin, press, restart, seat


@pytest.fixture
def rig(make_rig, data_folder):
    rig = make_rig(tray="none")
    restart(rig, Store(data_folder / "records.sqlite3"))
    return rig


def run_until(rig, played_ms):
    table = rig.service.table
    rig.run_for(table.game.time.go_ms + played_ms - table.now_ms)


def run(rig, played_ms):
    press(rig, "go")
    run_until(rig, played_ms)
    press(rig, "go")


def test_two_buttons_and_a_display_time_a_run_from_the_moment_of_the_press(rig):
    run(rig, 12_340)
    [summary] = rig.service.writer.recent
    assert summary.source == "stopwatch" and summary.result.scores["Player"] == pytest.approx(12_340, abs=10)
    assert rig.buses.display.text.startswith("12.3")
    run(rig, 11_000)
    assert rig.service.presenter.pace.record


def test_a_second_press_within_half_a_second_does_not_start_the_next_run(rig):
    press(rig, "go")
    run_until(rig, 6000)
    for _ in range(2):
        rig.begin(rig.pressing("go"))
        rig.run_for(200)
    assert rig.service.view.phase == "finished"


def test_go_stops_the_clock_even_when_it_is_held_and_select_hides_the_time(rig):
    press(rig, "go")
    run_until(rig, 3000)
    press(rig, "select")
    assert rig.buses.display.text.strip().lower() == "run"
    run_until(rig, 8000)
    press(rig, "go", hold=True)
    assert rig.buses.display.text.strip().startswith("8.0")


def test_the_count_is_entered_digit_by_digit(rig):
    Choose("countdown", players_named(["Ann"]), {"seconds": 6}).run(rig.service)
    press(rig, "go")
    run_until(rig, 6100)
    assert rig.service.outputs.sound[0] == "buzz" and rig.buses.display.text.strip() == "0-"
    for button in ("select", "go", "select", "select"):
        press(rig, button)
    assert rig.buses.display.text.strip() == "12"
    press(rig, "go")
    assert rig.service.view.result.scores == {"Ann": 12}


def test_two_players_race_with_a_button_each(rig):
    Choose("time", players_named(["Ann", "Bo"]), {"boards": "each"}).run(rig.service)
    press(rig, "go")
    for played_ms, button in ((7000, "select"), (8000, "select"), (9000, "go")):
        run_until(rig, played_ms)
        press(rig, button)
    assert rig.service.view.result.scores == pytest.approx({"Ann": 9000, "Bo": 7000}, abs=10)


@pytest.mark.parametrize("restarts", [0, 1, 2])
def test_a_stop_made_while_the_connection_is_down_keeps_its_true_time(rig, data_folder, restarts):
    press(rig, "go")
    table = rig.service.table
    seen = Seen(table.token, len(table.match.journal))
    stop = Finish(round(table.game.time.go_ms) + 20_000, table.timeline.epoch, seen=seen)
    run_until(rig, 10_000 if restarts else 45_000)
    for _ in range(restarts):
        restart(rig, Store(data_folder / "records.sqlite3"))
    assert not stop.is_stale(rig.service.table)
    stop.run(rig.service)
    assert rig.service.view.result.scores == {"Player": 20_000} and stop.is_stale(rig.service.table)


def as_seen(rig, command, played_ms):
    table = rig.service.table
    seen = Seen(table.token, len(table.match.journal))
    return command(round(table.game.time.go_ms) + played_ms, table.timeline.epoch, seen=seen)


@pytest.mark.parametrize("command", [Finish, RunOn])
@pytest.mark.parametrize(
    ("played_ms", "words"),
    [(10**12, "24 hours"), (10**400, "24 hours"), (-1, "before the start"), (-(10**6), "before")],
)
def test_an_impossible_time_is_refused_and_changes_nothing(rig, data_folder, command, played_ms, words):
    press(rig, "go")
    run_until(rig, 7000)
    impossible = as_seen(rig, command, played_ms)
    restart(rig, Store(data_folder / "records.sqlite3"))
    table = rig.service.table
    before = list(table.match.journal), table.now_ms
    with pytest.raises(InputError, match=words):
        impossible.run(rig.service)
    assert (table.match.journal, table.now_ms) == before


@pytest.mark.parametrize("epoch", [None, "another"])
def test_a_stop_from_the_future_is_refused_unless_the_companion_was_down(rig, epoch):
    press(rig, "go")
    run_until(rig, 7000)
    table = rig.service.table
    with pytest.raises(InputError, match="has not come yet"):
        Finish(table.now_ms + 60_000, epoch or table.timeline.epoch).run(rig.service)
    assert table.game.phase == "playing"


def test_a_page_that_missed_a_persons_pause_does_not_run_on_after_a_restart(rig, data_folder):
    press(rig, "go")
    run_until(rig, 7000)
    run_on = as_seen(rig, RunOn, 3_600_000)
    rig.service.controls.act("pause")
    restart(rig, Store(data_folder / "records.sqlite3"))
    assert run_on.is_stale(rig.service.table)


def test_a_countdown_that_ran_on_through_two_restarts_ends_on_time_and_unmarked(rig, data_folder):
    Choose("countdown", players_named(["Ann"])).run(rig.service)
    press(rig, "go")
    run_until(rig, 7000)
    run_on = as_seen(rig, RunOn, 59_000)
    for _ in range(2):
        rig.service.close()
        restart(rig, Store(data_folder / "records.sqlite3"))
    for _ in range(2):  # as from two phones
        assert not run_on.is_stale(rig.service.table)
        run_on.run(rig.service)
    rig.run_for(900)
    assert rig.service.view.question is None
    rig.run_for(200)
    rig.service.controls.answer(9)
    assert (rig.service.view.result.scores, rig.service.view.result.marks) == ({"Ann": 9}, [])


@pytest.mark.parametrize(("orderly", "lost_ms"), [(True, 10), (False, 1000)])
def test_a_restart_gives_a_countdown_no_time_back(rig, data_folder, orderly, lost_ms):
    Choose("countdown", players_named(["Ann"])).run(rig.service)
    press(rig, "go")
    run_until(rig, 7000)
    if orderly:
        rig.service.close()
    restart(rig, Store(data_folder / "records.sqlite3"))
    assert rig.service.view.paused and 53_000 - 10 <= rig.service.view.clock.at(1e9) <= 53_000 + lost_ms


def test_a_run_that_was_paused_is_not_cheered_as_a_best(rig):
    run(rig, 12_000)
    press(rig, "go")
    run_until(rig, 1000)
    rig.service.controls.act("pause")
    rig.service.controls.act("resume")
    run_until(rig, 6000)
    press(rig, "go")
    assert rig.service.view.phase == "finished" and not rig.service.presenter.pace.record


def test_a_demo_is_nobodys_run(make_rig):
    rig = make_rig()
    simulator = LiveSimulator(rig)
    simulator.obey(b'{"do": "watch"}')
    assert rig.run_until(lambda: simulator.step() or rig.service.view.phase == "finished", 200_000)
    assert "demo" in rig.service.view.result.marks and rig.service.table.saved.record().runs == ()


def test_a_reed_run_is_ranked_apart(make_rig):
    rig = make_rig(tray="reed")
    restart(rig, Store(None))
    begin(rig)
    seat(rig, "D2")
    assert rig.service.table.saved.record().summary.source == "reed"


def test_a_name_that_is_deleted_after_a_false_start_leaves_the_table(rig):
    Choose("time", players_named(["Ann"]), ghost="Ann").run(rig.service)
    run(rig, 2000)
    rig.service.table.rename_player("ann", None)
    assert "Ann" not in repr((rig.service.table.choices.current, rig.service.view))
