"""The multiplexers, among the sensors that they serve."""

from collections import defaultdict
from statistics import fmean

import numpy as np

from firmware_bridge.pico import wiring
from hardware.base.board import Point
from hardware.base.pajaggle.tray_layout import TrayLayout
from hardware.kit.pcb import catalogue, nets, rules
from hardware.kit.pcb.design import Component, Design
from hardware.kit.pcb.nets import Chip
from hardware.kit.pcb.planes import Planes

STEP_MM = 3 * rules.GRID
SPREAD_MM = 34.0  # between the chips of a bank, so that their 48 tracks do not crowd one spot
WITH_ESCAPES_MM = (11.0, 9.5)
MARGINS_MM = (2.5, 0.2)  # round a chip and its escapes: ample room, or else enough
NEARBY = 600  # places tried for one with ample room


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
    for margin, tried in zip(MARGINS_MM, (places[:NEARBY], places), strict=True):
        for x, y in tried:
            # Half a step south puts the pins on the router's grid.
            part = Component(catalogue.MULTIPLEXER, (float(x), float(y) + rules.GRID / 2), 0, pins, chip.block)
            if _has_room(design, planes, part, margin):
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


def _has_room(design: Design, planes: Planes, part: Component, margin: float) -> bool:
    room = part.rectangle(WITH_ESCAPES_MM)
    return (
        design.copper.is_free(room, rules.BOTH, margin)
        and design.inland.contains(room)
        and design.fits(part)
        and all(planes.lies_under(pad.net, pad.at) for pad in part.pads if pad.net and pad.net in rules.PLANE_NETS)
    )
