"""The keyed dock: layers screwed together through the tray's own mounting holes, so that the stops are true to it.

From the table up: base, tray, deck, fence with its clips, LED frame. The clips press the board against two stops on
the east and one on the north. The reed plate stands on spacers, in place of both tray and deck.
"""

from pathlib import Path

import shapely
from shapely import Polygon, box
from shapely.geometry.base import BaseGeometry

from hardware.base.board import Board, Side
from hardware.base.pajaggle.tray_layout import MARGIN_MM, MOUNTING_HOLE_MM, SCREW_HEAD_MM, tray_for
from hardware.kit.assembly import PlacedPart, Pose, flat_at, screw, washer
from hardware.kit.formats.sheets import NOTHING, FlatPart, Label, discs
from hardware.kit.parts import clips
from hardware.kit.parts.circuit_mount import (
    BASE_BOTTOM_MM,
    DECK_MM,
    WingCover,
    base_parts,
    circuit_parts,
    deck_panel,
    lifted,
    write_base,
)
from hardware.kit.parts.clips import PLAY_MM, STOP_MM
from hardware.kit.parts.game_board import KEY_MM, key_of, poke_holes
from hardware.kit.parts.led_frame import RAIL_MM, StripLength, rail_panel, strip_lengths, strip_parts
from hardware.kit.parts.panels import SHEET_MM, FlatPanel, write_panel, write_panels
from hardware.kit.pcb import TrayShape

FENCE_MM = 18.0  # on the east it ends with the tray's margin, where the wing begins
REED_SPACERS = 2  # on each screw, for the diodes and wires under the plate


def write_hall_dock(folder: Path, board: Board, tray: TrayShape) -> list[PlacedPart]:
    """Write the hall tray's dock, and return its parts. The board lies on it at a height of `DECK_MM`."""
    screws = tray_for(board).mounting_holes
    cover = WingCover([tray], _footprint(board).bounds[2], (0, board.size_mm[1]))
    strips = _strips(board, cover.strip_x)
    return [
        *write_base(folder, _footprint(board) | cover.outline, [tray], [*screws, *cover.screws]),
        *circuit_parts([tray]),
        *write_panel(folder, deck_panel(blank_deck(board), [tray], poke_holes(board)), DECK_MM),
        *cover.write(folder, strips.pop("east"), 3),
        *_write_top(folder, board, strips, DECK_MM, BASE_BOTTOM_MM, []),
    ]


def write_reed_dock(folder: Path, board: Board) -> list[PlacedPart]:
    """Write the reed tray's dock, and return its parts. The reed plate lies in it from 0 to `SHEET_MM`."""
    screws, base_top = tray_for(board).mounting_holes, -REED_SPACERS * SHEET_MM
    spacers = [
        FlatPanel(
            "spacer",
            washer(3, MARGIN_MM - 1),
            flat_at(*at, base_top + level * SHEET_MM),
            lifted(0.15 * level - 0.25, "Spacers"),
        )
        for at in screws
        for level in range(REED_SPACERS)
    ]
    strips = _strips(board, board.size_mm[0] + PLAY_MM + 0.5 + RAIL_MM / 2)
    return [
        *base_parts(folder, _footprint(board), screws, NOTHING, base_top, -0.5),
        *_write_top(folder, board, strips, SHEET_MM, base_top - SHEET_MM, spacers),
    ]


def fence(board: Board) -> FlatPart:
    width, height = board.size_mm
    stops = [clips.east_stop(width, y) for y in _stop_rows(board)]
    stops.append(box(width / 2 - STOP_MM / 2, -2 * PLAY_MM, width / 2 + STOP_MM / 2, 0))
    opening = box(0, 0, width, height).union(key_of(board)).buffer(PLAY_MM, join_style="mitre")
    bays = shapely.union_all([clips.bay(pose) for pose in clip_poses(board, 0)])
    cut = blank_deck(board) - (opening - shapely.union_all(stops)) - bays
    return FlatPart(cut, labels=[Label("NORTH", (width / 2, -FENCE_MM / 2), 5)])


def clip_poses(board: Board, z: float) -> list[Pose]:
    """The places of the three clips. Each one's nose faces a stop across the board."""
    (width, height), (upper, lower) = board.size_mm, _stop_rows(board)
    return [clips.on_west_edge(upper, False, z), clips.on_west_edge(lower, True, z), flat_at(width / 2, height, z)]


def blank_deck(board: Board) -> BaseGeometry:
    """The outline and screw holes of any layer right under the fence."""
    return _footprint(board) - discs(tray_for(board).mounting_holes, MOUNTING_HOLE_MM)


def _write_top(
    folder: Path,
    board: Board,
    strips: dict[Side, StripLength],
    deck_top: float,
    base_bottom: float,
    more: list[FlatPanel],
) -> list[PlacedPart]:
    """Write the fence, with the clips, rails and key that are cut from the waste inside it."""
    screws, top = tray_for(board).mounting_holes, deck_top + SHEET_MM
    heads = discs(screws, SCREW_HEAD_MM)
    panels = [
        FlatPanel("fence", fence(board), flat_at(z=deck_top), lifted(2, "Fence and three clips")),
        *(clips.clip_panel(pose, lifted(2.15)) for pose in clip_poses(board, deck_top)),
        *(rail_panel(side, it, it.rail - heads, top, lifted(3).shift) for side, it in strips.items()),
        FlatPanel("key", FlatPart(box(0, 0, *KEY_MM)), None),
        *more,
    ]
    return [
        *write_panels(folder, "fence-clips-led-frame", panels, (0, 0, *board.size_mm)),
        *(screw(lifted(2.4, "Screws"), flat_at(*at, top), top - base_bottom) for at in screws),
        *(part for side, it in strips.items() for part in strip_parts(side, it, top + SHEET_MM, lifted(3).shift)),
    ]


def _strips(board: Board, east: float) -> dict[Side, StripLength]:
    """The LED frame's four lengths, far enough out that the board's key passes on the north."""
    out = KEY_MM[1] + PLAY_MM + 0.5 + RAIL_MM / 2
    return strip_lengths(board, {"north": -out, "east": east, "south": board.size_mm[1] + out, "west": -out})


def _footprint(board: Board) -> Polygon:
    width, height = board.size_mm
    return box(-FENCE_MM, -FENCE_MM, width + MARGIN_MM, height + FENCE_MM)


def _stop_rows(board: Board) -> tuple[float, float]:
    return board.size_mm[1] * 0.2, board.size_mm[1] * 0.8
