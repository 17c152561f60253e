"""Triazzle's records, boards, settings and logs, as the release 4040f85 stored them."""

import json
from contextlib import closing

import msgspec
import pytest

from companion.base.settings import load_settings
from companion.games.triazzle.search import Found
from companion.records.store import Store
from companion.referee.log_reader import score_log
from companion.referee.log_writer import write_log
from hardware.base.files import load_board
from tests.boards import DATA
from tests.triazzle.positions import STAR, Race

RELEASED = DATA / "released-4040f85" / "triazzle"
EXPECTED = json.loads((RELEASED / "expected.json").read_text())


def shown(match):
    return [call.text for call in match.game.calls], json.loads(msgspec.json.encode(match.view().tiles))


@pytest.mark.parametrize("name", EXPECTED)
def test_its_game_keeps_its_board_its_calls_and_its_log(pajaggle, data_folder, name):
    assert not pajaggle("restore", RELEASED / "backup.zip").failed
    then, settings = EXPECTED[name], load_settings(data_folder)
    assert settings.triazzle.ids == ("a1", "a2", "a3", "a4")
    board = STAR if name == "race" else load_board(settings.board_path(data_folder, "triazzle"))
    with closing(Store(data_folder / "simulated.sqlite3")) as store:
        record = store.load(then["id"])
    assert record.board == board and (board.key, board.layout_key) == (then["key"], then["layout_key"])
    assert (record.board.key, record.board.layout_key) == (then["key"], then["layout_key"])
    match, log = record.match(), (RELEASED / f"{name}.csv").read_text()
    assert shown(match) == (then["calls"], then["tiles"]) == shown(score_log(match.game.name, log, board).match)
    assert match.result().scores == record.summary.result.scores
    assert write_log(match).splitlines() == log.splitlines()


def test_a_hint_to_pass_is_a_move_of_its_own_and_reads_as_it_did():
    race = Race()
    hint = race.game.suggestion(Found())
    assert (hint.action, hint.slot) == ("suggest-pass", None)
    race.do(hint.action, player=race.mover)
    assert race.said == "Hint: try passing." and race.said in EXPECTED["race"]["calls"]
    assert score_log("triazzle", write_log(race.match), STAR).match.game.calls[-1].text == race.said
