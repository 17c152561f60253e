"""The pieces and the printed faces, judged from the written files."""

import re
from cmath import rect
from math import dist, radians, sqrt
from xml.etree import ElementTree

import numpy as np
import pytest
import shapely
import trimesh
from shapely import Point

from hardware.base.triazzle.geometry import EDGES
from tests.kit.kits import cut_in_dxf, texts_in_svg
from tests.kit.triazzle.kits import STAR, pieces_in, place_of

SVG = "{http://www.w3.org/2000/svg}"


def test_printed_pieces_seal_the_planned_discs(kit):
    paths = sorted(kit.folder.glob("pieces/print/one-by-one/*"))
    for piece, path in zip(pieces_in(kit.folder)[:9], paths, strict=True):
        shells = trimesh.load_mesh(path).split()
        [body] = [shell for shell in shells if shell.volume > 0]
        walls = body.triangles[np.abs(body.face_normals[:, 2]) < 0.5][:, :, :2]
        sides = shapely.MultiLineString(list(walls * (1, -1)))
        assert len(shells) == 4
        for row in piece:
            at, diameter = (float(row["x_mm"]), float(row["y_mm"])), float(row["disc_mm"][0])
            [hollow] = [it for it in shells if it is not body and dist(it.centroid[:2] * (1, -1), at) < 0.02]
            assert hollow.extents[0] == pytest.approx(diameter + 0.2, abs=0.03)
            assert hollow.bounds[:, 2].tolist() == pytest.approx([0.6, 2.8])
            assert body.bounds[:, 2].tolist() == pytest.approx([0, 3.4])
            assert sides.distance(Point(at)) - hollow.extents[0] / 2 >= 0.64
            assert float(row["flux_index"]) < 50


def test_the_map_and_the_faces_agree_with_the_magnet_list(kit):
    labels = texts_in_svg(kit.folder / "pieces/print/plate-1-magnets.svg")
    for number, piece in enumerate(pieces_in(kit.folder)[:9]):
        _, *pockets = labels[4 * number : 4 * number + 4]
        middle = sum(complex(x, y) for _, x, y in pockets) / 3
        for row in piece:
            [words] = [words for words, x, y in pockets if abs(complex(x, y) - middle - place_of(row)) < 0.02]
            assert words == row["pole_up"][0].upper() + row["disc_mm"][0] and row["pole_up"] != row["pole_down"]
    for piece in pieces_in(kit.folder):
        [sheet] = kit.folder.glob(f"pieces/faces/*-{piece[0]['colour']}.svg")
        [middle] = [complex(x, y - 1) for words, x, y in texts_in_svg(sheet) if words == piece[0]["layout"]]
        for row in piece:
            assert frog_over(sheet, middle + place_of(row)) == row["frog"]


def frog_over(sheet, place):
    """The half frog whose body covers a place, told by its look: a head has white eyes."""
    [(kind, eyes)] = [
        (group.get("fill"), group.find(".//*[@fill='#fff']") is not None)
        for group in ElementTree.parse(sheet).findall(f"{SVG}g")
        for x, y, degrees, _ in [map(float, re.findall(r"-?[\d.]+", group.get("transform")))]
        if abs(complex(x, y) + rect(4.5, radians(degrees + 90)) - place) < 0.5
    ]
    return {"#ffe14d": "spotted", "#ff5470": "striped", "#f4f0ff": "plain"}[kind] + (" head" if eyes else " tail")


def test_the_face_shows_each_cell_and_each_printed_frog_through_the_lattice(kit):
    face, lattice = kit.folder / "layers/face.svg", cut_in_dxf(kit.folder / "layers/lattice-1.2mm.dxf")
    names = {words: (x, y) for words, x, y in texts_in_svg(face)}
    assert all(dist(names[cell.id], cell.at) < 2 for cell in STAR.cells)
    for frog in STAR.printed:
        cell = kit.geometry.cell[frog.cell]
        place = complex(*cell.at) + rect(36 / sqrt(12) + 4.5, radians(EDGES[cell.points][frog.edge]))
        assert frog_over(face, place) == frog.frog
        assert not lattice.intersects(Point(place.real, place.imag).buffer(3))


def test_pages_are_true_to_scale_and_fit_a4_and_letter(kit):
    pages = [*kit.folder.glob("layers/face-page*"), *kit.folder.glob("pieces/faces/*")]
    assert len(pages) == 4 + 3
    shown = []
    for path in pages:
        root = ElementTree.parse(path).getroot()
        x, y, width, height = root.get("viewBox").split()
        assert (root.get("width"), root.get("height")) == (f"{width}mm", f"{height}mm")
        assert float(width) <= 210 - 20 and float(height) <= 279 - 20
        shown.append(shapely.box(float(x), float(y), float(x) + float(width), float(y) + float(height)))
    assert shapely.union_all(shown[:4]).contains(cut_in_dxf(kit.folder / "layers/floor-3mm.dxf"))
