"""The room that an assembled circuit board takes, for the parts that must fit round it."""

from typing import NamedTuple

from shapely import Polygon
from shapely.affinity import rotate

from hardware.base.board import Point, turned_about
from hardware.base.pajaggle.tray_layout import THICKNESS_MM, TrayLayout
from hardware.kit.pcb import catalogue
from hardware.kit.pcb.design import Component, Hole
from hardware.kit.pcb.placement import lay_out

LEGS_MM = 2.0  # of a through-hole part below the board, once they are trimmed
ROLES = {
    catalogue.SENSOR: "sensor",
    catalogue.LED: "led",
    catalogue.PICO_SOCKETS: "pico",
    catalogue.INLET: "terminal",
    catalogue.FRAME: "terminal",
    catalogue.REGULATOR: "regulator",
    catalogue.POWER_LIGHT: "power light",
}


class PartBox(NamedTuple):
    """One part with its legs and solder, seen from above. Heights count upwards from the board's top face."""

    reference: str
    role: str  # one of ROLES, or "other"
    shape: Polygon
    bottom_mm: float
    top_mm: float


class TrayShape(NamedTuple):
    """A circuit board's outline, its bare holes and its parts, in the board file's millimetres."""

    outline: Polygon
    holes: list[Hole]
    parts: list[PartBox]

    def turned(self, middle: Point) -> "TrayShape":
        """The same circuit board, turned half round on the table."""
        holes = [it._replace(at=turned_about(middle, it.at)) for it in self.holes]
        parts = [it._replace(shape=rotate(it.shape, 180, middle)) for it in self.parts]
        return TrayShape(rotate(self.outline, 180, middle), holes, parts)


def shape_of(layout: TrayLayout) -> TrayShape:
    design, _ = lay_out(layout)
    boxes = [_box(part) for part in design.components if part.kind.soldered != "never"]
    return TrayShape(design.outline, design.holes, boxes)


def _box(part: Component) -> PartBox:
    package = part.kind.package
    bottom = -THICKNESS_MM - LEGS_MM if package.lands[0].drill else 0.0
    return PartBox(part.reference, ROLES.get(part.kind, "other"), part.courtyard, bottom, package.height)
