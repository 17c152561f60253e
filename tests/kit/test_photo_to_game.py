"""The owner's whole way, by the commands that they would type."""

import json

import pytest

from tests.boards import FULL
from tests.mapping.photos import render_photo


@pytest.mark.slow
def test_a_photo_becomes_a_board_a_build_a_calibration_and_a_finished_game(pajaggle, tmp_path):
    def run(*words):
        result = pajaggle(*words)
        assert not result.failed, result.err
        return result.out

    photo, mapped, kit = tmp_path / "photo.jpg", tmp_path / "mapped.json", tmp_path / "kit"
    photo.write_bytes(render_photo(FULL, 0))
    run("map", photo, "--size", "{:g}x{:g}".format(*FULL.size_mm), "--output", mapped)

    built = json.loads(run("build", "--board", mapped, "--output", kit, "--json"))
    assert len(built["magnets"]) == len(FULL.sockets)
    assert any(name.endswith(".kicad_pcb") for name in built["files"])
    board = ("--board", built["board"])

    empty, solved, calibration = tmp_path / "empty.csv", tmp_path / "solved.csv", tmp_path / "calibration.json"
    run("record", *board, "--sim", "empty", "--output", empty)
    run("record", *board, "--sim", "solved", "--output", solved)
    run("calibrate", *board, "--empty", empty, "--solved", solved, "--output", calibration)
    assert calibration.exists()

    game = json.loads(run("simulate", "time", *board, "--seed", 1, "--json"))
    assert game["finished"]
    assert game["pieces"] == len(FULL.sockets)
    assert game["pajiggles"] == game["true_pajiggles"]
