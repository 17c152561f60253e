"""The timer's case and the camera's mast, judged from the written files."""

import json
from math import atan2, degrees

import numpy as np
import pytest
from manifold3d import Manifold
from msgspec.structs import replace
from PIL import Image

from hardware.base.files import write_json
from hardware.kit.assembly import collisions, read_solids
from hardware.kit.cameras import CAMERAS, webcam
from hardware.kit.guides.exploded import COLOURS, draw_exploded
from hardware.kit.parts.mast import plan_mast, tipping_degrees
from hardware.kit.stands import write_stands
from tests.boards import FULL
from tests.kit.kits import round_outline, row_of

slow = pytest.mark.slow
MASTS = [
    pytest.param(("pi3", (216.0, 305.0)), marks=slow),
    ("webcam", (216.0, 305.0)),
    pytest.param(("pi3-wide", (80.0, 150.0)), marks=slow),
    pytest.param(("webcam", (80.0, 150.0)), marks=slow),
    pytest.param(("pi2", (305.0, 216.0)), marks=slow),
    pytest.param(("webcam", (400.0, 450.0)), marks=slow),
]


@pytest.fixture(scope="module", params=MASTS, ids=str)
def standing(request, tmp_path_factory):
    camera, size = request.param
    mast, folder = plan_mast(replace(FULL, size_mm=size), CAMERAS[camera]), tmp_path_factory.mktemp("mast")
    notes = write_stands(folder, mast.board, mast, 900).notes
    return mast, read_solids(folder / "mast/assembly.json"), notes


def named(solids, *names):
    return next(solid for solid in solids if solid.name in names)


def folders_in(summary):
    return {name.partition("/")[0] for name in summary["files"] if "/" in name}


def within(room, solids):
    return {solid.name for solid in solids if (solid.body ^ room).volume() > 0.05}


def shifted(solids, name, by):
    return [solid._replace(body=solid.body.translate(by)) if solid.name == name else solid for solid in solids]


def test_the_camera_sees_the_whole_board_and_nothing_is_in_the_way(standing):
    mast, solids, _ = standing
    (width, height), lens = mast.board.size_mm, named(solids, "Pi camera", "webcam").body.bounding_box()[2]
    assert 2 * degrees(atan2(width / 2 + 15, lens - 10)) <= mast.camera.short_degrees
    assert 2 * degrees(atan2(height / 2 + 15, lens - 10)) <= mast.camera.long_degrees
    apex = (width / 2, height / 2, lens)
    assert within(Manifold.cube((4, 4, 4), True).translate(apex), solids) in ({"Pi camera"}, {"webcam"})
    corners = [(x, y, 6.01) for x in (0, width) for y in (0, height)]
    assert within(Manifold.hull_points(np.array([*corners, apex])), solids) == set()


def test_hands_have_room_from_three_sides_and_the_board_lifts_out(standing):
    mast, solids, _ = standing
    width, height = mast.board.size_mm
    assert within(Manifold.cube((width + 600, height + 310, 245)).translate((-300, -10, 10)), solids) == set()
    assert within(Manifold.cube((width, height, 250)), solids) == {"your board", "clip"}


def test_the_clips_press_the_board_against_its_stops(standing):
    _, solids, _ = standing
    board, foot = named(solids, "your board").body, named(solids, "foot").body
    assert [(it.body ^ board).bounding_box()[3] for it in solids if it.kind == "spring"] == pytest.approx(
        [1, 1], abs=0.02
    )
    assert all((foot ^ board.translate(push)).volume() > 1 for push in ((0.1, 0, 0), (0, -0.1, 0)))


def test_no_two_parts_collide_and_a_misplaced_pi_is_caught(standing):
    _, solids, notes = standing
    assert list(collisions(solids)) == [] == [note for note in notes if "collide" in note]
    assert ("case-west", "Raspberry Pi") in collisions(shifted(solids, "Raspberry Pi", (-2, 0, 6)))


def test_it_does_not_tip_or_says_so(standing):
    mast, solids, notes = standing
    tilt = tipping_degrees(solids)
    assert tilt >= 15 or (mast.board.size_mm[0] < 100 and "may tip" in notes[0])
    if mast.camera.webcam:
        assert tipping_degrees(shifted(solids, "webcam", (0, 900, 0))) < 0


def test_a_narrower_view_needs_a_taller_mast():
    assert (webcam(78).long_degrees, webcam(78).short_degrees) == pytest.approx((70.4, 43.3), abs=0.1)
    heights = [plan_mast(FULL, webcam(angle)).lens_mm for angle in (55, 70, 90, 120)]
    assert heights == sorted(heights, reverse=True) and heights[0] > 490 and heights[-1] >= 260


def test_the_case_needs_no_board_and_is_drawn_from_its_files(pajaggle, tmp_path, monkeypatch):
    summary = json.loads(pajaggle("build", "--only", "case", "--output", tmp_path, "--json").out)
    assert folders_in(summary) == {"case"} and not summary["notes"]
    monkeypatch.setattr("hardware.kit.guides.exploded.PIXELS", 400)
    solids = read_solids(tmp_path / "case/assembly.json")

    def green(apart):
        draw_exploded(tmp_path / "seen.png", solids, apart)
        pixels = np.asarray(Image.open(tmp_path / "seen.png").convert("RGB"))
        return (abs(pixels.astype(int) - COLOURS["circuit"]).sum(axis=-1) < 30).sum()

    assert green(1) > 1000 > green(0)  # the Pi shows only while the case is apart


def test_a_mast_is_made_for_a_board_that_could_take_no_magnets(pajaggle, tmp_path):
    write_json(tmp_path / "mine.json", replace(row_of(round_outline(1), piece_thickness_mm=1), size_mm=(200.0, 260.0)))
    words = ("build", "--board", tmp_path / "mine.json", "--output", tmp_path / "out")
    assert pajaggle(*words).failed
    summary = json.loads(pajaggle(*words, "--only", "mast", "--view", "78", "--json").out)
    assert folders_in(summary) == {"case", "mast"}
    assert summary["mast"]["lens_mm"] == 310


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (("--camera", "webcam"), "go with --only mast"),
        (("--only", "mast", "--camera", "pi3", "--view", "80"), "--view is for a webcam"),
        (("--only", "mast", "--view", "30"), "use a camera with a wider view"),
        (("--only", "mast", "--view", "nan"), "--view"),
        (("--only", "case", "--route"), "are for trays"),
    ],
)
def test_refusals_name_the_cause(pajaggle, tmp_path, words, cause):
    run = pajaggle("build", "--output", tmp_path / "out", *words)
    assert run.failed and cause in run.err and not (tmp_path / "out").exists()
