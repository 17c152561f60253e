"""The simulated camera shows what happens in the simulated world."""

import json

import cv2
import numpy as np
import pytest
from msgspec.structs import replace

from hardware.base.pajaggle.builtin import builtin_board
from hardware.simulator.camera.camera import SimulatedCamera, SimulatedWebcam
from hardware.simulator.camera.lens import corners_of
from hardware.simulator.camera.studio import Studio
from hardware.simulator.world import World
from tests.simulator.filming import Filming, corners_in, frames_of, still
from tests.simulator.scripts import Deed, untidy_run

BOARD = builtin_board()
SMALL = Studio(size=(400, 300), clouds=0, glare=0, noise=0)


def colour_in(camera, picture, socket):
    """Beside the poke hole, as red, green and blue."""
    warp = cv2.getPerspectiveTransform(np.float32(corners_of(BOARD)), np.float32(corners_in(camera)))
    x, y = cv2.perspectiveTransform(np.float32([[BOARD.socket[socket].at]]) + 3, warp)[0, 0].round().astype(int)
    return picture[y, x, ::-1].astype(float)


@pytest.mark.parametrize("quarter_turns", range(4))
def test_a_piece_shows_in_its_socket_and_colour_however_the_camera_is_turned(quarter_turns):
    world, studio = World(BOARD, 0), SMALL._replace(quarter_turns=quarter_turns, tilt_degrees=25)
    world.piece_set = 1
    world.seat(-5000, "B2", "B2")
    camera = SimulatedCamera(world, studio)
    picture = camera.picture(0)
    assert colour_in(camera, picture, "B2") == pytest.approx(studio.sets[1], abs=35)
    assert colour_in(camera, picture, "C4") == pytest.approx(studio.board, abs=35)


def test_a_hand_hides_each_move_and_the_truth_says_when_it_has_left(tmp_path):
    deeds = [Deed("seat", "B4", "D1", piece_set=2), Deed("seat", "E3", pause_ms=500), Deed("lift", "B4")]
    truth = Filming(BOARD, deeds, SMALL, start_ms=500).write(tmp_path / "game.mp4")
    rows = [json.loads(line) for line in truth.read_text().splitlines()]
    assert [(row["event"], row["piece"], row["set"]) for row in rows] == [
        ("pajiggle", "D1", 1),
        ("placed", "E3", 2),
        ("removed", "D1", 1),
    ]
    assert all(40 < row["visible_ms"] - row["t_ms"] < 700 for row in rows[:2])
    assert cv2.VideoCapture(str(tmp_path / "game.mp4")).get(cv2.CAP_PROP_FRAME_COUNT) > rows[-1]["t_ms"] / 1000 * 15


def test_a_board_that_is_tipped_out_looks_empty_again():
    world = World(BOARD, 0)
    world.seat(-5000, "B2", "B2")
    camera = SimulatedCamera(world, SMALL)
    *_, (picture, _) = frames_of(camera, world.dump(100) + 600)
    assert colour_in(camera, picture, "B2") == pytest.approx(SMALL.board, abs=35)


def test_a_board_with_no_outlines_has_round_pieces():
    plain = replace(BOARD, pieces=tuple(replace(piece, outline=()) for piece in BOARD.pieces))
    assert (cv2.absdiff(still(plain, True, SMALL), still(plain, False, SMALL)).max(axis=2) > 80).mean() > 0.15


def test_an_untidy_run_has_every_kind_of_slip_and_ends_solved():
    deeds = untidy_run(BOARD, sets=3, seed=1)
    assert {deed.do for deed in deeds} == {"seat", "try", "poke", "lift", "leave", "knock"}
    last = {row["slot"]: row["event"] for row in Filming(BOARD, deeds, SMALL).truth}
    assert last == dict.fromkeys(BOARD.piece, "placed")


def test_the_webcam_gives_each_frame_once():
    times = iter([0, 30, 70])
    webcam = SimulatedWebcam(World(BOARD, 0), lambda: next(times), SMALL)
    assert [webcam.read() is not None for _ in range(3)] == [True, False, True]
