"""Which disc lies under each frog and which way up, and whether such pieces are safe and can be read."""

from itertools import combinations
from math import dist, sqrt
from typing import NamedTuple

import numpy as np
import shapely
from msgspec import UNSET
from msgspec.structs import replace

from hardware.base.board import Board, Point, disc_size
from hardware.base.errors import InputError
from hardware.base.magnets import FULL_SCALE, Floats, disc_field
from hardware.base.pajaggle.tray_layout import TrayLayout
from hardware.base.triazzle.board import KIND_MAGNETS, MAGNET_INSET_MM, board_of, geometry_of, turning_point
from hardware.base.triazzle.file import Frogs, TriazzleFile
from hardware.base.triazzle.geometry import geometry_of_file, toward_edges
from hardware.kit.discs import check_safe, thinnest_piece_mm
from hardware.kit.fit import AS_DRAWN, WALL_MM, StripResult
from hardware.kit.game_board import built_gap_mm
from hardware.kit.pcb.stack import room_for_floor
from hardware.kit.triazzle.sections import section_layouts, turns_about
from hardware.kit.triazzle.shapes import RIB_MM, UPRIGHT, pocket
from hardware.sensing.triazzle.detector import FrogDetector
from hardware.sensing.triazzle.fields import FrogFields

THINNEST_RIB_MM = 0.7
STRENGTHS = (0.9, 1.1)  # of a weak and of a strong batch of discs
_SCAN_TIMES_MS = range(0, 1000, 20)


class Disc(NamedTuple):
    """The magnet under one half of a frog."""

    half: int  # as in `Frogs`
    at: Point  # on an upright piece

    @property
    def magnet(self) -> str:
        return KIND_MAGNETS[abs(self.half) - 1]

    @property
    def poles(self) -> tuple[str, str]:
        """The pole that is up, and the one that is down. A head reads high, with its south pole over the sensor."""
        return ("north", "south") if self.half > 0 else ("south", "north")


class TriazzlePlan(NamedTuple):
    """The discs of every piece, and the sections of the tray."""

    board: Board
    file: TriazzleFile
    pieces: list[list[Disc]]  # one colour's, in the file's order, each clockwise from its right edge
    designs: list[TrayLayout]  # of the circuit boards, from the north
    fit: StripResult
    turned_about: Point | None  # if the only design is used again, turned round this point

    @property
    def discs(self) -> list[Disc]:
        return [disc for _ in self.file.colours for piece in self.pieces for disc in piece]


def plan_triazzle(board: Board, fit: StripResult = AS_DRAWN) -> TriazzlePlan:
    board = _turned_if_possible(_thick_enough(board))
    file, sections = geometry_of(board).file, section_layouts(board)
    # Where the test strip asks for wider pockets or smaller pieces, the discs move in a little to keep their cover.
    inset = max(MAGNET_INSET_MM, RIB_MM / 2 + fit.room_mm(max(disc_size(magnet)[0] for magnet in KIND_MAGNETS)))
    places = toward_edges(UPRIGHT, file.side_mm / sqrt(12) - inset)
    layouts = map(geometry_of_file(file).parse, file.layouts)
    plan = TriazzlePlan(
        board, file, [list(map(Disc, frogs, places)) for frogs in layouts], sections, fit, turns_about(board)
    )
    _check_discs(plan)
    _check_ribs(file)
    room_for_floor(sections[0])
    for strength in STRENGTHS:
        _check_readable(plan, strength)
    return plan


def _thick_enough(board: Board) -> Board:
    """The board, with pieces thick enough to seal their discs. The floor under them stays as it is."""
    file, least = geometry_of(board).file, thinnest_piece_mm(max(disc_size(magnet)[1] for magnet in KIND_MAGNETS))
    if file.piece_thickness_mm >= least:
        return board
    gap = round(file.gap_mm + (least - file.piece_thickness_mm) / 2, 3)
    return board_of(replace(file, piece_thickness_mm=least, gap_mm=gap))


def _turned_if_possible(board: Board) -> Board:
    """The board, using one circuit board twice if it can, since the smallest order assembles two."""
    file = geometry_of(board).file
    if file.turned_section is UNSET and turning_point(board):
        return board_of(replace(file, turned_section=True))
    return board


def _check_discs(plan: TriazzlePlan) -> None:
    file = plan.file
    for disc in plan.discs:
        check_safe(disc.magnet, f"the {geometry_of_file(file).name_of(disc.half)}")
    for number, piece in enumerate(plan.pieces, 1):
        for first, second in combinations(piece, 2):
            radii = sum(plan.fit.covered_mm(disc_size(disc.magnet)[0]) / 2 for disc in (first, second))
            if dist(first.at, second.at) < radii - WALL_MM:
                raise InputError(
                    f"cells with a side_mm of {file.side_mm:g} are too small: the discs of layout {number} would "
                    f"be too close for a wall between them; use larger cells"
                )


def _check_ribs(file: TriazzleFile) -> None:
    pockets = [pocket(cell, file.side_mm) for cell in file.cells]
    for first, second in shapely.STRtree(pockets).query(pockets, "dwithin", THINNEST_RIB_MM).T:
        if first != second:
            raise InputError(
                f"cells {file.cells[first].id} and {file.cells[second].id} overlap by more than "
                f"{RIB_MM - THINNEST_RIB_MM:.1f} mm, which leaves no rib between them; check their places, and side_mm"
            )


def _check_readable(plan: TriazzlePlan, strength: float) -> None:
    """Check that the detector reads each piece, whose discs also reach each other's sensors."""
    board, gap_mm = plan.board, built_gap_mm(plan.board)
    cells = [replace(board.pieces[0], id=str(number)) for number in range(1, len(plan.pieces) + 1)]
    fields = strength * np.concatenate([_readings(piece, gap_mm) for piece in plan.pieces])
    detector = FrogDetector(FrogFields(board), cells)
    for t_ms in _SCAN_TIMES_MS:
        detector.feed(t_ms, np.clip(FULL_SCALE / 2 + fields, 0, FULL_SCALE))
    seen: dict[str, Frogs | None] = {cell: it.pose for cell, it in detector.occupants.items() if it.height < 2}
    for cell, piece in zip(cells, plan.pieces, strict=True):
        if seen.get(cell.id) != tuple(disc.half for disc in piece):
            raise InputError(
                f"with a side_mm of {plan.file.side_mm:g} and a gap_mm of {board.gap_mm:g}, layout {cell.id} would be "
                "misread. Larger cells, and a gap near 5 mm, keep the discs' fields apart and strong enough"
            )


def _readings(piece: list[Disc], gap_mm: float) -> Floats:
    x, y = np.array([disc.at for disc in piece]).T
    fields = [np.sign(it.half) * disc_field(it.magnet, x - it.at[0], y - it.at[1], gap_mm) for it in piece]
    total: Floats = np.sum(fields, axis=0)
    return total
