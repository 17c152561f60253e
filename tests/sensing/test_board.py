import json
from collections import Counter

import msgspec
import numpy as np
import pytest

from hardware.base.files import MAX_TEXT_BYTES, load_board
from hardware.base.magnets import CODES_PER_MT, disc_field
from hardware.base.pajaggle.checks import check_board, check_fits_one_pico
from tests.boards import FULL


def test_the_built_in_board_has_61_distinct_pieces_whose_look_alikes_differ_in_magnet():
    check_board(FULL)
    check_fits_one_pico(FULL)
    assert FULL.size_mm == (216, 305)
    assert len({piece.outline for piece in FULL.pieces}) == len({(p.family, p.magnet) for p in FULL.pieces}) == 61
    assert Counter(piece.role for piece in FULL.pieces) == {"single": 36, "ring": 12, "insert": 12, "center": 1}
    assert all(FULL.look_alikes(piece) for piece in FULL.piece if piece != FULL.centerpiece)
    assert len(FULL.barriers) == 15


@pytest.mark.parametrize(
    ("magnet", "radius", "height", "millitesla"),
    [("3x2", 0, 5, 6.5936), ("3x2", 7, 4.5, -0.0833), ("8x2", 3.5, 8, 6.2307), ("8x2", 30, 5, -0.1034)],
)
def test_the_field_agrees_with_magpylib(magnet, radius, height, millitesla):
    field = disc_field(magnet, np.array(float(radius)), np.array(0.0), height)
    assert field / CODES_PER_MT == pytest.approx(millitesla, rel=0.003)


def test_a_written_board_loads_the_same_with_a_byte_order_mark_and_windows_line_ends(pajaggle, tmp_path):
    path = tmp_path / "board.json"
    assert "61 pieces" in pajaggle("board", "--output", path).out
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert load_board(path) == FULL


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda board: board.update(format=2), "format 2 is unknown"),
        (lambda board: board.update(Barrier=board.pop("barriers")), "did you mean 'barriers'"),
        (lambda board: board.pop("sockets"), "missing required field `sockets`"),
        (lambda board: board["pieces"][3].update(role="round"), "$.pieces[3].role"),
        (lambda board: board["pieces"][0].update(magnet="big"), "$.pieces[0].magnet"),
        (lambda board: board["pieces"][0].update(socket="Z9"), "piece A1 names the unknown socket Z9"),
        (lambda board: board["pieces"][0].update(id="a3"), "piece id a3 is used 2 times"),
        (lambda board: board["pieces"][0]["sensors"][0].update(channel=4), "channel 4 is used 2 times"),
        (lambda board: board["pieces"].pop(2), "socket A2 holds ring;"),
        (lambda board: board["sockets"][0].update(at=[400, 20]), "outside the 216 x 305 mm board"),
        (lambda board: board["sockets"][0].update(at=[float("nan"), 20]), "$.sockets[0].at[0]"),
        (lambda board: board["barriers"].append(["A1", "I5"]), "A1-I5 lies on no link"),
        (lambda board: board["links"].append(["A1", "Q"]), "unknown socket Q"),
    ],
)
def test_a_bad_board_gets_one_message_with_file_place_and_cause(pajaggle, tmp_path, spoil, message):
    board = json.loads(msgspec.json.encode(FULL))
    spoil(board)
    (tmp_path / "bad.json").write_text(json.dumps(board))
    result = pajaggle("board", "--board", tmp_path / "bad.json")
    assert result.failed and "bad.json: " in result.err and message in result.err


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b'{"format": 1,\n "name": }', "line 2, column 10"),
        (bytes(range(256)), "save it as UTF-8"),
        ("{}".encode("utf-16-le"), "save it as UTF-8"),
        (b"", "line 1, column 1"),
        (b"[" * 100_000, "nested too deeply"),
        (b" " * (MAX_TEXT_BYTES + 1), "larger than 16 MiB"),
    ],
    ids=["syntax", "encoding", "no byte order mark", "empty", "depth", "size"],
)
def test_a_file_that_is_no_json_says_why(pajaggle, tmp_path, content, message):
    (tmp_path / "bad.json").write_bytes(content)
    assert message in pajaggle("board", "--board", tmp_path / "bad.json").err
