"""The tray's circuit boards, one for each Pico, side by side from north to south."""

from collections.abc import Sequence
from itertools import pairwise
from math import ceil, floor

from firmware_bridge.pico.wiring import MAX_CHANNELS
from hardware.base.board import Board, Piece, Point, Sensor, turned_about
from hardware.base.errors import InputError
from hardware.base.pajaggle.tray_layout import WING_MM, TrayLayout
from hardware.base.triazzle.board import geometry_of, tray_sections, turning_point
from hardware.kit.pcb.wing import SHORTEST_MM
from hardware.kit.triazzle.shapes import drawn_area, led_of

SEAM_MM = 0.5  # between two circuit boards, whose edges are milled less exactly than their holes
END_MM = 7.0  # beyond the northmost and southmost cells
SENSOR_TO_EDGE_MM = 3.0
USB_PLUG_MM = 45.0
LARGEST_MM = 600.0


def section_layouts(board: Board) -> list[TrayLayout]:
    """The designs to order, wired as `TriazzleTray` reads and lights them. A turned section needs none of its own."""
    geometry = geometry_of(board)
    sections, cells = tray_sections(board), geometry.cell
    if crowded := next((section for section in sections if 3 * len(section) > MAX_CHANNELS), None):
        raise InputError(
            f"the row of cell {crowded[0].id} has {len(crowded)} cells, and a Pico reads {MAX_CHANNELS // 3}"
        )
    west, north, east, south = drawn_area(geometry.file).bounds
    seams = [_seam(*pair) for pair in pairwise(sections)]
    if middle := turns_about(board):
        far_west, far_north = turned_about(middle, (east, south))
        west, north = floor(min(west, far_west)), round(min(north, far_north), 1)
        east, seams, sections = turned_about(middle, (west, north))[0], [middle[1]], sections[:1]
    else:
        west, north, east = floor(west), floor(north), ceil(east)
    norths = [north, *(seam + SEAM_MM / 2 for seam in seams)]
    souths = [*(seam - SEAM_MM / 2 for seam in seams), ceil(south)]
    layouts: list[TrayLayout] = []
    for index, section in reversed(list(enumerate(sections))):
        height, above = souths[index] - norths[index], 0.0 if index else END_MM
        # The last has room for multiplexers beside the wing.
        below = 0.0 if layouts or middle else max(END_MM, SHORTEST_MM - height - above)
        # Beside a short section, its wing and its USB plug reach past the next, so they stand further east.
        if layouts and height < SHORTEST_MM + USB_PLUG_MM:
            east += WING_MM + 1
        places = (sensor.at for cell in section for sensor in cell.sensors)
        layout = TrayLayout(
            f"{board.name}: " + ("both sections" if middle else f"section {index + 1} of {len(sections)}"),
            (west, norths[index], east, souths[index]),
            tuple(Sensor(channel, at) for channel, at in enumerate(places)),
            tuple(led_of(cells[cell.id], geometry.file.side_mm) for cell in section),
            board.gap_mm,
            board.piece_thickness_mm,
            margins=(above, below),
        )
        _check_size(layout)
        layouts.insert(0, layout)
    return layouts


def turns_about(board: Board) -> Point | None:
    return turning_point(board) if geometry_of(board).file.turned_section else None


def _check_size(layout: TrayLayout) -> None:
    west, north, east, south = layout.outline
    if max(east - west, south - north) > LARGEST_MM:
        raise InputError(
            f"the tray would need a circuit board of {east - west:.0f} x {south - north:.0f} mm, and the limit is "
            f"{LARGEST_MM:g} mm a side; use fewer or smaller cells"
        )


def _seam(northern: Sequence[Piece], southern: Sequence[Piece]) -> float:
    above, last = max((sensor.at[1], cell.id) for cell in northern for sensor in cell.sensors)
    below, first = min((sensor.at[1], cell.id) for cell in southern for sensor in cell.sensors)
    if below - above < 2 * SENSOR_TO_EDGE_MM + SEAM_MM:
        raise InputError(
            f"no straight edge between two circuit boards can part cell {last} from cell {first}; "
            "give the cells of a row that point the same way the same y"
        )
    return round((above + below) / 2, 2)
