"""Finding the board in a flatbed scan, whose scale is known. A board is often a little longer than the glass."""

import cv2
import numpy as np

from hardware.base.errors import InputError
from hardware.vision.imaging.corners import FoundBoard, measure_board, rough_corners
from hardware.vision.imaging.perspective import BoardView, Size, pairs, plan_of
from hardware.vision.imaging.pixels import Array

MARGIN_MM = 14
LEAST_GLASS_MM = 40
ON_GLASS_MM = 0.4  # a side nearer than this to the scan's edge may lie beyond it
SQUARE = np.radians(0.5)
MOST_CROPPED_MM = 40
HARMLESS_MM = 12  # a strip that is too narrow to hide a poke hole
AGREED_MM = 1.0
CROPPED = "the scan does not show all four edges of the board. Measure the board, and give its size"


def find_scanned_board(scan: Array, pixels_per_mm: float, size_mm: Size | None) -> FoundBoard | None:
    """The board in a scan, or None if it is no scan after all: photos and screenshots state resolutions too."""
    if min(scan.shape[:2]) < LEAST_GLASS_MM * pixels_per_mm:
        return None
    margin = round(MARGIN_MM * pixels_per_mm)
    framed = cv2.copyMakeBorder(scan, margin, margin, margin, margin, cv2.BORDER_CONSTANT, value=_lid_colour(scan))
    try:
        rough = rough_corners(framed)
        lengths = np.linalg.norm(np.roll(rough, -1, 0) - rough, axis=1) / pixels_per_mm
        found = measure_board(framed, rough, (float(lengths[0]), float(lengths[1])))
    except InputError:
        return None
    # From here on, in millimetres from the scan's corner. Sides run north, east, south and west.
    starts = (found.view.corners @ [1, 1j] - (margin - 0.5) * (1 + 1j)) / pixels_per_mm
    ends = np.roll(starts, -1)
    middles, glass = (starts + ends) / 2, complex(*scan.shape[1::-1]) / pixels_per_mm
    shown = np.min([middles.real, middles.imag, (glass - middles).real, (glass - middles).imag], axis=0) > ON_GLASS_MM
    turns = np.angle((ends - starts) / 1j ** np.arange(4))
    turn = float(turns[shown].mean()) if shown.any() else 0.0
    if (np.abs(turns[shown] - turn) > SQUARE).any():
        return None
    upright = middles * np.exp(-1j * turn)
    lows, highs = np.array([upright[3].real, upright[0].imag]), np.array([upright[1].real, upright[2].imag])
    low_shown, high_shown, spans = shown[[3, 0]], shown[[1, 2]], highs - lows
    if size_mm is None:
        if not shown.all():
            raise InputError(CROPPED)
        size_mm = round(float(spans[0]), 1), round(float(spans[1]), 1)
    sideways = np.abs(spans[::-1] - size_mm).sum() + AGREED_MM < np.abs(spans - size_mm).sum()
    missing = np.array(size_mm[::-1] if sideways else size_mm) - spans
    whole = low_shown & high_shown
    if not shown.all() and not (-2 * AGREED_MM < missing.min() <= missing.max() < MOST_CROPPED_MM):
        return None
    # What the glass did not reach lies beyond the sides that do not show, in equal parts.
    cropped = np.where(whole, 0, missing / np.maximum(1, 2 - low_shown.astype(int) - high_shown))
    lows, highs = lows - cropped * ~low_shown, highs + cropped * ~high_shown
    corners = (complex(*lows) + plan_of(tuple(highs - lows))) * np.exp(1j * turn) * pixels_per_mm - (0.5 + 0.5j)
    placed = (low_shown | high_shown | (missing < AGREED_MM)).all()
    return found._replace(
        view=BoardView.through(scan, pairs(np.roll(corners, int(sideways))), size_mm),
        # How a scanner sees a lip depends on its optics.
        edge_sure=bool(found.edge_sure and placed and not found.has_lip),
        size_agrees=bool((np.abs(missing[whole]) < AGREED_MM).all()),
        all_shown=bool(cropped.max() < HARMLESS_MM),
    )


def _lid_colour(scan: Array) -> list[float]:
    """The colour of the scanner's lid, which shows along the scan's edge, if only past the rounded corners."""
    border = np.concatenate([scan[2], scan[-3], scan[:, 2], scan[:, -3]]).astype(float)
    unlike = np.abs(border - np.median(scan[::16, ::16], axis=(0, 1))).sum(axis=1)
    return [float(each) for each in np.median(border[unlike >= 0.5 * np.percentile(unlike, 99)], axis=0)]
