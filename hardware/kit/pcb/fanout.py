"""What lies close to a pad: its via into a plane, its escape to the router's grid, and its resistor or capacitor."""

from collections.abc import Iterator
from functools import cache
from itertools import islice, product
from math import cos, dist, hypot, radians, sin

import shapely

from hardware.base.board import Point
from hardware.base.errors import InputError
from hardware.kit.pcb import catalogue, rules
from hardware.kit.pcb.catalogue import PartType
from hardware.kit.pcb.design import Component, Design, Pad, Track, Via, is_signal, wired
from hardware.kit.pcb.planes import Planes

SUPPLY_STUB_MM = 0.3
HEAVY_STUB_MM = 0.8
VIA_ROOM_MM = rules.VIA / 2 + rules.CLEARANCE + 0.005
TURNS = (0, 45, -45, 90, -90, 180, 135, -135, 22, -22, 68, -68, 112, -112, 158, -158)
STEPS_MM = (0.55, 1.0, 1.5, 2.2, 3.0, 4.0, 5.0, 6.5, 8.0)

REACH_MM = 20
OFFSETS = sorted(product(range(-REACH_MM, REACH_MM + 1), repeat=2), key=lambda at: hypot(*at))
WITH_STUBS_MM = (5.0, 1.6)


def reserve_escapes(design: Design, component: Component) -> None:
    """Keep a way free from each signal's pad to a point of the router's grid, with room for a via there."""
    for pad in component.pads:
        if pad.net and is_signal(pad.net):
            ends = ((round(x / rules.GRID) * rules.GRID, round(y / rules.GRID) * rules.GRID) for x, y in _spots(pad))
            if end := next((end for end in ends if _is_open(design, pad, end, rules.TRACK)), None):
                design.escapes.append(escape := Track(pad.net, rules.TOP, pad.at, end))
                design.copper.take(escape.line, rules.TOP, rules.TRACK / 2, pad.net)
                design.copper.take(shapely.Point(end), rules.BOTH, rules.VIA / 2, pad.net)


def join_planes(design: Design, planes: Planes, component: Component, vias: int = 1, inward: bool = False) -> None:
    """Join each supply pad to its plane. `inward` puts the vias under the body, out of the signals' way."""
    for pad in component.pads:
        net = pad.net
        if net is None or net not in rules.PLANE_NETS or pad.land.drill:
            continue
        width = SUPPLY_STUB_MM if vias == 1 else min(HEAVY_STUB_MM, *pad.land.size)
        sites = (at for at in _spots(pad, inward) if planes.lies_under(net, at) and _is_open(design, pad, at, width))
        before = len(design.vias)
        for at in islice(sites, vias):
            design.add_track(Track(net, rules.TOP, pad.at, at, width))
            design.add_via(Via(net, at))
        if len(design.vias) == before:
            design.stranded.append(pad)


def _is_open(design: Design, pad: Pad, end: Point, width: float) -> bool:
    return (
        design.copper.is_free(shapely.Point(end), rules.BOTH, max(VIA_ROOM_MM, width / 2 + rules.CLEARANCE))
        and bool(shapely.contains_xy(design.inland, *end))
        and design.copper.is_free(shapely.LineString([pad.at, end]), rules.TOP, width / 2 + rules.CLEARANCE, pad.net)
    )


def _spots(pad: Pad, inward: bool = False) -> Iterator[Point]:
    return map(pad.component.on_board, _local_spots(pad.land.at, pad.land.size, inward))


@cache
def _local_spots(at: Point, size: Point, inward: bool) -> list[Point]:
    """Places round a pad: near ones first, and straight out from the package before any other way."""
    outward = 180 if (at[0] < 0) != inward else 0
    ranked = []
    for turn in TURNS:
        dx, dy = cos(radians(outward + turn)), sin(radians(outward + turn))
        edge = min(size[0] / 2 / max(abs(dx), 1e-9), size[1] / 2 / max(abs(dy), 1e-9))
        for step in STEPS_MM:
            spot = (at[0] + dx * (edge + step), at[1] + dy * (edge + step))
            ranked.append((step + (0.6 if turn else 0) + (2 if turn % 45 else 0) + dist(at, spot) / 100, spot))
    return [spot for _, spot in sorted(ranked)]


def place_near(design: Design, planes: Planes, kind: PartType, near: Point, block: str, *nets: str) -> Component:
    supplies = [net for net in nets if net in rules.PLANE_NETS]
    gap = 0.5 if len(supplies) == 2 else 1.2  # a signal needs a way out
    for dx, dy in OFFSETS:
        at = (near[0] + dx, near[1] + dy)
        if not all(planes.lies_under(net, at) for net in supplies):
            continue
        part = wired(kind, at, 0, block, *nets)
        if design.copper.is_free(part.rectangle(WITH_STUBS_MM), rules.BOTH, gap) and design.fits(part):
            design.add(part)
            reserve_escapes(design, part)
            join_planes(design, planes, part)
            return part
    raise InputError(f"the tray is too crowded near ({near[0]:.0f}, {near[1]:.0f}) mm for a part of {kind.value}")


def bypass(design: Design, planes: Planes, component: Component, pin: str) -> Component:
    pad = component.pad(pin)
    ground = rules.GROUND if pad.net == rules.SENSOR_RAIL else rules.POWER_GROUND
    return place_near(design, planes, catalogue.BYPASS, pad.at, component.block, str(pad.net), ground)
