"""Screws with their nuts, and rubber feet, as bought parts of an assembly."""

from collections.abc import Sequence

import numpy as np
from shapely import Polygon

from hardware.base.board import Point
from hardware.kit.assembly import ExplodedPlace, PlacedPart, Pose, bought, flat_at
from hardware.kit.sheets import FlatPart, disc
from hardware.kit.solids import Prism

LENGTHS_MM = (6, 8, 10, 12, 16, 20, 25, 30, 35, 40, 45, 50, 55, 60)
# By thread: a pan head's diameter and height, and a nut's width over its corners and height.
SIZES_MM = {2.0: (4.0, 1.6, 4.6, 1.6), 2.5: (5.0, 2.1, 5.8, 2.0), 3.0: (5.6, 2.4, 6.4, 2.4)}
FOOT_MM = (12.0, 8.0)  # tall enough for the screws' ends
HOLE_PLAY_MM = 0.2


def screw(step: ExplodedPlace, pose: Pose, grip_mm: float, thread: float = 3.0, sunk: bool = False) -> PlacedPart:
    """A screw and its nut. The head rests on the pose's origin, and the nut lies `grip_mm` below it."""
    head, head_height, nut, nut_height = SIZES_MM[thread]
    length = next(length for length in LENGTHS_MM if length >= grip_mm + nut_height - 1e-6)
    prisms = [Prism(_round(thread, 12), -length, 0), Prism(_round(nut, 6), -grip_mm - nut_height, -grip_mm)]
    if not sunk:
        prisms.append(Prism(_round(head, 12), 0, head_height))
    name = f"M{thread:g} x {length} {'countersunk ' * sunk}screw"
    return bought(name, "bought", step, prisms, pose, f"{name} and nut, brass or nylon")


def from_below(x: float, y: float, z: float) -> Pose:
    return (1.0, 0.0, 0.0), (0.0, -1.0, 0.0), (0.0, 0.0, -1.0), (x, y, z)


def feet(step: ExplodedPlace, places: Sequence[Point], top_mm: float) -> list[PlacedPart]:
    diameter, height = FOOT_MM
    order = f"Stick-on rubber foot, {height:g} mm tall"
    return [
        bought("rubber foot", "bought", step, [Prism(_round(diameter, 16), -height, 0)], flat_at(*at, top_mm), order)
        for at in places
    ]


def washer(thread: float, outer_mm: float) -> FlatPart:
    """A spacer to cut from the sheet."""
    return FlatPart(disc((0, 0), outer_mm) - disc((0, 0), thread + HOLE_PLAY_MM))


def _round(diameter: float, corners: int) -> Polygon:
    angles = np.linspace(0, 2 * np.pi, corners, endpoint=False)
    return Polygon(diameter / 2 * np.column_stack([np.cos(angles), np.sin(angles)]))
