"""`pajaggle film`, on films that go right and films that go wrong."""

import json

import pytest

from hardware.base.files import write_board
from tests.boards import SMALL
from tests.filmed.films import RUN, UPRIGHT, write_film
from tests.mapping.boards import random_board
from tests.simulator.filming import Filming
from tests.simulator.mishaps import knock


@pytest.fixture
def time_film(pajaggle, tmp_path):
    def run(video, *words, board=SMALL):
        write_board(tmp_path / "board.json", board)
        return pajaggle("film", video, "--board", tmp_path / "board.json", *words)

    return run


def test_a_missing_file_and_a_bad_name_are_refused(time_film, tmp_path):
    assert "gone.mov: No such file" in time_film(tmp_path / "gone.mov").err
    assert "player is missing" in time_film(tmp_path / "gone.mov", "--player", " ").err


@pytest.mark.slow
def test_a_film_is_shown_and_then_stored_once(time_film, film):
    video, truth = film
    assert "Nothing was stored" in time_film(video).out
    run = json.loads(time_film(video, "--player", "Ada", "--start", "1", "--json").out)
    assert run["new"] and abs(run["time_ms"] - (truth[-1]["t_ms"] - 1000)) <= run["doubt_ms"]
    assert "in the records already" in time_film(video, "--player", "Ben").out


@pytest.mark.slow
def test_a_film_of_another_board_is_refused(time_film, film):
    assert "was not found" in time_film(film[0], board=random_board(1)).err


@pytest.mark.slow
def test_a_film_that_begins_late_or_ends_early_is_refused(time_film, tmp_path):
    late, _ = write_film(tmp_path / "late.mp4", RUN[2:8], start_ms=-2500)
    assert "late.mp4: the board is not empty when the film begins" in time_film(late).err
    early, _ = write_film(tmp_path / "early.mp4", RUN[:6])
    assert "not finished when the film ends (17 pieces are missing)" in time_film(early).err


@pytest.mark.slow
def test_a_cloud_and_a_knock_do_not_start_the_clock(time_film, tmp_path):
    filming = Filming(SMALL, RUN, UPRIGHT, start_ms=13_000)
    knock(filming.camera.world, 4000, 4)
    filming.write(tmp_path / "wait.mp4")
    assert json.loads(time_film(tmp_path / "wait.mp4", "--json").out)["start_ms"] == pytest.approx(12_750, abs=200)
