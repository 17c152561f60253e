"""The spring clip that presses a board against its stops. Its nose is at the origin, and the board's edge along x."""

import shapely
from shapely import Polygon, box
from shapely.affinity import affine_transform
from shapely.geometry.base import BaseGeometry

from hardware.base.board import Board
from hardware.kit.assembly import UP, ExplodedPlace, Pose
from hardware.kit.formats.sheets import FlatPart
from hardware.kit.parts.panels import FlatPanel

LEAST_BOARD_MM = (80.0, 150.0)  # on a smaller board the clips run into the screws
PLAY_MM = 1.0  # between board and frame, except at the stops
STOP_MM = 14.0
PRESS_MM = 1.0  # how far the board bends a clip
ARM_MM = (28.0, 3.0)
_ROOT_MM = (8.0, 9.0)


def can_hold(board: Board) -> bool:
    return all(side >= least for side, least in zip(board.size_mm, LEAST_BOARD_MM, strict=True))


def on_west_edge(y: float, root_to_north: bool, z: float = 0.0) -> Pose:
    return (0.0, 1.0 if root_to_north else -1.0, 0.0), (-1.0, 0.0, 0.0), UP, (0.0, y, z)


def clip_panel(pose: Pose, step: ExplodedPlace) -> FlatPanel:
    arm, thickness = ARM_MM
    nose = (PLAY_MM + thickness + PRESS_MM) / 2
    lever = box(-arm - 1, PLAY_MM, 0, PLAY_MM + thickness)
    shape = shapely.union_all([_root(), lever, shapely.Point(0, nose - PRESS_MM).buffer(nose)])
    return FlatPanel("clip", FlatPart(shape), pose, step, "spring")


def bay(pose: Pose) -> BaseGeometry:
    """The opening that the frame leaves for a clip."""
    arm, thickness = ARM_MM
    shape = _root().buffer(0.05, join_style="mitre") | box(-arm, 0, 4, PLAY_MM + thickness + 2 * PRESS_MM)
    (a, d, _), (b, e, _), _, (x, y, _) = pose
    return affine_transform(shape, (a, b, d, e, x, y))


def east_stop(width: float, y: float) -> Polygon:
    return box(width, y - STOP_MM / 2, width + 2 * PLAY_MM, y + STOP_MM / 2)


def _root() -> Polygon:
    """The fixed end of a clip. It is wider at the back, so that it locks into the frame."""
    length, depth = _ROOT_MM
    front, back = -ARM_MM[0], PLAY_MM + depth
    return Polygon([(front, PLAY_MM), (front, back), (front - length - 3, back), (front - length, PLAY_MM)])
