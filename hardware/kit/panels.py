"""Flat parts with their places in the assembly. Small ones share a sheet, since cutting is paid by the sheet."""

from collections.abc import Sequence
from math import sqrt
from pathlib import Path
from typing import NamedTuple

import numpy as np
import shapely
from shapely.affinity import affine_transform

from hardware.kit.assembly import ExplodedPlace, PartKind, PlacedPart, Pose
from hardware.kit.sheets import CUTTER_MM, FlatPart, write_sheet
from hardware.kit.svg import Bounds
from hardware.kit.tiles import write_part, write_printed

SHEET_MM = 3.0
_GAP_MM = 2.0
Affine = tuple[float, float, float, float, float, float]  # as shapely takes it


class FlatPanel(NamedTuple):
    """A part to cut from a sheet or to print flat. A spare part has no pose."""

    name: str
    flat: FlatPart
    pose: Pose | None
    step: ExplodedPlace = ExplodedPlace()
    kind: PartKind = "sheet"


def write_panel(
    folder: Path, panel: FlatPanel, thickness_mm: float = SHEET_MM, printed: bool = True
) -> list[PlacedPart]:
    files = write_part(folder / f"{panel.name}-{thickness_mm:g}mm", panel.flat, thickness_mm, printed)
    if panel.pose is None:
        return []
    return [PlacedPart(panel.name, panel.kind, panel.step, panel.pose, tuple(map(str, files)), None, thickness_mm)]


def write_panels(folder: Path, name: str, panels: Sequence[FlatPanel], waste: Bounds | None = None) -> list[PlacedPart]:
    """Write panels on as few sheets as will do. `waste` is a hole in the first, which takes what fits there."""
    small = [panel for panel in panels if max(_size(panel)) <= CUTTER_MM]
    placed = [part for panel in panels if max(_size(panel)) > CUTTER_MM for part in write_panel(folder, panel)]
    for stem in dict.fromkeys(panel.name for panel in small):
        copies = [panel for panel in small if panel.name == stem]
        times = f"-print-{len(copies)}-times" if len(copies) > 1 else ""
        write_printed(folder / "print" / f"{stem}{times}", copies[0].flat.cut, SHEET_MM)
    sheets = []
    if waste and small and small[0] is panels[0]:
        west, north, east, south = waste
        inside, small = _packed(small[1:], (west + _GAP_MM, north + _GAP_MM, east - _GAP_MM, south - _GAP_MM))
        sheets.append([*inside, (panels[0], (1.0, 0.0, 0.0, 1.0, 0.0, 0.0))])  # the frame is cut free last
    while small:
        sizes = [_size(panel) for panel in small]
        height = max(1.15 * sqrt(sum(a * b for a, b in sizes)), *(max(size) for size in sizes))
        sheet, small = _packed(small, (0, 0, CUTTER_MM, min(height, CUTTER_MM)))
        sheets.append(sheet)
    for number, sheet in enumerate(sheets, 1):
        placed += _write_sheet(folder / f"{name}{f'-sheet-{number}' * (len(sheets) > 1)}-{SHEET_MM:g}mm", sheet)
    return placed


def _size(panel: FlatPanel) -> tuple[float, float]:
    west, north, east, south = panel.flat.cut.bounds
    return east - west, south - north


def _packed(panels: Sequence[FlatPanel], room: Bounds) -> tuple[list[tuple[FlatPanel, Affine]], list[FlatPanel]]:
    """Pack the panels, largest first, each into the westmost free place. Return those placed and those left over."""
    free, packed, left = [room], [], []
    for panel in sorted(panels, key=lambda panel: -_size(panel)[0] * _size(panel)[1]):
        width, height = _size(panel)
        ways = sorted([(width, height, False), (height, width, True)])
        fitting = (
            (space, way)
            for space in sorted(free)
            for way in ways
            if way[0] <= space[2] - space[0] and way[1] <= space[3] - space[1]
        )
        if not (found := next(fitting, None)):
            left.append(panel)
            continue
        (x, y, east, south), (across, down, turned) = found
        free.remove(found[0])
        free += [(x, y + down + _GAP_MM, x + across, south), (x + across + _GAP_MM, y, east, south)]
        west, north, _, bottom = panel.flat.cut.bounds
        packed.append(
            (
                panel,
                (0.0, -1.0, 1.0, 0.0, x + bottom, y - west) if turned else (1.0, 0.0, 0.0, 1.0, x - west, y - north),
            )
        )
    return packed, left


def _write_sheet(stem: Path, sheet: Sequence[tuple[FlatPanel, Affine]]) -> list[PlacedPart]:
    cuts = [affine_transform(panel.flat.cut, move) for panel, move in sheet]
    marks = [affine_transform(panel.flat.marks, move) for panel, move in sheet]
    labels = [
        label._replace(at=(at.x, at.y))
        for panel, move in sheet
        for label in panel.flat.labels
        for at in [affine_transform(shapely.Point(label.at), move)]
    ]
    file = write_sheet(stem, FlatPart(shapely.GeometryCollection(cuts), shapely.GeometryCollection(marks), labels))
    return [
        PlacedPart(
            panel.name,
            panel.kind,
            panel.step,
            _from_sheet(panel.pose, move),
            (str(file),),
            (inside.x, inside.y),
            SHEET_MM,
        )
        for (panel, move), inside in zip(sheet, shapely.point_on_surface(cuts), strict=True)
        if panel.pose
    ]


def _from_sheet(pose: Pose, move: Affine) -> Pose:
    a, b, d, e, x, y = move
    matrix = np.array(pose).T @ np.linalg.inv(np.array([[a, b, 0, x], [d, e, 0, y], [0, 0, 1, 0], [0, 0, 0, 1]]))
    across, down, up, origin = map(tuple, matrix.T.round(4).tolist())
    return across, down, up, origin
