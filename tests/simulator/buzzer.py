"""Listening to the simulated buzzer."""

from hardware.drivers import pins
from hardware.simulator.buses import SimulatedBuses


def buzzer_hertz(buses: SimulatedBuses) -> float:
    pin = buses.pin_factory.pin(pins.BUZZER)
    return float(pin.frequency or 0) if pin.state else 0.0
