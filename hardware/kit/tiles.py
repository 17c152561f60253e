"""Writes a flat part for cutting and printing, split into dovetailed tiles where it is larger than the bed."""

from math import ceil
from pathlib import Path

import shapely
from shapely import LineString, Polygon, box
from shapely.affinity import affine_transform
from shapely.geometry.base import BaseGeometry

from hardware.kit.sheets import CUTTER_MM, FlatPart, write_sheet
from hardware.kit.solids import PRINTER_MM, Prism, write_stl

DOVETAIL_MM = 5.0  # its length, and the width of its head
JOINT_PLAY_MM = 0.15
_DOVETAIL_SPACING_MM = 50.0
_WALL_MM = 1.5
_SWAP_AXES = (0, 1, 1, 0, 0, 0)


def write_part(stem: Path, sheet: FlatPart, thickness_mm: float, printed: bool = True) -> list[Path]:
    """Write a flat part to cut and to print, and return the DXF of each tile."""
    tiles, files = split(sheet.cut, CUTTER_MM), []
    for name, tile in _numbered(stem, tiles):
        hull = tile.convex_hull
        labels = [label for label in sheet.labels if hull.intersects(shapely.Point(label.at))]
        files.append(write_sheet(name, sheet if len(tiles) == 1 else FlatPart(tile, sheet.marks & hull, labels)))
    if printed:
        write_printed(stem.parent / "print" / stem.name, sheet.cut, thickness_mm)
    return files


def write_printed(stem: Path, shape: BaseGeometry, thickness_mm: float) -> None:
    for name, tile in _numbered(stem, split(shape, PRINTER_MM)):
        write_stl(name.with_name(f"{name.name}.stl"), [Prism(tile, 0, thickness_mm)])


def split(shape: BaseGeometry, bed_mm: float) -> list[BaseGeometry]:
    """Tiles that each fit a square bed, in the places where they belong."""
    west, north, east, south = shape.bounds
    if max(east - west, south - north) <= bed_mm:
        return [shape]
    if east - west > south - north:
        halves = _west_and_east(shape, bed_mm)
    else:
        halves = [_swapped(half) for half in _west_and_east(_swapped(shape), bed_mm)]
    return [tile for half in halves for tile in split(half, bed_mm)]


def _numbered(stem: Path, tiles: list[BaseGeometry]) -> list[tuple[Path, BaseGeometry]]:
    if len(tiles) == 1:
        return [(stem, tiles[0])]
    return [(stem.with_name(f"{stem.name}-{n}-of-{len(tiles)}"), tile) for n, tile in enumerate(tiles, 1)]


def _swapped(shape: BaseGeometry) -> BaseGeometry:
    return affine_transform(shape, _SWAP_AXES)


def _west_and_east(shape: BaseGeometry, bed_mm: float) -> list[BaseGeometry]:
    west, north, east, south = shape.bounds
    usable = bed_mm - DOVETAIL_MM
    count = ceil((east - west) / usable)
    even = west + (east - west) / count
    # The cut may move as far as costs no further tile, to keep clear of holes.
    shifts = sorted(range(-40, 41, 2), key=abs)
    places = [even + shift for shift in shifts if east - (count - 1) * usable <= even + shift <= west + usable]

    def disturbance(x: float) -> int:
        return len(shapely.get_parts(shape.boundary & box(x - 2 * _WALL_MM, north, x + DOVETAIL_MM + _WALL_MM, south)))

    x = min(places or [even], key=disturbance)
    western = shapely.union_all([box(west - 1, north - 1, x, south + 1), *_dovetails(shape, x)])
    halves = (shape & western, shape - western.buffer(JOINT_PLAY_MM, join_style="mitre"))
    return [shapely.union_all([part for part in shapely.get_parts(half) if part.area > 1]) for half in halves]


def _dovetails(shape: BaseGeometry, x: float) -> list[Polygon]:
    _, north, _, south = shape.bounds
    neck, head, found = 0.3 * DOVETAIL_MM, 0.5 * DOVETAIL_MM, []
    for crossing in shapely.get_parts(shape & LineString([(x, north), (x, south)])):
        count = ceil(crossing.length / _DOVETAIL_SPACING_MM)
        for step in range(count):
            y, tip = crossing.bounds[1] + (step + 0.5) / count * crossing.length, x + DOVETAIL_MM
            dovetail = Polygon([(x, y - neck), (tip, y - head), (tip, y + head), (x, y + neck)])
            if shape.contains(dovetail.buffer(_WALL_MM)):
                found.append(dovetail)
    return found
