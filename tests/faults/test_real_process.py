"""`pajaggle play` itself, killed by signal or short of disk."""

import resource
from contextlib import closing, suppress
from http.client import HTTPException
from random import Random
from threading import Thread, Timer

import pytest

from benchmarks.history import fill
from companion.records.store import Store
from hardware.base.files import write_board
from tests.games.story import TINY
from tests.table.test_command_line import playing

PLAYERS = [{"name": "Ann", "colour": "#ff0000"}, {"name": "Bo", "colour": "#00ff00"}]


@pytest.fixture
def options(tmp_path):
    write_board(tmp_path / "tiny.json", TINY)
    return "--board", str(tmp_path / "tiny.json")


def next_command(state):
    """Triad, which has no 3-2-1, as fast as it goes."""
    view = state["view"]
    if view["game"] != "triad":
        return {"do": "choose", "game": "triad", "players": PLAYERS}
    if view["phase"] != "playing":
        return {"do": "start"}
    if view["paused"]:
        return {"do": "act", "action": "resume"}
    taken = {slot["slot"] for slot in view["slots"]}
    return {"do": "tap", "slot": next(slot for slot in TINY.piece if slot not in taken)}


def play_a_game(ask):
    ask("api/command", **next_command(ask()))
    while (state := ask())["view"]["phase"] != "finished":
        if state["view"]["seated"] < len(TINY.pieces):
            ask("api/command", **next_command(state))
    return state


@pytest.mark.parametrize("kills", [4, pytest.param(200, marks=pytest.mark.slow)])
def test_killed_again_and_again_it_always_starts_and_loses_no_result_that_it_showed(options, records, kills):
    rng, shown = Random(0), {}
    for kill in range(kills):
        with playing(*options) as ask:
            state = ask()
            assert state["notices"] == [] and state["view"]["paused"] == (state["view"]["phase"] == "playing")
            if kill % 2:  # at any moment
                Timer(rng.uniform(0, 0.3), ask.process.kill).start()
            with suppress(OSError, HTTPException):
                while True:
                    state = play_a_game(ask)
                    shown[state["game_id"]] = state["view"]["result"]
                    if kill % 2 == 0:  # the instant that a result shows
                        ask.process.kill()
            assert ask.process.wait() == -9
    with closing(Store(records)) as store:
        kept = {game.id: game.result for game in store.recent(10**6)}
        assert store.notice is None and store.db.execute("SELECT count(*) FROM games WHERE NOT over").fetchone()[0] <= 1
    assert len(shown) >= kills / 2 and all(result.finished for result in kept.values())
    assert all((kept[key].scores, kept[key].marks) == (it["scores"], it["marks"]) for key, it in shown.items())


def test_it_starts_and_plays_on_a_full_disk_refuses_a_second_instance_and_saves_when_there_is_room(
    options, records, pajaggle
):
    unlimited = resource.getrlimit(resource.RLIMIT_FSIZE)
    with playing(*options, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (0, unlimited[1]))) as ask:
        state = play_a_game(ask)
        assert "Games cannot be saved" in state["notices"][0]["text"]
        for words in (("play", "--port", 0), ("restore", "backup.zip")):
            assert "already running" in pajaggle(*words).err
        resource.prlimit(ask.process.pid, resource.RLIMIT_FSIZE, unlimited)
        ask.process.terminate()
        ask.process.wait()
    assert Store(records).latest().summary.id == state["game_id"]


@pytest.mark.slow
def test_with_100_000_stored_games_statistics_and_exports_during_play_lose_no_move(options, data_folder, records):
    fill(data_folder, 100_000, 20_000)
    paths = ["kinds", "leaderboard?board=1", "profile?kind=1&player=1", "players?name=77", "export?format=json"]
    answers, states = [], []
    with playing(*options) as ask:
        browser = Thread(target=lambda: answers.extend(ask(f"api/records/{path}") for path in paths * 3))
        browser.start()
        while browser.is_alive():
            states.append(play_a_game(ask))
    assert len(answers) == 15 and len(answers[4]["runs"]) >= 100_000 and len(states) > 3
    store = Store(records)
    for state in states:
        assert state["notices"] == [] and len(store.load(state["game_id"]).match().game.counted) == len(TINY.pieces)
