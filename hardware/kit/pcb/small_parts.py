"""Resistors and bypass capacitors, each put in the nearest free place to the pin that it serves."""

from itertools import product
from math import hypot

from hardware.base.board import Point
from hardware.base.errors import InputError
from hardware.kit.pcb import catalogue, rules
from hardware.kit.pcb.catalogue import PartType
from hardware.kit.pcb.design import Component, Design, wired
from hardware.kit.pcb.fanout import join_planes, reserve_escapes
from hardware.kit.pcb.planes import Planes

REACH_MM = 20
OFFSETS = sorted(product(range(-REACH_MM, REACH_MM + 1), repeat=2), key=lambda at: hypot(*at))
WITH_STUBS_MM = (5.0, 1.6)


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
