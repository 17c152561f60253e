"""What lies at the sockets: the sensors, and the LEDs that shine up through the poke holes."""

from math import atan2, degrees, dist

from hardware.base.errors import InputError
from hardware.base.pajaggle.tray_layout import TrayLayout
from hardware.kit.pcb import catalogue, nets, rules
from hardware.kit.pcb.design import Component, Design

CLOSE_MM = 4.8  # beyond this, two parts fit however they are turned
LIGHTS_BLOCK = "Lights"


def place_sensors(design: Design, layout: TrayLayout) -> list[Component]:
    """Place the sensors. The Hall element is in the middle of the package, so only the angle is free."""
    placed = []
    for sensor in layout.sensors:
        others = [other.at for other in layout.sensors if other is not sensor] + list(layout.leds)
        x, y = nearest = min(others, key=lambda at: dist(at, sensor.at), default=sensor.at)
        # The legs point across the line to a close neighbour.
        towards = degrees(atan2(sensor.at[1] - y, x - sensor.at[0])) if dist(nearest, sensor.at) < CLOSE_MM else 0
        pins = {"VCC": rules.SENSOR_RAIL, "GND": rules.GROUND, "OUT": nets.channel(sensor.channel)}
        angle = round(towards) % 180 + 90
        block = nets.input_of(sensor.channel)[0].block
        options = (Component(catalogue.SENSOR, sensor.at, (angle + turn) % 360, pins, block) for turn in (0, 90))
        part = next(filter(design.fits, options), None)
        if part is None:
            raise InputError(
                f"the sensor of channel {sensor.channel} at ({sensor.at[0]:g}, {sensor.at[1]:g}) mm has no room: "
                "keep it 3.5 mm from other sensors and from the LED at the centre of a socket, and away from the edge"
            )
        placed.append(design.add(part, sensor.channel))
    return placed


def place_leds(design: Design, layout: TrayLayout) -> list[Component]:
    """Place the sockets' LEDs in one chain. The last passes the data on to the frame."""
    placed = []
    for position, (x, y) in enumerate(layout.leds):
        pins = {"VDD": rules.POWER_RAIL, "GND": rules.POWER_GROUND}
        pins |= {"DIN": nets.led_data(position), "DOUT": nets.led_data(position + 1)}
        part = Component(catalogue.LED, (x, y), 180, pins, LIGHTS_BLOCK)  # turned so that the data runs eastwards
        if not design.fits(part):
            raise InputError(f"the LED at ({x:g}, {y:g}) mm has no room: keep it away from other LEDs and the edge")
        placed.append(design.add(part, position))
    return placed
