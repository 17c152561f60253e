"""The test strip: pockets and plugs in small steps of size, to cut or print before any piece."""

from math import cos, pi, sin
from pathlib import Path

import shapely
from shapely import Polygon, box
from shapely.affinity import translate

from hardware.kit.fit import CLEARANCE_MM, SAMPLES, STEP_MM, StripResult
from hardware.kit.game_board import SOCKET_PLAY_MM
from hardware.kit.sheets import FlatPart, Label, disc, discs
from hardware.kit.tiles import write_part

GAUGE_MM = 4.0  # a disc that measures this, or the shank of a drill
_PITCH_MM, _BAR_MM, _GAP_MM = 10.0, 14.0, 3.0
_DOT_MM, _DOT_CIRCLE_MM = 1.5, 3.2


def fit_strip(outline: Polygon) -> FlatPart:
    """The test strip. Prints have no lettering, so pockets count from the cut corner, and plugs by their holes."""
    places = {number: (_PITCH_MM * number, _BAR_MM / 2 - 2) for number in SAMPLES}
    # Half a step over, so that an exact machine's pocket takes the gauge and the one before does not.
    pockets = [disc(at, GAUGE_MM + STEP_MM + 2 * StripResult(pocket=n).hole_mm) for n, at in places.items()]
    bar = box(0, 0, _PITCH_MM * (len(SAMPLES) + 1), _BAR_MM) - Polygon([(-1, -1), (6, -1), (-1, 6)])
    west, north, east, south = outline.buffer(_GAP_MM).bounds
    shapes = [
        box(west, north, east, south) - outline.buffer(SOCKET_PLAY_MM, quad_segs=2),
        *map(_plug, [outline] * len(SAMPLES), SAMPLES),
    ]
    across, down = east - west + 1, south - north + 1
    cells = [
        translate(it, n % 4 * across - west, n // 4 * down - north + _BAR_MM + _GAP_MM) for n, it in enumerate(shapes)
    ]
    labels = [Label(str(number), (x, _BAR_MM - 3), 3) for number, (x, _) in places.items()]
    return FlatPart(shapely.union_all([bar - shapely.union_all(pockets), *cells]), labels=labels)


def write_fit_strip(folder: Path, outline: Polygon, thickness_mm: float) -> None:
    write_part(folder / f"pockets-and-plugs-{thickness_mm:g}mm", fit_strip(outline), thickness_mm)


def _plug(outline: Polygon, number: int) -> Polygon:
    """A numbered plug. It has no clearance, so the first to enter shows where the socket's wall really is."""
    angles = [2 * pi * step / len(SAMPLES) for step in range(number)]
    dots = discs([(_DOT_CIRCLE_MM * cos(angle), _DOT_CIRCLE_MM * sin(angle)) for angle in angles], _DOT_MM)
    body = outline.buffer(CLEARANCE_MM - StripResult(plug=number).clearance_mm, quad_segs=3) - dots
    largest: Polygon = max(shapely.get_parts(body), key=lambda part: part.area)
    return largest
