import re
from xml.etree import ElementTree

import msgspec
import pytest

from hardware.base import extras
from hardware.base.files import load_board
from hardware.base.pajaggle.builtin import builtin_board
from hardware.vision.mapping.check_print import check_sheets
from tests.mapping.scoring import score
from tests.mapping.test_mapper import SMALL, photo

SVG = "{http://www.w3.org/2000/svg}"


def test_map_writes_a_board_with_its_gap_and_a_check_print(pajaggle, tmp_path):
    (tmp_path / "photo.jpg").write_bytes(photo())
    words = ["map", tmp_path / "photo.jpg", "--size", "110 X 150mm", "--output", tmp_path / "board.json"]
    done = pajaggle(*words, "--floor", "1,2", "--feet", "1", "--piece", "4", "--print", tmp_path / "check.svg")
    assert not done.failed and done.err == ""
    board = load_board(tmp_path / "board.json")
    assert score(SMALL, board).right
    assert (board.piece_thickness_mm, board.gap_mm) == (4, 4.65)
    assert len(list(ElementTree.parse(tmp_path / "check.svg").iter(f"{SVG}polygon"))) == len(SMALL.sockets)
    assert "--force" in pajaggle(*words).err


@pytest.mark.parametrize(
    ("size", "message"), [("216", "as in 216x305"), ("21.6x30.5", "millimetres"), ("216x305", "photo.jpg: this is not")]
)
def test_bad_input_is_named_and_writes_nothing(pajaggle, tmp_path, size, message):
    (tmp_path / "photo.jpg").write_text("hello")
    done = pajaggle("map", tmp_path / "photo.jpg", "--size", size, "--output", tmp_path / "board.json")
    assert done.failed and message in done.err and not (tmp_path / "board.json").exists()


def test_a_missing_library_names_the_extra(pajaggle, tmp_path, monkeypatch):
    monkeypatch.setattr(extras, "find_spec", lambda name: None)
    assert (
        "the extra 'build'. Install it" in pajaggle("map", "a.jpg", "--size", "216x305", "--output", tmp_path / "b").err
    )


def test_the_sheets_are_full_size_fit_the_paper_and_share_their_marks():
    board = msgspec.structs.replace(builtin_board(), name="<b>&\x00")
    sheets = [ElementTree.fromstring(sheet) for sheet in check_sheets(board)]
    assert len(sheets) == 2
    seen = []
    for sheet in sheets:
        width, height = (float(sheet.get(key).removesuffix("mm")) for key in ("width", "height"))
        assert width <= 210 - 20 and height <= 279.4 - 20 and sheet.get("viewBox") == f"0 0 {width:g} {height:g}"
        window = sheet.find(f"{SVG}svg")
        x, y, across, down = map(float, window.get("viewBox").split())
        assert (across, down) == (float(window.get("width")), float(window.get("height")))
        marks = [re.match(r"M(.*?),(.*?)h", mark.get("d")).groups() for mark in window.findall(f"{SVG}path")]
        assert len(marks) == 2 and all(x < float(a) < x + across and y < float(b) < y + down for a, b in marks)
        assert y < 0 and y + down > 216
        assert "<b>&" in "".join(sheet.itertext())
        seen += [x, x + across]
    assert seen[0] < 0 < seen[2] < seen[1] < 305 < seen[3]
