"""Shapely geometry as watertight STL for a printer. Heights are millimetres above the bed."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import shapely
from manifold3d import CrossSection, Manifold, Mesh, OpType  # type: ignore[import-not-found]
from shapely.geometry.base import BaseGeometry
from shapely.geometry.polygon import orient
from trimesh import Trimesh, load_mesh

from hardware.kit.formats.svg import strokes

PRINTER_MM = 200.0  # the side of a common bed, less a border
_SLICERS_NORTH = (0, 1, 0)  # a slicer's y grows northwards: unless it is negated, every part comes out mirrored
_DETAIL_MM = 0.002  # STL's coordinates are single precision, so closer corners would merge and tear the mesh


class Prism(NamedTuple):
    """A flat shape raised between two heights."""

    shape: BaseGeometry
    bottom_mm: float
    top_mm: float


def write_stl(path: Path, solids: Sequence[Prism], hollows: Sequence[Prism] = ()) -> None:
    """Write the solids less the hollows. A hollow wholly inside the solids becomes a closed pocket."""
    mesh = (joined(solids) - joined(hollows)).mirror(_SLICERS_NORTH).to_mesh()
    path.parent.mkdir(parents=True, exist_ok=True)
    Trimesh(mesh.vert_properties[:, :3], mesh.tri_verts, process=False).export(path, file_type="stl")


def read_stl(path: Path) -> Manifold:
    mesh = load_mesh(path)
    return Manifold(Mesh(mesh.vertices.astype(np.float32), mesh.faces.astype(np.uint32))).mirror(_SLICERS_NORTH)


def joined(prisms: Sequence[Prism]) -> Manifold:
    return Manifold.batch_boolean([_extruded(prism) for prism in prisms], OpType.Add)


def _extruded(prism: Prism) -> Manifold:
    parts = shapely.get_parts(prism.shape.simplify(_DETAIL_MM))
    turned = [orient(part) for part in parts if isinstance(part, shapely.Polygon)]
    rings = [np.array(points) for part in turned for points, _ in strokes(part)]
    return CrossSection(rings).extrude(prism.top_mm - prism.bottom_mm).translate((0, 0, prism.bottom_mm))
