"""The table shows and speaks of its finished game as the records have it."""

from functools import partial
from random import Random

import pytest

from companion.games.core.setup import players_named
from companion.records.mending import RunChange
from companion.records.run_lists import Selection, list_runs
from companion.records.store import Store
from companion.service.commands import Choose
from companion.web.state import replay
from tests.records import history
from tests.table.helpers import begin, press, restart, seat
from tests.table.test_stopwatch import run, run_until


@pytest.fixture
def rig(make_rig, data_folder):
    rig = make_rig(tray="none")
    restart(rig, Store(data_folder / "records.sqlite3"))
    return rig


def play(rig, **times_ms):
    Choose("time", players_named(list(times_ms))).run(rig.service)
    for played_ms in times_ms.values():
        run(rig, played_ms)
    return rig.service.table.saved.id


def change(rig, seat, do, to="", game=None):
    asked = RunChange(game or rig.service.table.saved.id, seat, do, to)
    rig.service.writer.change(asked).result()
    rig.run_for(300)
    return rig.service.view


def spoken(rig):
    return rig.service.presenter.narrator.speech[0]


def test_a_correction_changes_the_winner_in_the_banner_the_voice_the_display_and_the_lights(rig):
    play(rig, Ann=7000, Bo=9000)
    played = rig.service.view
    view = change(rig, 1, "correct", "6.5")
    assert view.headline == spoken(rig) == "Bo's result is corrected to 6.50 s. Bo wins."
    assert (view.result.winners, rig.buses.display.text.strip()) == (["Bo"], "6.50")
    assert view.scenes[0].glow == view.players[1].colour == rig.service.outputs.shows[0].scene.glow
    assert change(rig, 1, "correct") == played


def test_a_new_best_goes_with_a_strike_or_a_gift_and_comes_with_a_correction(rig):
    play(rig, Bo=6000)
    first = play(rig, Ann=9000)
    play(rig, Ann=8000)

    def best():
        pace = rig.service.presenter.pace
        return pace.player, round(pace.best, -2), pace.record

    assert best() == ("Ann", 8000, True)
    assert change(rig, 0, "strike").headline == spoken(rig) == "Ann's result is struck out."
    assert best() == ("Ann", 9000, False) and rig.buses.display.text.strip().lower() == "end"
    change(rig, 0, "restore")
    assert best() == ("Ann", 8000, True)
    change(rig, 0, "correct", "7.0", game=first)
    assert best() == ("Ann", 7000, False)
    assert "Bo fills the board" in change(rig, 0, "give", "Bo").headline and best() == ("Bo", 6000, False)
    change(rig, 0, "correct", "5.5")
    assert best() == ("Bo", 5500, True) and "A new best!" in spoken(rig)


@pytest.mark.parametrize("seed", range(2))
def test_after_any_change_the_table_agrees_with_the_records(rig, seed):
    rng, writer = Random(seed), rig.service.writer
    games = [play(rig, Ann=6000 + 1000 * n, Bo=7500 - 1000 * n) for n in range(2)]
    for step in range(25):
        names = [player.name for player in writer.players]
        do = rng.choice(["strike", "restore", "restore", "correct", "give", "rename", "merge"])
        if do in ("rename", "merge"):
            name, other = rng.sample(names, 2) if len(names) > 1 and do == "merge" else (names[0], f"New {step}")
            act = "merge" if other in names else "rename"
            writer.change(partial(history.change, name=name, do=act, to=other)).result()
            rig.run_for(300)
        else:
            to = {"correct": f"{rng.randint(5, 9)}.5", "give": rng.choice(["Cy", *names])}.get(do, "")
            change(rig, rng.randrange(2), do, to, rng.choice([games[0], games[1], games[1]]))
        view, pace, stored = rig.service.view, rig.service.presenter.pace, writer.recent[0].result
        assert {it.name: it.score for it in view.players} == view.result.scores == stored.scores
        assert [it.name for it in view.players if it.active] == view.result.winners == stored.winners
        assert all(name in view.headline for name in stored.winners)
        runs = writer.ask(lambda store: list_runs(store, Selection()).runs).result()
        mine = [it for it in runs if it.name == pace.player.removesuffix(" (seat 2)") and not it.struck]
        scores = [it.score for it in mine if it.game_id != games[1] or it.seat == 1]
        assert pace.best == min(scores, default=None)


@pytest.mark.parametrize(("game", "rules"), [("tournament", {}), ("reverse-chaos", {}), ("hand-wars", {"sets": "one"})])
def test_a_race_on_a_stopwatch_has_a_winning_time_and_no_count_and_can_be_struck_out(rig, game, rules):
    Choose(game, players_named(["Ann", "Bo"]), rules).run(rig.service)
    press(rig, "go")
    run_until(rig, 8000)
    press(rig, "select")
    result = rig.service.writer.recent[0].result
    assert (result.scores, result.winners, result.pieces) == ({"Ann": None, "Bo": None}, ["Bo"], 0)
    assert result.time_ms == pytest.approx(8000, abs=10) and rig.service.view.players[1].detail == "8.00 s"
    view = change(rig, 1, "strike")
    assert view.headline.startswith("Bo's result is struck out.") and "Bo" not in view.result.winners


def test_a_replay_runs_on_the_games_own_clock_and_ends_on_the_stored_time(make_rig):
    rig = make_rig()
    begin(rig)
    seat(rig, "D2")
    press(rig, "go")
    rig.run_for(4000)
    press(rig, "go")
    seat(rig, "D4")
    table = rig.service.table
    table.stop()
    times = [step.t_ms for step in replay(table.match).steps]
    assert times[:-1] == [0, *(find.clock_ms for find in table.game.finds["Player"])]
    assert times[-1] == rig.service.writer.recent[0].result.time_ms < 4000
