"""The multiplexers, underneath the sensors that they serve."""

from collections import defaultdict
from statistics import fmean

import numpy as np

from firmware_bridge.pico import wiring
from hardware.build.pcb import catalogue, nets, rules
from hardware.build.pcb.design import Component, Design
from hardware.build.pcb.nets import Chip
from hardware.build.pcb.planes import Planes
from hardware.build.tray_layout import TrayLayout
from hardware.model.board import Point

STEP_MM = 4 * rules.GRID
SPREAD_MM = 34.0  # between the chips of a bank, so that their 48 tracks do not crowd one spot
WITH_ESCAPES_MM = (19.0, 17.0)
PIN_ROW_MM = (4.5, 16.0)
NEARBY = 600  # places tried for one with ample room, before making do with less


def chips_for(layout: TrayLayout) -> dict[Chip, dict[int, str]]:
    """Each chip that is needed, and the nets on its inputs."""
    wanted = {sensor.channel: nets.channel(sensor.channel) for sensor in layout.sensors}
    wanted |= {wiring.GROUND_CHANNEL: rules.GROUND, wiring.HALF_RAIL_CHANNEL: nets.HALF_RAIL}
    chips: dict[Chip, dict[int, str]] = defaultdict(dict)
    for channel, net in sorted(wanted.items()):
        chip, select = nets.input_of(channel)
        chips[chip][select] = net
    return dict(chips)


def place_multiplexer(
    design: Design, planes: Planes, layout: TrayLayout, chip: Chip, inputs: dict[int, str]
) -> Component | None:
    pins = {"VCC": rules.SENSOR_RAIL, "GND": rules.GROUND, "COM": nets.adc(chip.column), "E": nets.enable(chip.bank)}
    pins |= {f"S{bit}": nets.select(bit) for bit in range(len(wiring.SELECT_PINS))}
    pins |= {f"I{select}": inputs.get(select, rules.GROUND) for select in range(wiring.INPUTS_PER_CHIP)}
    places = _nearest_first(design, _ideal_place(layout, chip))
    for has_room, tried in ((_has_ample_room, places[:NEARBY]), (_has_room_for_pins, places)):
        for x, y in tried:
            part = Component(catalogue.MULTIPLEXER, (float(x), float(y)), 0, rules.BOTTOM, pins)
            if has_room(design, part) and design.fits(part) and _reaches_planes(design, planes, part):
                return design.add(part, chip.number)
    return None


def _ideal_place(layout: TrayLayout, chip: Chip) -> Point:
    served = [sensor.at for sensor in layout.sensors if nets.input_of(sensor.channel)[0].bank == chip.bank]
    x, y = (fmean(values) for values in zip(*(served or [layout.area[2:]]), strict=True))
    return x + (chip.column - 1) * SPREAD_MM, y


def _nearest_first(design: Design, ideal: Point) -> np.ndarray:
    west, north, east, south = (round(edge / STEP_MM) for edge in design.outline.bounds)
    places = np.mgrid[west:east, north:south].reshape(2, -1).T * STEP_MM
    return np.asarray(places[np.argsort(np.hypot(*(places - ideal).T), kind="stable")])


def _has_ample_room(design: Design, part: Component) -> bool:
    return design.copper.is_free(part.rectangle(WITH_ESCAPES_MM), rules.BOTH, 1.0)


def _has_room_for_pins(design: Design, part: Component) -> bool:
    """Among close sensors a chip may straddle some, as long as its pins can be reached."""
    return design.copper.is_free(part.rectangle(WITH_ESCAPES_MM), rules.BOTTOM, 0.1) and all(
        design.copper.is_free(part.rectangle(PIN_ROW_MM, (x, 0)), rules.BOTH, 0.1) for x in (-5.7, 5.7)
    )


def _reaches_planes(design: Design, planes: Planes, part: Component) -> bool:
    slack = {"VCC": (0,), "GND": (0,)}  # spare inputs can reach their plane under the body
    return design.inland.contains(part.rectangle(WITH_ESCAPES_MM)) and all(
        any(planes.lies_under(rules.GROUND, (pad.at[0], pad.at[1] + dy)) for dy in slack.get(pad.pin, (0, -3, 3)))
        for pad in part.pads
        if pad.net in rules.PLANE_NETS
    )
