"""Arranges the parts of one block on a sheet of the schematic. Millimetres, with y growing downwards.

A part is drawn beside another with which it shares a signal, and a wire joins them. Every other pin gets a label.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from hardware.base.board import Point
from hardware.kit.pcb import rules
from hardware.kit.pcb.design import Component
from hardware.kit.pcb.space import Bounds
from hardware.kit.pcb.symbols import STEP_MM, Pin

WEST_MM, NORTH_MM = 6 * STEP_MM, 13 * STEP_MM
NARROW_MM, WIDE_MM = 265.0, 390.0  # within the frame of an A4 page, and of an A3
LARGE_CHIP_PINS = 10
WIRE_MM, LABEL_MM = 8 * STEP_MM, 8 * STEP_MM


class Placed(NamedTuple):
    """A part's symbol on its sheet."""

    part: Component
    at: Point
    joined: tuple[Pin, "Placed", Pin] | None = None  # a wire from its own pin to an earlier symbol's

    def end_of(self, pin: Pin) -> Point:
        return self.at[0] + pin.at[0], self.at[1] + pin.at[1]

    def bounds(self, beside_mm: float) -> Bounds:
        """The room that the symbol takes, with its designator and value above it."""
        (x, y), (width, height) = self.at, self.part.kind.symbol.body
        reach = width / 2 + STEP_MM + beside_mm
        return x - reach, y - height / 2 - 1.5 * STEP_MM, x + reach, y + height / 2


def arrange(parts: Sequence[Component], narrow: bool) -> list[Placed]:
    """Arrange the parts as rows of wired groups. Large chips come first, and then the others in their order."""
    waiting = sorted(parts, key=lambda part: len(part.kind.symbol.pins) < LARGE_CHIP_PINS)
    width = NARROW_MM if narrow else WIDE_MM
    sheet: list[Placed] = []
    x, y, tallest = 0.0, 0.0, 0.0
    while waiting:
        group = _group(waiting, width)
        west, north, east, south = bounds_of(group)
        if x and (x + east - west > width or south - north < tallest / 3):
            x, y, tallest = 0.0, y + tallest + 2 * STEP_MM, 0.0
        sheet += _moved(group, _on_grid(WEST_MM + x - west), _on_grid(NORTH_MM + y - north))
        x, tallest = x + east - west, max(tallest, south - north)
    return sheet


def _group(waiting: list[Component], width: float) -> list[Placed]:
    group = [Placed(waiting.pop(0), (0, 0))]
    for placed in group:  # it grows meanwhile
        for pin in placed.part.kind.symbol.pins:
            if neighbour := next((it for it in _neighbours(placed, pin, waiting) if _fits(it, group, width)), None):
                group.append(neighbour)
                waiting.remove(neighbour.part)
    return group


def _neighbours(placed: Placed, pin: Pin, waiting: list[Component]) -> Iterator[Placed]:
    net = placed.part.nets.get(pin.name)
    if net is None or net in rules.PLANE_NETS or (placed.joined and placed.joined[0] == pin):
        return
    x, y = placed.end_of(pin)
    for part in (part for part in waiting if net in part.nets.values()):
        if pin.outward < 0 and not {*part.nets.values()} <= {net, *rules.PLANE_NETS}:
            continue  # only a source stands on the left, so that a chain is drawn from its start
        facing = sorted((own for own in part.kind.symbol.pins if own.outward != pin.outward), key=lambda own: own.at)
        wire = WIRE_MM + LABEL_MM * (len(facing) > 1)
        for own in (own for own in facing if part.nets.get(own.name) == net):
            yield Placed(part, (x + pin.outward * wire - own.at[0], y - own.at[1]), (own, placed, pin))


def _fits(placed: Placed, group: list[Placed], width: float) -> bool:
    west, north, east, south = placed.bounds(STEP_MM)
    others = (other.bounds(STEP_MM) for other in group)
    clash = any(west < right and left < east and north < bottom and top < south for left, top, right, bottom in others)
    left, _, right, _ = bounds_of([*group, placed])
    return not clash and right - left <= width


def bounds_of(group: list[Placed]) -> Bounds:
    wests, norths, easts, souths = zip(*(placed.bounds(LABEL_MM) for placed in group), strict=True)
    return min(wests), min(norths), max(easts), max(souths)


def _moved(group: list[Placed], east: float, south: float) -> list[Placed]:
    moved: dict[Component, Placed] = {}
    for part, (x, y), joined in group:
        wire = joined and (joined[0], moved[joined[1].part], joined[2])
        moved[part] = Placed(part, (x + east, y + south), wire)
    return list(moved.values())


def _on_grid(millimetres: float) -> float:
    return round(2 * millimetres / STEP_MM) * STEP_MM / 2
