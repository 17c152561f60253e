"""The two inner layers: their shapes, and their filling with copper, which KiCad 9's command line cannot do.

Each is the sensors' plane with a comb for the LEDs cut into it. The comb's supply lies exactly under its return, so the
LEDs' current stays out of the sensors' ground and its magnetic field nearly cancels. The comb is fed along the north
and west edges, which leaves the sensors' planes open towards the regulator in the east.
"""

from collections.abc import Sequence
from math import hypot

import numpy as np
import shapely
from numpy.typing import NDArray
from shapely import LineString, Polygon, box
from shapely.geometry.base import BaseGeometry
from shapely.geometry.polygon import orient

from hardware.base.board import Point
from hardware.base.pajaggle.tray_layout import TrayLayout
from hardware.kit.formats.sheets import largest_part
from hardware.kit.pcb import rules
from hardware.kit.pcb.design import Design, Pad, Zone

FEED_MM = 7.5
SPINE_MM = 11.0  # the mounting holes take their share of it
TOOTH_MM = 4.0
TOOTH_NORTH_MM = 5.2  # of its LEDs, to pass the sensors on either side of each
VIA_INSET_MM = 0.5
SIDEWAYS_COST = 3.0  # keeps the teeth running from west to east

ROUNDING_MM = 0.02  # more than a circle loses by being drawn with sixteen sides
BARE_ROUND_SCREW_MM = 2.0  # beyond its hole, so that no screw can bite into a plane
Ring = NDArray[np.float64]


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
        sensing = largest_part(rest)
        shapely.prepare([power, sensing])
        self._areas = dict(zip(rules.PLANE_NETS, (sensing, sensing, power, power), strict=True))

    def lies_under(self, net: str, at: Point) -> bool:
        return bool(shapely.contains_xy(self._areas[net], *at))


def _led_copper(led: Point) -> list[Polygon]:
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
        options = (shapely.union_all([comb, *_led_copper((x, y)), tooth]) for tooth in teeth)
        grown = next(options)
        if _encloses(grown, sensors):
            grown = next((option for option in options if not _encloses(option, sensors)), grown)
        comb = grown
        joints.append(joint)
    return Polygon(largest_part(comb).exterior)


def _encloses(comb: BaseGeometry, sensors: BaseGeometry) -> bool:
    """Whether the comb cuts some sensor off from the rest of its plane, or leaves it only a thin strip."""
    parts = shapely.get_parts(comb.buffer(1.0, join_style="bevel"))
    return any(Polygon(ring).intersects(sensors) for part in parts for ring in part.interiors)


def filled(design: Design, zone: Zone) -> list[Ring]:
    """The zone's islands of copper, each as one outline."""
    side = zone.layer.removesuffix(".Cu")
    pads = [pad for part in design.components for pad in part.pads if pad.land.drill or side == rules.TOP]
    things: list[tuple[str | None, BaseGeometry, float]] = [(pad.net, _copper_of(pad), 0.0) for pad in pads]
    things += [(via.net, shapely.Point(via.at), rules.VIA / 2) for via in design.vias]
    things += [(track.net, track.line, track.width / 2) for track in design.tracks if track.side == side]
    things += [(it.net, it.shape, 0.0) for it in design.zones if it.layer == zone.layer and it.priority > zone.priority]
    things += [(None, shapely.Point(hole.at), hole.diameter / 2 + BARE_ROUND_SCREW_MM) for hole in design.holes]
    gap = rules.PLANE_CLEARANCE + ROUNDING_MM
    bare = [_thermal_gaps(pad) for pad in pads if pad.net == zone.net and pad.land.drill]
    bare += [shape.buffer(radius + gap, quad_segs=4) for net, shape, radius in things if net != zone.net]
    area = zone.shape & design.outline.buffer(-rules.EDGE_CLEARANCE - 0.2, join_style="mitre")
    copper = _without_slivers(area - shapely.union_all([shape for shape in bare if shape.intersects(area)]))
    own = shapely.GeometryCollection([shape for net, shape, _ in things if net == zone.net])
    islands = [part for part in shapely.get_parts(copper) if isinstance(part, Polygon)]
    return [one_outline(island) for island in islands if shapely.intersects(island, shapely.get_parts(own)).any()]


def _copper_of(pad: Pad) -> BaseGeometry:
    return shapely.Point(pad.at).buffer(pad.land.size[0] / 2, quad_segs=8) if pad.land.drill else pad.shape


def _thermal_gaps(pad: Pad) -> BaseGeometry:
    (x, y), reach = pad.at, pad.land.size[0]
    spokes = shapely.MultiLineString([[(x - reach, y + way * reach), (x + reach, y - way * reach)] for way in (-1, 1)])
    return _copper_of(pad).buffer(rules.THERMAL_GAP) - spokes.buffer(rules.THERMAL_SPOKE / 2)


def _without_slivers(copper: BaseGeometry) -> BaseGeometry:
    half = rules.THINNEST_PLANE / 2
    core = copper.buffer(-half, join_style="mitre", mitre_limit=2)
    return shapely.set_precision(core.buffer(half, join_style="bevel").simplify(0.003), 0.001)


def one_outline(island: Polygon) -> Ring:
    """An island as one outline, since KiCad knows no holes in copper. A cut of no width leads west from each hole."""
    island = orient(island)
    outline = np.array(island.exterior.coords)
    for hole in sorted(island.interiors, key=lambda ring: ring.bounds[0]):
        points = np.array(hole.coords[:-1])
        points = np.roll(points, -points[:, 0].argmin(), axis=0)
        x, y = points[0]
        # Only an edge that runs towards smaller y has copper on its east.
        [edges] = np.nonzero((outline[:-1, 1] > y) & (outline[1:, 1] <= y))
        (start_x, start_y), (end_x, end_y) = outline[edges].T, outline[edges + 1].T
        crossings = start_x + (y - start_y) / (end_y - start_y) * (end_x - start_x)
        nearest = np.where(crossings <= x, crossings, -np.inf).argmax()
        after, joint = edges[nearest] + 1, [(crossings[nearest], y)]
        outline = np.concatenate([outline[:after], joint, points, points[:1], joint, outline[after:]])
    return np.asarray(outline[:-1][np.diff(outline, axis=0).any(axis=1)])
