"""What lies round a tray's circuit boards: the base under them, the deck on them and the cover over their wings.

The circuit boards' top face is at z = 0.
"""

from collections.abc import Sequence
from math import ceil
from pathlib import Path
from typing import NamedTuple

import numpy as np
import shapely
from shapely import Polygon, box
from shapely.geometry.base import BaseGeometry
from shapely.ops import nearest_points

from hardware.base.board import Point, Side
from hardware.base.pajaggle.tray_layout import MOUNTING_HOLE_MM, SCREW_HEAD_MM, SENSOR_HEIGHT_MM, THICKNESS_MM
from hardware.kit.assembly import FOOT_MM, ExplodedPlace, PartKind, PlacedPart, bought, feet, flat_at, screw
from hardware.kit.formats.sheets import FlatPart, discs, largest_part
from hardware.kit.formats.solids import Prism
from hardware.kit.formats.svg import Bounds
from hardware.kit.parts.led_frame import RAIL_MM, StripLength, strip_parts
from hardware.kit.parts.panels import SHEET_MM, Block, FlatPanel, box_panels, write_panel, write_panels
from hardware.kit.pcb import TrayShape

DECK_MM = ceil(SENSOR_HEIGHT_MM * 5) / 5  # the board rests on it, just clear of the parts
BASE_BOTTOM_MM = -THICKNESS_MM - SHEET_MM
PART_PLAY_MM = 0.5
LAYER_STEP_MM = 95.0  # between two layers of the exploded picture
COUPON_APART = 0.25  # of that, for a coupon
_THINNEST_WEB_MM = 2.0
_COVER_PLAY_MM, _CABLE_WAY_MM = 0.5, 7.0
_WIRES_MM, _USB_PLUG_MM = (12.0, 10.0), (12.0, 35.0, 8.0)
_AIR_MM = 8.0  # round a regulator, whose heat spreads through the board
_FEET_APART_MM = 145.0


def lifted(layers: float, caption: str = "") -> ExplodedPlace:
    return ExplodedPlace(caption, (0, 0, layers * LAYER_STEP_MM))


def circuit_parts(trays: Sequence[TrayShape]) -> list[PlacedPart]:
    parts = []
    for number, tray in enumerate(trays, 1):
        bare = tray.outline - shapely.union_all([discs([hole.at], hole.diameter) for hole in tray.holes])
        parts.append(
            bought(f"circuit board {number}", "circuit", lifted(0, "Circuit board"), [Prism(bare, -THICKNESS_MM, 0)])
        )
        for part in tray.parts:
            kind: PartKind = "led" if part.role == "led" else "component"
            heights = [(max(part.bottom_mm, 0), part.top_mm), (part.bottom_mm, min(part.top_mm, -THICKNESS_MM))]
            prisms = [Prism(part.shape, low, high) for low, high in heights if low < high]
            parts.append(bought(f"{part.reference} on circuit board {number}", kind, ExplodedPlace(), prisms))
    return parts


def feet_under(tray: TrayShape, area: Bounds) -> list[PlacedPart]:
    """The feet under a coupon's circuit board, which has no base."""
    (west, north, east, south), (_, _, wing_east, wing_south) = area, tray.outline.bounds
    corners = [(x, y) for x in (west + 7, east - 7) for y in (north + 8, south - 8)]
    flat = tray.outline - shapely.union_all([part.shape for part in tray.parts if part.bottom_mm < 0])
    return feet(
        lifted(-1, "Rubber feet"), _nearest_foot_places(flat, [*corners, (wing_east, wing_south)]), -THICKNESS_MM
    )


def _nearest_foot_places(plate: BaseGeometry, wanted: Sequence[Point]) -> list[Point]:
    """The nearest places where a whole foot lies on the plate."""
    solid = plate.buffer(-FOOT_MM[0] / 2 - 1)
    return [(at.x, at.y) for at in (nearest_points(solid, shapely.Point(place))[0] for place in wanted)]


def deck_panel(plate: BaseGeometry, trays: Sequence[TrayShape], light_holes: BaseGeometry) -> FlatPanel:
    """The layer that lies on the circuit boards. It is open over every part and under every light hole."""
    parts = [part.shape for tray in trays for part in tray.parts if part.top_mm > 0]
    cut = largest_part(plate - _windows([*parts, light_holes]))
    return FlatPanel("deck", FlatPart(cut), flat_at(), lifted(1, "Deck, with a window for each part"))


def _windows(shapes: Sequence[BaseGeometry]) -> BaseGeometry:
    """Openings for these shapes. Those that nearly meet are joined, since the web between them would break."""
    needed = shapely.union_all([shape.buffer(PART_PLAY_MM, join_style="mitre") for shape in shapes])
    webs = needed.buffer(_THINNEST_WEB_MM / 2, join_style="mitre").buffer(-_THINNEST_WEB_MM / 2, join_style="mitre")
    return (needed | webs).simplify(0.05)


class WingCover(NamedTuple):
    """The box over the wings, east of the layers. It stands on the base, and its lid carries the frame's east side."""

    trays: Sequence[TrayShape]
    layers_end_mm: float
    span_mm: tuple[float, float]  # what it must reach from north to south

    @property
    def inside(self) -> Block:
        _, north, east, south = shapely.total_bounds([tray.outline for tray in self.trays]).tolist()
        top = max(part.top_mm for tray in self.trays for part in tray.parts) + 1
        west = self.layers_end_mm + _COVER_PLAY_MM + SHEET_MM
        north, south = min(north - _COVER_PLAY_MM, self.span_mm[0]), max(south + _COVER_PLAY_MM, self.span_mm[1])
        return (west, north, -THICKNESS_MM), (east + _CABLE_WAY_MM, south, top)

    @property
    def outline(self) -> BaseGeometry:
        (west, north, _), (east, south, _) = self.inside
        return box(west, north, east, south).buffer(SHEET_MM, join_style="mitre")

    @property
    def strip_x(self) -> float:
        return self.outline.bounds[0] + SHEET_MM + RAIL_MM / 2

    @property
    def screws(self) -> list[Point]:
        (_, north, _), (east, south, _) = self.inside
        return [(east - _CABLE_WAY_MM / 2, y) for y in (north + 6, south - 6)]

    def write(self, folder: Path, strip: StripLength, layer: float, side: Side = "east") -> list[PlacedPart]:
        """Write the cover, and return its parts. One for the west is drawn in the east too, and turned later."""
        stem = "wing-cover" if side == "east" else "wing-cover-turned"
        top = self.inside[1][2] + SHEET_MM
        walls = box_panels(self.inside, self._openings(), floor=False)
        lid, pose = walls.pop("lid")
        lid = lid - discs(self.screws, MOUNTING_HOLE_MM) - self._vents(strip)
        panels = [
            FlatPanel(f"{stem}-{name}", FlatPart(cut), at, ExplodedPlace("", (60, 0, (layer - 0.4) * LAYER_STEP_MM)))
            for name, (cut, at) in walls.items()
        ]
        step = ExplodedPlace("Wing cover, with the strip's east side", (60, 0, layer * LAYER_STEP_MM))
        parts = write_panels(folder, stem, [FlatPanel(f"{stem}-lid", strip.marked(lid), pose, step), *panels])
        screws = [
            screw(ExplodedPlace("", (60, 0, step.shift[2] + 45)), flat_at(*at, top), top - BASE_BOTTOM_MM)
            for at in self.screws
        ]
        return parts + screws + strip_parts(side, strip, top, step.shift)

    def _openings(self) -> list[Block]:
        """The gaps in the walls, for the circuit boards, their parts, the terminals' wires and the cables."""
        (west, _, bottom), (east, south, _) = self.inside

        def block(shape: BaseGeometry, top: float, play: float = PART_PLAY_MM) -> Block:
            left, back, right, front = shape.bounds
            return (left - play, back - play, bottom - 1), (right + play, front + play, top + play)

        blocks = [block(box((west + east) / 2 - 12, south, (west + east) / 2 + 12, south + 9), 9)]
        for tray in self.trays:
            blocks.append(block(tray.outline, 0, 0.3))
            for part in (part for part in tray.parts if part.top_mm > 0):
                left, back, right, front = part.shape.bounds
                blocks.append(block(part.shape, part.top_mm, 0.2))
                if part.role == "terminal":
                    blocks.append(block(box(left, back - _WIRES_MM[0], right, back), _WIRES_MM[1]))
                if part.role == "pico":
                    x, (width, length, _) = (left + right) / 2, _USB_PLUG_MM
                    blocks.append(block(box(x - width / 2, front, x + width / 2, front + length), part.top_mm - 1))
        return blocks

    def _vents(self, strip: StripLength) -> BaseGeometry:
        """Slots over each regulator, and a hole over each power light."""
        west, east = strip.rail.bounds[2] + 2, self.inside[1][0] - _CABLE_WAY_MM - 2
        parts = [(part.role, part.shape.centroid) for tray in self.trays for part in tray.parts]
        rows = [at.y + step for role, at in parts if role == "regulator" for step in range(-18, 12, 7)]
        lights = discs([(at.x, at.y) for role, at in parts if role == "power light"], 8)
        return shapely.union_all([lights, *(box(west, y, east, y + 4) for y in rows)])


def base_parts(
    folder: Path, plate: Polygon, holes: Sequence[Point], windows: BaseGeometry, top_mm: float, layer: float
) -> list[PlacedPart]:
    """Write a base, and return it with feet so close together that pressing a piece does not bend it."""
    cut = plate - discs(holes, MOUNTING_HOLE_MM) - windows
    west, north, east, south = plate.buffer(-2.5 * FOOT_MM[0]).bounds
    xs, ys = (
        np.linspace(low, high, ceil((high - low) / _FEET_APART_MM) + 1).tolist()
        for low, high in ((west, east), (north, south))
    )
    places = _nearest_foot_places(cut - discs(holes, SCREW_HEAD_MM), [(x, y) for x in xs for y in ys])
    panel = FlatPanel("base", FlatPart(cut), flat_at(z=top_mm - SHEET_MM), lifted(layer, "Base, on rubber feet"))
    return write_panel(folder, panel) + feet(lifted(layer - 0.3), places, top_mm - SHEET_MM)


def write_base(
    folder: Path, carried: BaseGeometry, trays: Sequence[TrayShape], screws: Sequence[Point]
) -> list[PlacedPart]:
    """Write the base that the circuit boards lie on. It is open under their parts' legs and regulators."""
    legs = [part.shape for tray in trays for part in tray.parts if part.bottom_mm < 0]
    hot = [part.shape for tray in trays for part in tray.parts if part.role == "regulator"]
    air = [shape.buffer(_AIR_MM, join_style="mitre") for shape in hot]
    return base_parts(folder, box(*carried.bounds), screws, _windows(legs + air), -THICKNESS_MM, -1)
