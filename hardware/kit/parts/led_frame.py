"""The LED frame: four lengths of a bought strip, facing up, on rails round the board."""

from collections.abc import Mapping
from typing import NamedTuple

import shapely
from shapely import Polygon, box
from shapely.affinity import rotate
from shapely.geometry.base import BaseGeometry

from hardware.base.board import Board, Point, Side, turned_about
from hardware.drivers.led_layouts import LED_PITCH_MM, frame_leds
from hardware.kit.assembly import ExplodedPlace, PlacedPart, Vector, bought, flat_at
from hardware.kit.formats.sheets import FlatPart, Label
from hardware.kit.formats.solids import Prism
from hardware.kit.parts.panels import FlatPanel

STRIP_MM, RAIL_MM = 10.0, 11.0
_TAPE_MM, _LED_MM = 0.4, (5.0, 1.6)


class StripLength(NamedTuple):
    """One side's length of strip."""

    first: int  # the number of its first LED, from 1
    leds: list[Point]
    shape: Polygon

    @property
    def rail(self) -> BaseGeometry:
        return self.shape.buffer((RAIL_MM - STRIP_MM) / 2, join_style="mitre")

    def turned(self, middle: Point) -> "StripLength":
        leds = [turned_about(middle, at) for at in self.leds]
        return StripLength(self.first, leds, rotate(self.shape, 180, middle))

    def marked(self, cut: BaseGeometry) -> FlatPart:
        """A part engraved with a square for each LED, and with the numbers of the first and the last."""
        ends = [Label(str(self.first + index), self.leds[index]) for index in (0, len(self.leds) - 1)]
        return FlatPart(cut, shapely.union_all([_square(at) for at in self.leds]), ends)


def strip_lengths(board: Board, middles: Mapping[Side, float]) -> dict[Side, StripLength]:
    """Each side's length of strip, clockwise from the north-west. `middles` gives each one's x or y."""
    (across, down), (width, height) = frame_leds(board), board.size_mm
    xs = [width / 2 + (step - (across - 1) / 2) * LED_PITCH_MM for step in range(across)]
    ys = [height / 2 + (step - (down - 1) / 2) * LED_PITCH_MM for step in range(down)]
    places: dict[Side, list[Point]] = {
        "north": [(x, middles["north"]) for x in xs],
        "east": [(middles["east"], y) for y in ys],
        "south": [(x, middles["south"]) for x in reversed(xs)],
        "west": [(middles["west"], y) for y in reversed(ys)],
    }
    lengths, first = {}, 1
    for side, leds in places.items():
        west, north, east, south = shapely.MultiPoint(leds).bounds
        dx, dy = (LED_PITCH_MM / 2, STRIP_MM / 2) if side in ("north", "south") else (STRIP_MM / 2, LED_PITCH_MM / 2)
        lengths[side] = StripLength(first, leds, box(west - dx, north - dy, east + dx, south + dy))
        first += len(leds)
    return lengths


def rail_panel(side: Side, length: StripLength, cut: BaseGeometry, bottom_mm: float, shift: Vector) -> FlatPanel:
    step = ExplodedPlace("LED frame: rails and strip", shift)
    return FlatPanel(f"led-frame-{side}", length.marked(cut), flat_at(z=bottom_mm), step)


def strip_parts(side: Side, length: StripLength, bottom_mm: float, shift: Vector) -> list[PlacedPart]:
    step, top = ExplodedPlace(shift=shift), bottom_mm + _TAPE_MM
    leds = [
        bought(f"frame LED {number}", "frame_led", step, [Prism(_square(at), top, top + _LED_MM[1])])
        for number, at in enumerate(length.leds, length.first)
    ]
    return [bought(f"{side} LED strip", "component", step, [Prism(length.shape, bottom_mm, top)]), *leds]


def _square(at: Point) -> BaseGeometry:
    return shapely.Point(at).buffer(_LED_MM[0] / 2, cap_style="square")
