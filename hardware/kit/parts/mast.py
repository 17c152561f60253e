"""The camera's mast. Its foot lies on the table round the north end of an unmodified board, and clips on to it.

A post and a boom, sawn from a square stick, hold the camera over the board's middle. The case stands on the foot as a
counterweight. The table is at z = 0, and the board's north-west corner at the origin.
"""

from math import atan, ceil, degrees, radians, tan
from pathlib import Path
from typing import NamedTuple

import numpy as np
import shapely
from shapely import Polygon, box
from shapely.affinity import translate
from shapely.geometry.base import BaseGeometry
from trimesh import Trimesh

from hardware.base.board import Board, Point
from hardware.base.errors import InputError
from hardware.kit.assembly import (
    EAST,
    HOLE_PLAY_MM,
    SOUTH,
    UP,
    ExplodedPlace,
    PlacedPart,
    Pose,
    Solid,
    bought,
    flat_at,
    moved,
    screw,
    washer,
)
from hardware.kit.cameras import CameraView
from hardware.kit.formats.sheets import FlatPart, Label, disc, discs
from hardware.kit.formats.solids import Prism
from hardware.kit.parts import case, clips
from hardware.kit.parts.led_frame import RAIL_MM, rail_panel, strip_lengths, strip_parts
from hardware.kit.parts.panels import SHEET_MM, FlatPanel, write_panels

STICK_MM = 15.0
BOARD_MM = 6.0  # a guess at the board's thickness; the border allows for a thicker one
BORDER_MM = 20.0  # of table in the picture all round the board
HANDS_MM = 260.0  # the least height of the lens over the board
TALLEST_MM = 900.0
LEAST_TILT_DEGREES = 15.0
_ARM_MM, _POST_SOUTH, _BRACE_MM, _TAB_MM = 22.0, -35.0, 60.0, 14.0
_POST_NORTH = _POST_SOUTH - STICK_MM
_SCREW_HOLE_MM = 3 + HOLE_PLAY_MM

PI_CAMERA_MM, PI_CAMERA_HOLES_MM = (24.0, 25.0, 9.0), (12.5, 21.0)  # across the picture's short and long side
WEBCAM_MM = (60.0, 95.0, 45.0)  # guessed: out from its tripod screw, wide, and deep
WEBCAM_LENS_MM, TRIPOD_HOLE_MM = 42.0, 6.6  # the lens's distance from the plate is guessed too
# Guesses on the unsafe side: a heavy camera, and the lightest Pi.
GRAMS = {"webcam": 200.0, "Pi camera": 5.0, "Raspberry Pi": 11.0, "display": 10.0}
GRAMS_PER_MM3 = 0.0005  # light plywood, and the same for all the rest


class Mast(NamedTuple):
    """The sizes of a mast for one board and one camera."""

    board: Board
    camera: CameraView

    @property
    def lens_mm(self) -> float:
        """The height of the lens above the table. The picture's long side runs from north to south."""
        width, height = self.board.size_mm
        sides = ((height, self.camera.long_degrees), (width, self.camera.short_degrees))
        distances = [(side / 2 + BORDER_MM) / tan(radians(angle / 2)) for side, angle in sides]
        return 5.0 * ceil((BOARD_MM + max(HANDS_MM, *distances)) / 5)

    @property
    def boom_z(self) -> float:
        """The height of the boom's underside."""
        return self.lens_mm + (WEBCAM_MM[2] + 5 if self.camera.webcam else PI_CAMERA_MM[2] + 2 * SHEET_MM)

    @property
    def post_x(self) -> float:
        """The x of the post's west face. A webcam hangs on the boom's west side."""
        return self.board.size_mm[0] / 2 + (WEBCAM_LENS_MM + SHEET_MM if self.camera.webcam else -STICK_MM / 2)

    @property
    def boom_end(self) -> float:
        return round(self.board.size_mm[1] / 2 + (25 if self.camera.webcam else -20))

    @property
    def sticks_mm(self) -> tuple[float, float]:
        """The lengths to saw: the post, and the boom that lies on it."""
        return self.boom_z - SHEET_MM, self.boom_end - _POST_NORTH

    @property
    def cable_mm(self) -> float:
        """The length of cable from the camera to the Pi, with some slack."""
        return 100.0 * ceil((sum(self.sticks_mm) + 170) / 100)

    @property
    def case_at(self) -> Point:
        """Where the case stands: beside the post, with its buttons towards the board."""
        _, _, east, south = case.OUTLINE.bounds
        return min(self.post_x - _BRACE_MM / 2 - 4 - east, 0), -17 - south


def plan_mast(board: Board, camera: CameraView) -> Mast:
    mast = Mast(board, camera)
    if not clips.can_hold(board):
        raise InputError("the mast's clips need a board of at least {:g} x {:g} mm".format(*clips.LEAST_BOARD_MM))
    if mast.lens_mm > TALLEST_MM:
        raise InputError(
            f"this camera would have to be {mast.lens_mm:g} mm above the table to see the whole board, and the limit "
            f"is {TALLEST_MM:g} mm; use a camera with a wider view"
        )
    return mast


def write_mast(folder: Path, mast: Mast, case_parts: list[PlacedPart]) -> list[PlacedPart]:
    joints, head = _joints(mast), _webcam_head(mast) if mast.camera.webcam else _pi_camera_head(mast)
    width, _ = mast.board.size_mm
    panels = [
        FlatPanel("foot", _foot(mast), flat_at(), ExplodedPlace("Foot, with two clips")),
        *(clips.clip_panel(pose, ExplodedPlace()) for pose in _clip_poses(mast)),
        *joints.panels,
        *head.panels,
    ]
    board = bought(
        "your board", "board", ExplodedPlace("Your board"), [Prism(box(0, 0, *mast.board.size_mm), 0, BOARD_MM)]
    )
    return [
        *write_panels(folder, "mast", panels, (0, 0, width, _arms_end(mast))),
        *_sticks(mast, joints.holes + head.holes, head.upright_holes),
        *joints.parts,
        *_write_led_frame(folder, mast),
        *head.parts,
        *moved(
            [*case_parts, *case.screws_through(SHEET_MM)], (*mast.case_at, SHEET_MM), "Case, with the Pi and the timer"
        ),
        board,
    ]


def tipping_degrees(solids: list[Solid]) -> float:
    """How far the table may tilt, the worst way, before the mast falls with no board and no LED frame."""
    standing = [solid for solid in solids if solid.kind != "board" and "LED" not in solid.name.upper()]
    weights, centres = zip(*map(_weight_and_centre, standing), strict=True)
    x, y, z = np.average(centres, axis=0, weights=weights).tolist()
    [foot] = [solid.body for solid in standing if solid.name == "foot"]
    support = shapely.MultiPoint(foot.to_mesh().vert_properties[:, :2]).convex_hull
    reach = support.boundary.distance(shapely.Point(x, y))
    return degrees(atan((reach if shapely.contains_xy(support, x, y) else -reach) / z))


def _weight_and_centre(solid: Solid) -> tuple[float, list[float]]:
    mesh = solid.body.to_mesh()
    centre = Trimesh(mesh.vert_properties[:, :3], mesh.tri_verts, process=False).center_mass
    return GRAMS.get(solid.name, solid.body.volume() * GRAMS_PER_MM3), centre.tolist()


class _Fittings(NamedTuple):
    panels: list[FlatPanel]
    parts: list[PlacedPart]
    holes: list[Point]  # y and z of the screws that cross a stick from west to east
    upright_holes: list[Point]  # x and y of those that go down through the boom


def _arms_end(mast: Mast) -> float:
    """How far south the foot's arms reach: to under the camera, so that its weight cannot tip the foot."""
    return max(mast.board.size_mm[1] / 2, 120.0)


def _clip_poses(mast: Mast) -> list[Pose]:
    return [clips.on_west_edge(12, root_to_north=False), clips.on_west_edge(_arms_end(mast) - 12, root_to_north=True)]


def _foot(mast: Mast) -> FlatPart:
    (width, _), end, (x, y) = mast.board.size_mm, _arms_end(mast), mast.case_at
    under_case = translate(case.OUTLINE, x, y)
    west, north, _, _ = under_case.bounds
    back = box(min(west, -_ARM_MM), north, max(width + _ARM_MM, mast.post_x + STICK_MM + _BRACE_MM / 2 + 6), 0)
    poses = _clip_poses(mast)
    arms = box(-_ARM_MM, -1, width + _ARM_MM, end) - box(-clips.PLAY_MM, 0, width + clips.PLAY_MM, end + 1)
    stops = [clips.east_stop(width, pose[3][1]) for pose in poses]
    heads = discs([at for row in case.PI_HOLES.values() for at in row], 6)
    holes = [translate(heads | discs(case.SCREWS, _SCREW_HOLE_MM), x, y), *map(clips.bay, poses), *_slots(mast)]
    return FlatPart(
        shapely.union_all([back, arms, *stops]) - shapely.union_all(holes), labels=[Label("TOP", (width / 2, -24), 5)]
    )


def _write_led_frame(folder: Path, mast: Mast) -> list[PlacedPart]:
    """Write the LED rails. Three are glued on the foot; the southern one lies on the table, under their ends."""
    (width, height), out, step = mast.board.size_mm, RAIL_MM / 2 + 4.5, (0.0, 0.0, 28.0)
    strips = strip_lengths(mast.board, {"north": -out, "east": width + out, "south": height + out, "west": -out})
    _, _, _, end = strips["south"].rail.bounds
    rails = {side: strip.rail for side, strip in strips.items()}
    for side in ("west", "east"):
        west, north, east, _ = rails[side].bounds
        rails[side] = box(west, north, east, end)
    rails["south"] = box(rails["west"].bounds[0], end - RAIL_MM, rails["east"].bounds[2], end)
    panels, parts = [], []
    for side, strip in strips.items():
        bottom = 0.0 if side == "south" else SHEET_MM
        panels.append(rail_panel(side, strip, rails[side], bottom, step))
        parts += strip_parts(side, strip, bottom + SHEET_MM, step)
    return write_panels(folder, "led-frame", panels) + parts


def _side_tabs() -> list[tuple[float, float]]:
    return [
        (_POST_SOUTH - _BRACE_MM + 2, _POST_SOUTH - _BRACE_MM + 2 + _TAB_MM),
        (_POST_SOUTH - 5 - _TAB_MM, _POST_SOUTH - 5),
    ]


def _front_tabs(mast: Mast) -> list[tuple[float, float]]:
    west, east = mast.post_x - _BRACE_MM / 2 + 2, mast.post_x + STICK_MM + _BRACE_MM / 2 - 2
    return [(west, west + _TAB_MM), (east - _TAB_MM, east)]


def _side_xs(mast: Mast) -> tuple[float, float]:
    return mast.post_x - SHEET_MM, mast.post_x + STICK_MM


def _slots(mast: Mast) -> list[BaseGeometry]:
    sides = [box(x, north, x + SHEET_MM, south) for x in _side_xs(mast) for north, south in _side_tabs()]
    front = [box(west, _POST_SOUTH, east, _POST_SOUTH + SHEET_MM) for west, east in _front_tabs(mast)]
    return [slot.buffer(0.1, join_style="mitre") for slot in sides + front]


def _facing_east(x: float) -> Pose:
    return SOUTH, UP, EAST, (x, 0.0, 0.0)


def _across(x: float, at: Point, grip_mm: float, lift_mm: float) -> PlacedPart:
    return screw(ExplodedPlace(shift=(60, 0, lift_mm)), (SOUTH, UP, EAST, (x, *at)), grip_mm)


def _joints(mast: Mast) -> _Fittings:
    """The three braces that hold the post upright on the foot, and the two elbows that join the boom to it."""
    middle, z, top = _POST_SOUTH - STICK_MM / 2, mast.boom_z, SHEET_MM + _BRACE_MM
    low, high = [(middle, 15.0), (middle, top - 10)], [(middle, z - 12), (middle, z - _BRACE_MM + 22)]
    high += [(y, z + STICK_MM / 2) for y in (middle + 5, _POST_NORTH + _BRACE_MM - 8)]
    north = _POST_SOUTH - _BRACE_MM
    side: BaseGeometry = Polygon(
        [(north, SHEET_MM), (_POST_SOUTH, SHEET_MM), (_POST_SOUTH, top), (_POST_NORTH, top), (north, 10)]
    )
    side = shapely.union_all([side, *(box(a, 0, b, SHEET_MM) for a, b in _side_tabs())]) - discs(low, _SCREW_HOLE_MM)
    west, east = mast.post_x - _BRACE_MM / 2, mast.post_x + STICK_MM + _BRACE_MM / 2
    front = (
        box(west, SHEET_MM, east, 10)
        .union(box(mast.post_x - SHEET_MM, 10, mast.post_x + STICK_MM + SHEET_MM, top))
        .convex_hull
    )
    front = shapely.union_all([front, *(box(a, 0, b, SHEET_MM) for a, b in _front_tabs(mast))])
    elbow = box(_POST_NORTH, z, _POST_NORTH + _BRACE_MM, z + STICK_MM) | box(
        _POST_NORTH, z + STICK_MM - _BRACE_MM, _POST_SOUTH, z
    )
    elbow = elbow.convex_hull - discs(high, _SCREW_HOLE_MM)
    panels = [
        FlatPanel(
            "front-brace", FlatPart(front), (EAST, UP, SOUTH, (0, _POST_SOUTH, 0)), ExplodedPlace("", (0, 30, 30))
        )
    ]
    for x, out in zip(_side_xs(mast), (-20, 25), strict=True):
        panels.append(
            FlatPanel("side-brace", FlatPart(side), _facing_east(x), ExplodedPlace("Three braces", (out, 0, 30)))
        )
        panels.append(FlatPanel("elbow", FlatPart(elbow), _facing_east(x), ExplodedPlace("Two elbows", (out, 0, 50))))
    face, grip = mast.post_x + STICK_MM + SHEET_MM, STICK_MM + 2 * SHEET_MM
    screws = [_across(face, at, grip, lift) for places, lift in ((low, 30), (high, 50)) for at in places]
    return _Fittings(panels, screws, low + high, [])


def _webcam_head(mast: Mast) -> _Fittings:
    """An upright plate for the tripod screw, so that the webcam's own hinge can aim it straight down."""
    y, z, (out, wide, deep) = mast.board.size_mm[1] / 2, mast.boom_z, WEBCAM_MM
    holes, tripod = [(y + along, z + STICK_MM / 2) for along in (-14, 14)], (y, mast.lens_mm + deep / 2)
    plate = (
        box(y - 22, tripod[1] - 14, y + 22, z + STICK_MM) - discs(holes, _SCREW_HOLE_MM) - disc(tripod, TRIPOD_HOLE_MM)
    )
    face = mast.post_x - SHEET_MM
    body = Prism(box(face - out, y - wide / 2, face, y + wide / 2), mast.lens_mm, mast.lens_mm + deep)
    knob = [Prism(disc(tripod, 6.35), 0, SHEET_MM), Prism(disc(tripod, 16), SHEET_MM, SHEET_MM + 6)]
    parts = [
        bought("webcam", "component", ExplodedPlace("Webcam", (-60, 0, 50)), [body]),
        bought(
            "tripod screw",
            "bought",
            ExplodedPlace(shift=(30, 0, 50)),
            knob,
            _facing_east(face),
            "Tripod screw, 1/4-20, with 8 mm of thread",
        ),
        *(_across(mast.post_x + STICK_MM, at, STICK_MM + SHEET_MM, 50) for at in holes),
    ]
    return _Fittings(
        [FlatPanel("webcam-plate", FlatPart(plate), _facing_east(face), ExplodedPlace("Camera plate", (-20, 0, 50)))],
        parts,
        holes,
        [],
    )


def _pi_camera_head(mast: Mast) -> _Fittings:
    """A level plate under the boom's end. The lens is between the two holes that are nearer the ribbon."""
    (x, y), z = (side / 2 for side in mast.board.size_mm), mast.boom_z
    (short, long), (across, along, tall) = PI_CAMERA_HOLES_MM, PI_CAMERA_MM
    holes = [(x + dx, y + dy) for dx in (0, short) for dy in (-long / 2, long / 2)]
    fixing = [(x, mast.boom_end - back) for back in (10, 35)]
    plate = (box(x - 10, mast.boom_end - 43, x + 10, y) | box(x - 10, y - 16, x + short + 5, y + 16)) - discs(
        fixing, _SCREW_HOLE_MM
    )
    back = z - 2 * SHEET_MM
    board = box(x + short + 2 - across, y - along / 2, x + short + 2, y + along / 2) - discs(holes, 2.2)
    camera = [Prism(board, back - 1, back), Prism(box(x - 5.4, y - 5.4, x + 5.4, y + 5.4), back - tall, back - 1)]
    panels = [
        FlatPanel(
            "camera-plate",
            FlatPart(plate - discs(holes, 2 + HOLE_PLAY_MM)),
            flat_at(z=z - SHEET_MM),
            ExplodedPlace("Camera plate", (0, 0, 25)),
        ),
        *(
            FlatPanel("camera-spacer", washer(2, 4.6), flat_at(*at, back), ExplodedPlace(shift=(0, 0, 10)))
            for at in holes
        ),
    ]
    parts = [
        bought("Pi camera", "circuit", ExplodedPlace("Pi camera", (0, 0, -10)), camera),
        *(screw(ExplodedPlace(shift=(0, 0, 50)), flat_at(*at, z), 2 * SHEET_MM + 1, 2.0) for at in holes),
        *(screw(ExplodedPlace(shift=(0, 0, 90)), flat_at(*at, z + STICK_MM), STICK_MM + SHEET_MM) for at in fixing),
    ]
    return _Fittings(panels, parts, [], fixing)


def _sticks(mast: Mast, holes: list[Point], upright_holes: list[Point]) -> list[PlacedPart]:
    """The post and the boom, with the holes to drill in them. An upright hole is drawn as a square one."""
    z, drilled = mast.boom_z, discs(holes, _SCREW_HOLE_MM)
    slots = shapely.union_all([box(y - 1.6, z - 1, y + 1.6, z + STICK_MM + 1) for _, y in upright_holes])
    shapes = {
        "post": box(_POST_NORTH, SHEET_MM, _POST_SOUTH, z),
        "boom": box(_POST_NORTH, z, mast.boom_end, z + STICK_MM),
    }
    cheek = (STICK_MM - _SCREW_HOLE_MM) / 2
    return [
        bought(
            name,
            "sheet",
            ExplodedPlace(f"{name.capitalize()}, {length:g} mm long", (0, 0, lift)),
            [
                Prism(side - drilled, 0, cheek),
                Prism(side - drilled - slots, 0, STICK_MM),
                Prism(side - drilled, STICK_MM - cheek, STICK_MM),
            ],
            _facing_east(mast.post_x),
            f"Square wooden stick, {STICK_MM:g} x {STICK_MM:g} mm, {length:g} mm long",
        )
        for (name, side), length, lift in zip(shapes.items(), mast.sticks_mm, (30, 50), strict=True)
    ]
