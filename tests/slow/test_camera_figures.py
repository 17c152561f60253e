"""The camera's figures, on a few of the benchmark's films."""

import numpy as np
import pytest

from benchmarks.camera import LONG_FILM_RATE, measure, time_replay
from benchmarks.camera_films import ROOMS, film_of, repeated
from tests.simulator.scoring import total

pytestmark = pytest.mark.slow


def test_ordinary_rooms_have_few_errors_and_no_warning(tmp_path):
    scores, faults = zip(*(measure(film_of(room, seed, tmp_path)) for seed, room in enumerate(ROOMS[:2])), strict=True)
    assert total(scores).errors <= 0.02 * total(scores).events
    assert faults == (set(), set())


def test_the_set_up_warns_of_a_picture_that_is_too_small(tmp_path):
    score, faults = measure(film_of(ROOMS[0]._replace(size=(320, 180)), 0, tmp_path))
    assert score.errors and faults & {"few-pixels", "no-board"}


def test_the_memory_of_replay_is_small_and_flat(tmp_path):
    _, mebibytes = time_replay(repeated(film_of(ROOMS[0]._replace(frames_per_second=LONG_FILM_RATE), 0, tmp_path), 8))
    _, early, _, late = map(max, np.array_split(mebibytes, 4))
    assert max(mebibytes) < 250 and late < early + 10
