"""The two inner layers.

Each is the sensors' plane with a comb for the LEDs cut into it. The comb's supply lies exactly under its return, so the
LEDs' current stays out of the sensors' ground and its magnetic field nearly cancels. The comb is fed along the north
and west edges, which leaves the sensors' planes open towards the regulator in the east.
"""

from collections.abc import Sequence
from math import hypot

import shapely
from shapely import LineString, Polygon, box
from shapely.geometry.base import BaseGeometry

from hardware.base.board import Point
from hardware.base.pajaggle.tray_layout import TrayLayout
from hardware.kit.pcb import rules
from hardware.kit.pcb.design import Design, Zone

FEED_MM = 7.5
SPINE_MM = 11.0  # the mounting holes take their share of it
TOOTH_MM = 4.0
TOOTH_NORTH_MM = 5.2  # of its LEDs, to pass the sensors on either side of each
VIA_INSET_MM = 0.5
SIDEWAYS_COST = 3.0  # keeps the teeth running from west to east


class Planes:
    """The shapes of the supply and ground planes, with the LEDs' comb cut into them."""

    def __init__(self, design: Design, layout: TrayLayout, inlet: Polygon, leds: Sequence[Point]) -> None:
        comb = _comb(layout, inlet, leds) if leds else inlet
        design.zones += [
            Zone(rules.GROUND, "In1.Cu", design.outline),
            Zone(rules.SENSOR_RAIL, "In2.Cu", design.outline),
            Zone(rules.POWER_GROUND, "In1.Cu", comb, priority=1),
            Zone(rules.POWER_RAIL, "In2.Cu", comb, priority=1),
        ]
        power = comb.buffer(-VIA_INSET_MM, join_style="mitre")
        rest = design.inland.difference(comb.buffer(VIA_INSET_MM + rules.PLANE_CLEARANCE, join_style="mitre"))
        sensing = max(shapely.get_parts(rest), key=lambda part: part.area)
        shapely.prepare([power, sensing])
        self._areas = dict(zip(rules.PLANE_NETS, (sensing, sensing, power, power), strict=True))

    def lies_under(self, net: str, at: Point) -> bool:
        return bool(shapely.contains_xy(self._areas[net], *at))


def _patch(led: Point) -> list[Polygon]:
    """The comb's copper for one LED: a finger for its vias, and a place for its capacitor."""
    x, y = led
    tooth = y - TOOTH_NORTH_MM
    return [box(x - 1.7, tooth, x + 1.7, y + 2.4), box(x - 4, tooth - TOOTH_MM / 2, x + 4, tooth + TOOTH_MM / 2)]


def _comb(layout: TrayLayout, inlet: Polygon, leds: Sequence[Point]) -> Polygon:
    west, north, _, _ = layout.outline
    inlet_west, inlet_north, _, _ = inlet.bounds
    sensors = shapely.MultiPoint([sensor.at for sensor in layout.sensors])
    comb: BaseGeometry = shapely.union_all(
        [
            inlet,
            box(inlet_west, inlet_north, inlet_west + FEED_MM, north + FEED_MM),
            box(west, north, inlet_west + 1, north + FEED_MM),
            box(west, north, west + SPINE_MM, max(north + FEED_MM, *(y for _, y in leds))),
        ]
    )
    joints: list[Point] = []
    for x, y in sorted(leds):
        joint = (x, y - TOOTH_NORTH_MM)
        sources = [(west + SPINE_MM / 2, joint[1]), *joints]
        sources.sort(key=lambda source: hypot(joint[0] - source[0], SIDEWAYS_COST * (joint[1] - source[1])))
        teeth = (LineString([source, joint]).buffer(TOOTH_MM / 2, cap_style="square") for source in sources)
        options = (shapely.union_all([comb, *_patch((x, y)), tooth]) for tooth in teeth)
        grown = next(options)
        if _encloses(grown, sensors):
            grown = next((option for option in options if not _encloses(option, sensors)), grown)
        comb = grown
        joints.append(joint)
    return Polygon(max(shapely.get_parts(comb), key=lambda part: part.area).exterior)


def _encloses(comb: BaseGeometry, sensors: BaseGeometry) -> bool:
    """Whether the comb cuts some sensor off from the rest of its plane, or leaves it only a thin strip."""
    parts = shapely.get_parts(comb.buffer(1.0, join_style="bevel"))
    return any(Polygon(ring).intersects(sensors) for part in parts for ring in part.interiors)
