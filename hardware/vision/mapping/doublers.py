"""Inserts, from a picture of the solved board. One shows by its colour, or by the seam between it and its ring."""

from typing import NamedTuple

import cv2
import numpy as np

from hardware.base.board import Board
from hardware.base.errors import InputError
from hardware.vision.imaging.perspective import SCALE, pairs
from hardware.vision.imaging.pixels import Array, sample
from hardware.vision.mapping.curves import evenly
from hardware.vision.mapping.face import WIDEST_SOCKET_MM, length_of, light_of, slope_of
from hardware.vision.mapping.rims import Rim, best_fit, fit_rim
from hardware.vision.mapping.symmetry import Fan

LEAST_INSERT_MM = 3.0  # in radius; a poke hole is smaller
PIECE_LIP_MM = 2.0
MOST_POINTS = 2000
PROUD_MM = np.arange(-1.6, 1.7, 0.2)  # pieces may stand above the face, and seem shifted
ACROSS_MM = np.arange(-14, 15) * 0.15
POSSIBLE, CERTAIN = 0.25, 0.45  # of `Rim.support`
ANOTHER_BOARD = "its pieces do not lie where the sockets are. Photograph the same board with every piece seated"


class Filling(NamedTuple):
    """What a socket holds in the picture of the solved board."""

    empty: bool = False
    insert: Rim | None = None
    seam_mm: float = 0.0  # how wide the insert's edge looks


class _Outline(NamedTuple):
    at: complex
    points: Array  # around the centre


def read_fillings(above: Array, board: Board) -> list[Filling]:
    """What each socket holds. The board may lie any way round."""
    outlines = []
    for socket in board.sockets:
        if not (corners := board.pieces_in[socket.id][0].outline):
            raise InputError(f"socket {socket.id} has no outline. Start from a photo of the empty board")
        outlines.append(_Outline(complex(*socket.at), evenly(np.array(corners) @ [1, 1j], 1)[::4][:MOST_POINTS]))
    turns = [np.rot90(above, turn) for turn in range(0, 4, 1 if above.shape[0] == above.shape[1] else 2)]
    light = light_of(np.ascontiguousarray(max(turns, key=lambda turned: _match(turned, outlines))))
    slope = slope_of(light)
    places, matches = zip(*(_piece_place(slope, it) for it in outlines), strict=True)
    if np.median(matches) < 1.5:
        raise InputError(ANOTHER_BOARD)
    fillings = [_filling(light, slope, it._replace(at=at)) for it, at in zip(outlines, places, strict=True)]
    if sum(it.empty for it in fillings) > len(fillings) / 2:
        raise InputError(ANOTHER_BOARD)
    return fillings


def _match(above: Array, outlines: list[_Outline]) -> float:
    slope = slope_of(light_of(np.ascontiguousarray(above)))
    return float(np.mean([_piece_place(slope, it)[1] for it in outlines]))


def _piece_place(slope: Array, outline: _Outline) -> tuple[complex, float]:
    """Where the outline lies best on edges, and how many times better than it usually does near there."""
    shifts = (PROUD_MM[:, None] + 1j * PROUD_MM).ravel()
    along = sample(slope, (outline.at + shifts[:, None] + outline.points) * SCALE).mean(axis=1)
    return outline.at + complex(shifts[along.argmax()]), float(along.max() / (np.median(along) + 1e-6))


def _filling(light: Array, slope: Array, piece: _Outline) -> Filling:
    spokes = np.exp(2j * np.pi * np.arange(24) / 24)
    # A poke hole may seem two millimetres off centre, and has an edge on every side.
    near = piece.at + (PROUD_MM[::2, None] + 1j * PROUD_MM[::2]).reshape(-1, 1, 1) * 1.3
    circles = (near + spokes[:, None] * np.arange(1, 2.6, 0.25)) * SCALE
    hole = np.percentile(sample(slope, circles.reshape(len(near), -1)).reshape(circles.shape).max(axis=2), 15, axis=1)
    if hole.max() > 0.5 * sample(slope, (piece.at + piece.points[None]) * SCALE).mean():
        return Filling(empty=True)
    room_mm = min(WIDEST_SOCKET_MM / 2, float(np.abs(piece.points).min())) - PIECE_LIP_MM
    if room_mm < LEAST_INSERT_MM + 2:
        return Filling()
    # A patch with the piece's centre in its middle.
    reach = round((room_mm + ACROSS_MM[-1]) * SCALE)
    steps = np.arange(-reach, reach + 1)
    patch = sample(light, piece.at * SCALE + steps + 1j * steps[:, None])
    middle = complex(reach, reach) / SCALE
    band = sample(patch, (middle + spokes[:, None] * (room_mm - np.array([0, 0.4, 0.8]))) * SCALE).reshape(-1, 3)
    unlike = length_of(patch - np.median(band, axis=0))
    layer = cv2.GaussianBlur(np.log1p((unlike / 0.04) ** 2), (0, 0), 1.0)
    inside = cv2.circle(
        np.zeros_like(unlike),
        pairs(np.array(middle * SCALE)).round().astype(int).tolist(),
        round(room_mm * SCALE),
        (1,),
        -1,
    )
    seam = _Seam(slope_of(patch), inside > 0)
    insert = best_fit(seam.find, middle, Fan(layer, middle, LEAST_INSERT_MM, room_mm).best_sketches())
    insert = fit_rim(seam.find, *insert[:3], (0.6, 0.45))
    if insert.support < POSSIBLE or abs(insert.at - middle) > 1.5:
        return Filling()
    return Filling(insert=insert._replace(at=insert.at - middle + piece.at), seam_mm=seam.width_mm)


class _Seam:
    """Finds the middle of the lines along an insert: its edge, and the lips on both sides of that."""

    def __init__(self, slope: Array, inside: Array) -> None:
        self._faint = max(0.012, 3 * float(np.percentile(slope[inside], 25)))
        self._energy = np.maximum(0, slope**2 - (0.5 * self._faint) ** 2) * inside
        self.width_mm = 0.0

    def find(self, points: Array, normals: Array, reach_mm: float) -> tuple[Array, Array]:
        energy = sample(
            self._energy, (points[..., None] + normals[..., None] * ACROSS_MM).reshape(-1, len(ACROSS_MM)) * SCALE
        )
        energy = energy * np.exp(-0.5 * (ACROSS_MM / (0.3 + reach_mm)) ** 2)
        totals = energy.sum(axis=1) + 1e-12
        offsets = energy @ ACROSS_MM / totals
        strongest = energy.max(axis=1)
        self.width_mm = 2.35 * float(
            np.sqrt(np.average(np.abs(energy @ ACROSS_MM**2 / totals - offsets**2), weights=totals))
        )
        return offsets.reshape(points.shape), (strongest / (strongest + self._faint**2)).reshape(points.shape)
