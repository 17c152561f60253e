"""The kit's parts fit each other and the machines that make them."""

import re
from cmath import rect
from math import radians
from types import SimpleNamespace

import pytest
import shapely
import trimesh
from shapely import affinity

from hardware.base.files import load_board, write_json
from hardware.kit.assembly import collisions, read_solids
from tests.kit.kits import cut_in_dxf
from tests.kit.pcb_reader import WrittenBoard
from tests.kit.triazzle.kits import STAR, Laid, check_fits_together, field_of, run_build


def test_the_lattice_holds_a_piece_within_a_third_of_a_millimetre(kit):
    lattice = cut_in_dxf(kit.folder / "layers/lattice-1.2mm.dxf")
    piece = cut_in_dxf(kit.folder / "pieces/laminate/sheet-1-cover-0.75mm-cut-twice.dxf").geoms[0]
    piece = affinity.translate(piece, -piece.centroid.x, -piece.centroid.y)
    assert lattice.geom_type == "Polygon"
    shapely.prepare(lattice)
    for cell in STAR.cells:
        seated = affinity.translate(affinity.rotate(piece, 60 * (cell.points == "down"), origin=(0, 0)), *cell.at)
        pushes = [rect(0.33, radians(degrees)) for degrees in range(0, 360, 30)]
        assert not lattice.intersects(seated)
        assert all(lattice.intersects(affinity.translate(seated, push.real, push.imag)) for push in pushes)


def test_the_sections_lie_side_by_side_under_layers_that_share_their_screws(kit):
    assert len(kit.circuits) == 2
    check_fits_together(kit)


def test_the_build_finds_no_collision(kit):
    assert not [note for note in kit.summary["notes"] if "collide" in note]


@pytest.mark.slow
@pytest.mark.parametrize("part", ["", "coupon"])
def test_no_two_parts_collide(kit, part):
    solids = read_solids(kit.folder / part / "assembly.json")
    assert list(collisions(solids)) == []
    assert {solid.kind for solid in solids} >= {"piece", "paper", "led", *(["frame_led"] if not part else [])}


@pytest.mark.slow
def test_short_sections_keep_their_wings_apart(tmp_path):
    write_json(tmp_path / "mine.json", field_of(rows=7, columns=19, side=32))
    kit = run_build(tmp_path / "mine.json", tmp_path / "out")
    assert [len(section["cells"]) for section in kit.summary["sections"]] == [57, 57, 19]
    assert not [note for note in kit.summary["notes"] if "collide" in note]
    check_fits_together(kit)


def test_the_coupon_takes_two_of_the_boards_own_pieces(kit):
    coupon = load_board(kit.folder / "coupon/board.json").design
    [named] = re.findall(r"numbered (\d) and (\d)", (kit.folder / "README.md").read_text(encoding="utf-8"))
    assert coupon.layouts == tuple(STAR.layouts[int(number) - 1] for number in named)
    assert len({frog for layout in coupon.layouts for frog in layout}) >= 5
    circuit = Laid(WrittenBoard(kit.folder / "coupon/tray/section-1/tray.kicad_pcb"))
    check_fits_together(SimpleNamespace(folder=kit.folder / "coupon", circuits=[circuit]))


def test_every_mesh_is_watertight_and_fits_a_printer(kit):
    paths = list(kit.folder.rglob("*.stl"))
    assert len(paths) > 25
    for path in paths:
        mesh = trimesh.load_mesh(path)
        assert mesh.is_volume and mesh.extents.max() <= 200, path
