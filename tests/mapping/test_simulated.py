import json
import subprocess
import sys

import pytest
from msgspec.structs import replace

from hardware.base.errors import InputError
from hardware.base.files import write_board
from hardware.base.pajaggle.builtin import builtin_board
from hardware.simulator.playable import playable
from tests.mapping.boards import random_board

BUILTIN = builtin_board()
MAPPED = replace(BUILTIN, pieces=tuple(replace(p, magnet=None, magnet_circle=None, sensors=()) for p in BUILTIN.pieces))


def test_planned_magnets_tell_look_alikes_apart_and_keep_the_layout():
    board = playable(MAPPED)
    assert board.layout_key == MAPPED.layout_key and playable(BUILTIN) is BUILTIN
    assert all(piece.magnet != other.magnet for piece in board.pieces for other in board.look_alikes(piece.id))


@pytest.mark.parametrize("socket", ["A1", "A2"])
@pytest.mark.parametrize(("shift_mm", "kept"), [(1, True), (8, False)])
def test_only_a_socket_that_has_left_its_sensors_gets_new_ones(socket, shift_mm, kept):
    sockets = (replace(s, at=(s.at[0] - shift_mm, s.at[1])) if s.id == socket else s for s in BUILTIN.sockets)
    assert (playable(replace(BUILTIN, sockets=tuple(sockets))).sensing_key == BUILTIN.sensing_key) == kept


def test_a_board_too_large_for_a_tray_is_explained():
    with pytest.raises(InputError, match="without the simulator"):
        playable(random_board(1, (500, 500)))


def test_planning_needs_no_extra():
    program = "import sys, hardware.simulator.playable; sys.exit('shapely' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0


@pytest.mark.parametrize("tray", ["hall", "reed"])
def test_a_mapped_board_is_simulated(pajaggle, tmp_path, tray):
    write_board(tmp_path / "mine.json", replace(random_board(3, (130, 130)), gap_mm=12))
    result = json.loads(pajaggle("simulate", "time", "--board", tmp_path / "mine.json", "--tray", tray, "--json").out)
    assert result["finished"] and list(result["scores"].values()) == [pytest.approx(result["true_time_ms"], abs=150)]


def test_a_real_hall_tray_says_what_a_mapped_board_lacks(pajaggle, tmp_path):
    write_board(tmp_path / "mine.json", MAPPED)
    pajaggle("init", "--tray", "hall", "--laptop")
    for command in (["board", "--use"], ["play", "--port", "0"]):
        assert "`pajaggle build` writes" in pajaggle(*command, "--board", tmp_path / "mine.json").err
