"""A box of flat panels that meet in finger joints."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from hardware.base.magnets import Floats
from hardware.kit.assembly import EAST, SOUTH, UP, Pose, Vector
from hardware.kit.panels import SHEET_MM

Block = tuple[Vector, Vector]  # the lowest and the highest corner
FINGER_MM = 36.0
FINGER_PLAY_MM = 0.1
_SLIVER_MM = 0.9  # anything thinner would snap off
# Each panel's axis, and whether it lies at that axis's high end. The earlier of two keeps the ends of their joint.
_PANELS = {"lid": (2, 1), "floor": (2, 0), "north": (1, 0), "south": (1, 1), "west": (0, 0), "east": (0, 1)}


def box_panels(inside: Block, openings: Sequence[Block], floor: bool = True) -> dict[str, tuple[BaseGeometry, Pose]]:
    """The panels of a box, each with its pose. A panel is cut open wherever one of the openings meets it."""
    inner = np.array(inside, dtype=float)
    outer = inner + np.array([[-1, -1, -floor], [1, 1, 1]]) * SHEET_MM
    slabs = {}
    for name, (axis, high) in _PANELS.items():
        if floor or name != "floor":
            slabs[name] = outer.copy()
            slabs[name][1 - high, axis] = inner[high, axis]
    panels = {}
    for name, slab in slabs.items():
        axis = _PANELS[name][0]
        overlaps = (_shared(slab, np.array(block)) for block in openings)
        gone = [overlap for overlap in overlaps if (overlap[1] - overlap[0] > 1e-6).all()]
        for other in slabs:
            if _PANELS[other][0] != axis:
                gone += _notches(_shared(slab, slabs[other]), inner, axis, _PANELS[other][0])
        cut = _seen_along(slab, axis) - shapely.union_all([_seen_along(block, axis) for block in gone])
        across, down = (direction for index, direction in enumerate((EAST, SOUTH, UP)) if index != axis)
        x, y, z = (np.eye(3)[axis] * slab[0]).tolist()
        cut = cut.buffer(-_SLIVER_MM / 2, join_style="mitre").buffer(_SLIVER_MM / 2, join_style="mitre")
        largest = max(shapely.get_parts(cut), key=lambda part: part.area)
        panels[name] = largest, (across, down, (EAST, SOUTH, UP)[axis], (x, y, z))
    return panels


def _shared(first: Floats, second: Floats) -> Floats:
    return np.array([np.maximum(first[0], second[0]), np.minimum(first[1], second[1])])


def _notches(joint: Floats, inner: Floats, axis: int, other_axis: int) -> list[Floats]:
    """The stretches of a joint that the other panel fills."""
    along = 3 - axis - other_axis
    low, high = inner[:, along]
    edges = np.linspace(low, high, 2 * max(round((high - low) / FINGER_MM / 2), 1) + 2)
    edges[[0, -1]] = joint[:, along]
    notches = []
    for start, end in list(pairwise(edges))[int(axis > other_axis) :: 2]:
        notches.append(joint.copy())
        notches[-1][:, along] = start - FINGER_PLAY_MM, end + FINGER_PLAY_MM
    return notches


def _seen_along(block: Floats, axis: int) -> shapely.Polygon:
    return shapely.box(*np.delete(block, axis, axis=1).ravel())
