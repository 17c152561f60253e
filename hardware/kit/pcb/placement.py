"""Places all the parts of a tray, and assigns their pins to nets."""

from collections import Counter
from functools import cache
from math import dist

from shapely import Polygon, box

from firmware_bridge.pico import wiring
from hardware.base.board import Point
from hardware.base.errors import InputError
from hardware.base.pajaggle.tray_layout import MOUNTING_HOLE_MM, SCREW_HEAD_MM, TrayLayout
from hardware.kit.pcb import catalogue, nets, rules
from hardware.kit.pcb.design import Component, Design, Hole
from hardware.kit.pcb.fanout import join_planes, reserve_escapes
from hardware.kit.pcb.markings import place_designators, place_fiducials
from hardware.kit.pcb.multiplexers import WITH_ESCAPES_MM, chips_for, place_multiplexer
from hardware.kit.pcb.planes import Planes
from hardware.kit.pcb.small_parts import bypass, place_near
from hardware.kit.pcb.sockets import place_leds, place_sensors
from hardware.kit.pcb.wing import Wing

BYPASS_REACH_MM = 10.0  # sensors this near a capacitor share it
WING_EXTRAS_MM = (0, 20, 40, 60, 100, 160, 260)  # the wing grows to take multiplexers that fit nowhere else


@cache
def lay_out(layout: TrayLayout) -> tuple[Design, Wing]:
    """Place all the parts of a tray. The result is shared between callers, so copy it before changing it."""
    _check(layout)
    for extra in WING_EXTRAS_MM:
        wing = Wing(layout, extra)
        if design := _attempt(layout, wing):
            return design, wing
    raise InputError("the tray has no room for its multiplexers")


def _check(layout: TrayLayout) -> None:
    if not layout.sensors:
        raise InputError("a hall tray needs sensors, and this board has none planned")
    west, north, east, south = layout.area
    for channel, (x, y) in ((sensor.channel, sensor.at) for sensor in layout.sensors):
        if not 0 <= channel < wiring.MAX_CHANNELS:
            raise InputError(f"channel {channel} is beyond one tray, which reads 0 to {wiring.MAX_CHANNELS - 1}")
        if not (west <= x <= east and north <= y <= south):
            raise InputError(f"the sensor of channel {channel} at ({x:g}, {y:g}) mm lies outside the board")
    [(channel, uses)] = Counter(sensor.channel for sensor in layout.sensors).most_common(1)
    if uses > 1:
        raise InputError(f"{uses} sensors share channel {channel}")


def _attempt(layout: TrayLayout, wing: Wing) -> Design | None:
    outline = box(*layout.outline).union(wing.shape).simplify(0.001)
    assert isinstance(outline, Polygon)
    design = Design(layout.name, outline)
    for at in dict.fromkeys(layout.mounting_holes):
        design.drill(Hole(at, MOUNTING_HOLE_MM), SCREW_HEAD_MM)
    leds = place_leds(design, layout)
    sensors = place_sensors(design, layout)
    planes = Planes(design, layout, wing.inlet, layout.leds)
    chips = chips_for(layout)
    wing.populate(design, planes, chips)
    for part in leds + sensors:
        join_planes(design, planes, part)
    for part in leds + sensors:
        reserve_escapes(design, part)
    for part in leds:
        bypass(design, planes, part, "VDD")
    multiplexers = {}
    for chip, inputs in chips.items():
        if not (multiplexer := place_multiplexer(design, planes, layout, chip, inputs)):
            return None
        reserve_escapes(design, multiplexer)
        join_planes(design, planes, multiplexer, inward=True)
        design.bodies.take(multiplexer.rectangle(WITH_ESCAPES_MM), rules.TOP)
        multiplexers[chip] = multiplexer
    for part in multiplexers.values():
        bypass(design, planes, part, "VCC")
    _bypass_sensors(design, planes, sensors)
    _divider(design, planes, multiplexers[nets.input_of(wiring.HALF_RAIL_CHANNEL)[0]])
    place_fiducials(design, layout)
    place_designators(design)
    return design


def _bypass_sensors(design: Design, planes: Planes, sensors: list[Component]) -> None:
    capacitors: list[Point] = []
    # The middle sensor of each three goes first, so that one capacitor can serve them all.
    for sensor in sensors[1::3] + sensors:
        if all(dist(sensor.at, at) > BYPASS_REACH_MM for at in capacitors):
            capacitors.append(bypass(design, planes, sensor, "VCC").at)


def _divider(design: Design, planes: Planes, multiplexer: Component) -> None:
    """Place the half-rail divider. It has no capacitor, which would hold the last channel's charge too long."""
    for ends in ((rules.SENSOR_RAIL, nets.HALF_RAIL), (nets.HALF_RAIL, rules.GROUND)):
        place_near(design, planes, catalogue.R_MATCHED, multiplexer.at, multiplexer.block, *ends)
