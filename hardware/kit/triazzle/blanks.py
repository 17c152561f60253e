"""One colour's pieces, to print or laminate."""

import shapely
from shapely.affinity import affine_transform
from shapely.geometry.base import BaseGeometry

from hardware.base.board import disc_size
from hardware.kit.fit import WALL_MM
from hardware.kit.pieces import Blank, pocket_heights, with_walls
from hardware.kit.sheets import Label, disc
from hardware.kit.triazzle.plan import Disc, TriazzlePlan
from hardware.kit.triazzle.shapes import piece_body

# Each digit as strokes between the corners of two squares: 1 2 above, 3 4 in the middle, 5 6 below.
DIGITS = ("26", "124356", "1265 34", "134 26", "213465", "215643", "126", "12651 34", "431265")
DIGIT_MM, STROKE_MM = 1.6, 0.5


def frog_blanks(plan: TriazzlePlan) -> list[Blank]:
    return [_blank(plan, number, piece) for number, piece in enumerate(plan.pieces, 1)]


def _blank(plan: TriazzlePlan, number: int, piece: list[Disc]) -> Blank:
    side, thickness = plan.file.side_mm, plan.file.piece_thickness_mm
    pockets = shapely.union_all([disc(it.at, plan.fit.pocket_mm(disc_size(it.magnet)[0])) for it in piece])
    body = piece_body(side, plan.fit.clearance_mm)
    for it in piece:
        body = with_walls(body, [it.at], disc_size(it.magnet)[0], plan.fit)
    return Blank(
        f"layout {number}",
        ", ".join(it.magnet for it in piece),
        body,
        pockets,
        pocket_heights(max((it.magnet for it in piece), key=lambda magnet: disc_size(magnet)[1]), thickness),
        thickness,
        _digit(number, side / 5) - pockets.buffer(WALL_MM + 0.01),
        [Label(f"{it.poles[0][0].upper()}{disc_size(it.magnet)[0]:g}", it.at, 2.0) for it in piece],
    )


def _digit(number: int, above_middle_mm: float) -> BaseGeometry:
    """The number to engrave on a piece. Once it is sealed, only this tells which it is and where its top is."""
    lines = [[divmod(int(corner) - 1, 2) for corner in stroke] for stroke in DIGITS[number - 1].split()]
    matrix = (0, DIGIT_MM, DIGIT_MM, 0, -DIGIT_MM / 2, -above_middle_mm - DIGIT_MM)
    return affine_transform(shapely.MultiLineString(lines), matrix).buffer(STROKE_MM / 2, quad_segs=2)
