"""Replacement pieces, printed or laminated around their magnets. Nothing on a piece shows which magnet it holds."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import shapely
from shapely.affinity import translate
from shapely.geometry.base import BaseGeometry

from hardware.build.discs import COVER_MM
from hardware.build.drop_ins import CLEARANCE_MM
from hardware.build.room import material_of, seat_of
from hardware.build.sheets import CUTTER_MM, Label, Sheet, discs, laid_out, write_sheet, write_svg
from hardware.build.solids import PRINTER_MM, Prism, write_stl
from hardware.build.text import file_stem
from hardware.model.board import Board, Piece, Point, disc_size

POCKET_PLAY_MM = 0.1  # around and above a magnet, where its cover can spare that
_CELL_GAP_MM = 6.0


class Blank(NamedTuple):
    """A piece to make."""

    name: str
    magnets: str  # such as "4 of 3x2"
    body: BaseGeometry
    pockets: BaseGeometry
    pocket_mm: tuple[float, float]  # the heights of the pockets' floor and roof
    thickness_mm: float

    def at(self, place: Point) -> "Blank":
        return self._replace(body=translate(self.body, *place), pockets=translate(self.pockets, *place))

    @property
    def label(self) -> Label:
        west, _, east, south = self.body.bounds
        return Label(f"{self.name}: {self.magnets}", ((west + east) / 2, south + 2.2))


def magnets_of(piece: Piece) -> str:
    return f"{piece.circle[0]} of {piece.magnet}" if piece.magnet_circle else str(piece.magnet)


def blank_for(board: Board, piece: Piece) -> Blank | None:
    """None where the board file does not give the piece's shape."""
    material, seat = material_of(board, piece), seat_of(board, piece)
    if material is None or seat.room_mm is None:
        return None
    diameter, height = disc_size(str(piece.magnet))
    pocket = diameter + 2 * min(max(seat.room_mm - CLEARANCE_MM - COVER_MM - diameter / 2, 0), POCKET_PLAY_MM)
    # A ring's hole stays as drawn, since its insert shrinks.
    shrunk = shapely.Polygon(material.exterior).buffer(-CLEARANCE_MM, quad_segs=3) & material
    # Beside a magnet, cover matters more than clearance.
    body = shrunk | discs(seat.places, pocket + 2 * COVER_MM + 0.01)
    body = max(shapely.get_parts(body), key=lambda part: part.area)
    floor = (board.piece_thickness_mm - height) / 2
    roof = floor + height + min(max(floor - COVER_MM, 0), POCKET_PLAY_MM)
    heights = (round(floor, 3), round(roof, 3))
    return Blank(piece.id, magnets_of(piece), body, discs(seat.places, pocket), heights, board.piece_thickness_mm)


def blanks_for(board: Board) -> list[Blank]:
    return [blank for piece in board.pieces if (blank := blank_for(board, piece))]


def cell_mm(shapes: Sequence[BaseGeometry]) -> float:
    """The side of a square that holds any of these shapes, around the origin, and a label."""
    return 2 * float(abs(shapely.total_bounds(shapes)).max()) + _CELL_GAP_MM


def write_pieces(folder: Path, blanks: Sequence[Blank]) -> None:
    if not blanks:
        return
    cell = cell_mm([blank.body for blank in blanks])
    plates = sheets = 0
    for floor, roof in sorted({blank.pocket_mm for blank in blanks}):
        alike = [blank for blank in blanks if blank.pocket_mm == (floor, roof)]
        for bedful in laid_out(alike, cell, PRINTER_MM):
            plates += 1
            placed = [blank.at(place) for blank, place in bedful]
            _print(folder / "print" / f"plate-{plates}-pause-at-{roof:g}mm.stl", placed)
            write_svg(folder / "print" / f"plate-{plates}-magnets.svg", _core(placed))
        for bedful in laid_out(alike, cell, CUTTER_MM):
            sheets += 1
            placed = [blank.at(place) for blank, place in bedful]
            core, covers = placed[0].thickness_mm - 2 * floor, shapely.union_all([blank.body for blank in placed])
            write_sheet(folder / "laminate" / f"sheet-{sheets}-core-{core:g}mm", _core(placed))
            write_sheet(folder / "laminate" / f"sheet-{sheets}-cover-{floor:g}mm-cut-twice", Sheet(covers))
    for number, blank in enumerate(blanks, 1):
        _print(folder / "print" / "one-by-one" / f"{number:02}-{file_stem(blank.name)}.stl", [blank])


def _core(blanks: Sequence[Blank]) -> Sheet:
    cut = shapely.union_all([blank.body - blank.pockets for blank in blanks])
    return Sheet(cut, labels=[blank.label for blank in blanks])


def _print(path: Path, blanks: Sequence[Blank]) -> None:
    bodies = [Prism(blank.body, 0, blank.thickness_mm) for blank in blanks]
    write_stl(path, bodies, [Prism(blank.pockets, *blank.pocket_mm) for blank in blanks])
