"""What a Triazzle tray costs, takes and draws. Every price, time and current here is a guess."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from hardware.base.triazzle.board import tray_sections
from hardware.drivers.led_layouts import frame_leds
from hardware.kit import assembly
from hardware.kit.costs import budget
from hardware.kit.costs.bill import Budget, Line, Task, total
from hardware.kit.costs.workshop import making, piece_set_in, structure_of
from hardware.kit.pcb import TrayReport
from hardware.kit.triazzle.plan import TriazzlePlan

HUB = Budget((Line("electronics", "USB hub", "if the Pi has too few ports", 1, 8.0),))


def frog_budget(folder: Path, plan: TriazzlePlan, trays: Sequence[TrayReport], led_cap_ma: float) -> Budget:
    """The whole tray's budget. Each section's supply may bear all its LEDs, and the first the frame's too."""
    leds = [len(cells) for cells in tray_sections(plan.board)]
    if plan.turned_about:  # it comes with the first one's order
        trays = [*trays, trays[0]._replace(order=[])]
    leds[0] += 2 * sum(frame_leds(plan.board))
    sections = [
        budget.circuit(f"Section {number}'s supply", tray.order, tray.sensor_milliamps, count, led_cap_ma)
        for number, (tray, count) in enumerate(zip(trays, leds, strict=True), 1)
    ]
    pieces = piece_set_in(folder / "pieces").times(len(plan.file.colours))  # of one material: the faces give colour
    made = making(budget.tray_of(folder, folder), [pieces])
    hub = [HUB] * (len(sections) > 1)
    return total([budget.BASICS, *sections, *hub, budget.frame(plan.board), frog_pieces(plan), made, budget.TRYING])


def frog_coupon_budget(folder: Path, coupon: TriazzlePlan, tray: TrayReport, led_cap_ma: float) -> Budget:
    """The budget of the coupon on its own circuit board, with pieces in two colours."""
    leds = len(coupon.file.cells)
    circuit = budget.circuit(budget.TRAY_SUPPLY, tray.order, tray.sensor_milliamps, leds, led_cap_ma)
    made = making(structure_of(folder / assembly.FILE), [piece_set_in(folder.parent / "pieces").times(2)])
    return total([budget.TEST_STRIP, circuit, frog_pieces(coupon), made])


def frog_pieces(plan: TriazzlePlan) -> Budget:
    """The budget of the discs and the paper faces of every colour."""
    count = len(plan.pieces) * len(plan.file.colours)
    paper = Line("small parts", "Paper for the board's face, and label paper for the pieces'", "a pack", 1, 8.0)
    faces = Budget((paper,), (Task("Print, cut and stick the faces", 45 + 3 * count),))
    return total([budget.magnets(Counter(disc.magnet for disc in plan.discs), count), faces])
