"""A board of six cells, to prove the method and the discs' poles before ordering a tray."""

from itertools import combinations
from math import sqrt

from msgspec import UNSET
from msgspec.structs import replace

from hardware.base.triazzle.board import board_of
from hardware.base.triazzle.file import Cell, Colour
from hardware.base.triazzle.geometry import geometry_of_file
from hardware.kit.triazzle.plan import TriazzlePlan, plan_triazzle


def coupon_for(plan: TriazzlePlan) -> TriazzlePlan:
    """A hexagon with the board's sizes, for two of its pieces that match and show the most different halves."""
    file, side = plan.file, plan.file.side_mm
    halves = {layout: set(geometry_of_file(file).parse(layout)) for layout in file.layouts}
    pairs = [(a, b) for a, b in combinations(file.layouts, 2) if any(-half in halves[b] for half in halves[a])]
    layouts = max(pairs, key=lambda pair: len(halves[pair[0]] | halves[pair[1]]), default=file.layouts[:1])
    cells = []
    for row, letter in enumerate("AB"):
        for column in range(3):
            up = (row + column) % 2 == 0
            at = (side * (column + 1) / 2, side * sqrt(3) / 2 * (row + (2 if up else 1) / 3))
            cells.append(Cell(f"{letter}{column + 1}", (round(at[0], 2), round(at[1], 2)), "up" if up else "down"))
    ends = [tuple(cell.id for cell in end) for end in (cells[: len(layouts)], cells[-len(layouts) :])]
    colours = (Colour(file.colours[0].name, *ends), Colour(file.colours[1].name, *reversed(ends)))
    small = replace(
        file, turned_section=UNSET, name="Coupon", layouts=layouts, colours=colours, printed=(), cells=tuple(cells)
    )
    return plan_triazzle(board_of(small), plan.fit)
