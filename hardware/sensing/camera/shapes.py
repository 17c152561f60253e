"""The board's outlines, laid out on the rings and rays along which a socket is looked at."""

from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from hardware.base.board import Board, Piece, Socket
from hardware.sensing.camera.tuning import CameraTuning
from hardware.vision.imaging.perspective import pairs
from hardware.vision.imaging.pixels import Array, sample

RAYS = 192
DIRECTIONS = np.exp(2j * np.pi * np.arange(RAYS) / RAYS).astype(np.complex64)
RING_MM = 0.4  # from one ring of samples to the next
DRAWN_SCALE = 8  # pixels a millimetre


@dataclass(frozen=True)
class SlotShape:
    """Where one slot's piece lies among its socket's samples. Samples are named by their numbers, ring after ring."""

    id: str
    number: int  # among the board's pieces
    reach_mm: float
    core: Array  # what any piece that is seated here covers, apart from the middle
    core_rings: int  # the rings out to the core's outer edge
    inside: Array


@dataclass(frozen=True)
class SocketShape:
    """One socket's samples: `points` are around its centre, in millimetres."""

    id: str
    at: complex
    outline: Array
    points: Array
    slots: tuple[SlotShape, ...]
    collar: Array  # the board's face around the socket
    middle: Array  # where an empty socket shows its poke hole
    near_rim: Array
    rim: Array  # for each of those, a weight that is highest on the outline. They add up to nothing


class BoardShapes:
    """The outlines and sampling places of one board, which are worked out once."""

    def __init__(self, board: Board, tuning: CameraTuning) -> None:
        self.size_mm, self.tuning = board.size_mm, tuning
        self.has_outlines = all(piece.outline for piece in board.pieces)
        self.piece_ids = [piece.id for piece in board.pieces]
        self.centres = np.array([complex(*socket.at) for socket in board.sockets])
        gaps = np.abs(self.centres[:, None] - self.centres)
        spacing = np.median(np.where(gaps > 0, gaps, min(board.size_mm)).min(axis=1))
        guessed = dict(zip(("single", "center", "ring", "insert"), tuning.guessed_radius_shares, strict=True))
        self._outlines = {
            piece.id: np.array(piece.outline) @ [1, 1j]
            if self.has_outlines
            else guessed[piece.role] * spacing * DIRECTIONS[::4]
            for piece in board.pieces
        }
        self.reach_mm = max(float(np.abs(outline).max()) for outline in self._outlines.values())
        self.radii = np.arange(RING_MM / 2, self.reach_mm + tuning.collar_mm[1], RING_MM, dtype=np.float32)
        self._points = self.radii[:, None] * DIRECTIONS
        depths = {name: self._depth(outline) for name, outline in self._outlines.items()}
        # By blur, piece and ray.
        self.profiles = np.array([[self._blurred_profile(it, mm) for it in self.piece_ids] for mm in tuning.blurs_mm])
        self.spectra = np.fft.rfft(self.profiles - self.profiles.mean(axis=2, keepdims=True)).conj()
        face = self._free_face(board)
        self.sockets = [self._socket(board, socket, depths, face) for socket in board.sockets]

    def profile(self, share: Array, solid_rings: int = 0) -> Array:
        """How far a piece reaches along each ray, given its share of each sample beyond the solid rings."""
        covered = np.minimum.accumulate(np.clip(2 * share - 0.5, 0, 1), axis=0)
        reach = (solid_rings + covered.sum(axis=0)) * RING_MM
        return np.asarray((2 * reach + np.roll(reach, 1) + np.roll(reach, -1)) / 4, np.float32)

    def _drawn(self, outline: Array) -> tuple[Array, Array]:
        """A picture of a piece, and where the samples lie in it."""
        half = round((float(self.radii[-1]) + 1) * DRAWN_SCALE)
        picture = np.zeros((2 * half + 1,) * 2, np.uint8)
        _fill(picture, outline * DRAWN_SCALE + half * (1 + 1j))
        return picture, self._points * DRAWN_SCALE + half * (1 + 1j)

    def _depth(self, outline: Array) -> Array:
        """How far each sample lies inside an outline; negative outside."""
        picture, places = self._drawn(outline)
        inside, outside = (cv2.distanceTransform(each, cv2.DIST_L2, 3) for each in (picture, 255 - picture))
        return sample(inside - outside, places) / DRAWN_SCALE

    def _blurred_profile(self, piece_id: str, blur_mm: float) -> Array:
        picture, places = self._drawn(self._outlines[piece_id])
        blurred = cv2.GaussianBlur(picture, (0, 0), blur_mm * DRAWN_SCALE)
        # Drawing adds half a pixel all round.
        return self.profile(sample(blurred, places) / np.float32(255)) - 0.5 / DRAWN_SCALE

    def _free_face(self, board: Board) -> Array:
        """How far each half millimetre of the face is from every socket and from the board's edge."""
        face = np.zeros((round(2 * board.size_mm[1]), round(2 * board.size_mm[0])), np.uint8)
        face[2:-2, 2:-2] = 255
        for socket, centre in zip(board.sockets, self.centres, strict=True):
            _fill(face, 2 * (centre + self._outlines[board.pieces_in[socket.id][0].id]), 0)
        return np.asarray(cv2.distanceTransform(face, cv2.DIST_L2, 3) / 2)

    def _socket(self, board: Board, socket: Socket, depths: dict[str, Array], face: Array) -> SocketShape:
        pieces, tuning, (near_mm, far_mm) = board.pieces_in[socket.id], self.tuning, self.tuning.collar_mm
        at, outline = complex(*socket.at), self._outlines[pieces[0].id]
        rings = int(np.searchsorted(self.radii, np.abs(outline).max() + far_mm))
        points, depth = self._points[:rings], depths[pieces[0].id][:rings]
        near = (-depth > near_mm) & (-depth < far_mm)
        collar = near & (sample(face, 2 * (at + points)) > tuning.collar_clearance_mm)
        slots = [self._slot(pieces[-1], depths[pieces[-1].id][:rings], 0.0)]
        if len(pieces) == 2:
            slots.insert(0, self._slot(pieces[0], depth, slots[0].reach_mm + tuning.ring_gap_mm))
        band = np.exp(-((depth - tuning.rim_inset_mm) ** 2) / tuning.rim_spread_mm2) * (near | (depth > -near_mm))
        clear_of_hole = np.abs(points) > tuning.rim_from_core_share * slots[0].core_rings * RING_MM
        counted = clear_of_hole & (collar | (depth > -near_mm))
        near_rim = np.flatnonzero(counted)[::3]
        rim = band.ravel()[near_rim]
        middle = _spread_over(np.abs(points) < min(tuning.poke_hole_mm, slots[-1].core_rings * RING_MM), points)
        collar = _spread_over(collar if collar.any() else near, points)
        return SocketShape(socket.id, at, outline, points, tuple(slots), collar, middle, near_rim, rim - rim.mean())

    def _slot(self, piece: Piece, depth: Array, hole_mm: float) -> SlotShape:
        radii, tuning = self.radii[: len(depth), None], self.tuning
        reach = float(np.abs(self._outlines[piece.id]).max())
        narrowest = float(radii[np.argmin((depth > 0).all(axis=1)), 0])
        traced = min(tuning.core_of_narrowest_share * narrowest, tuning.core_of_reach_share * reach)
        edge = traced if self.has_outlines else tuning.guessed_core_share * reach
        edge = max(edge, 3 * RING_MM, hole_mm + tuning.ring_core_mm if hole_mm else 0)
        core = np.broadcast_to((radii > (hole_mm or tuning.core_hole_share * edge)) & (radii < edge), depth.shape)
        points = self._points[: len(depth)]
        inside = _spread_over((depth > tuning.wall_mm) & (radii > hole_mm) | core, points, 400)
        number = self.piece_ids.index(piece.id)
        return SlotShape(piece.id, number, reach, _spread_over(core, points), int(edge / RING_MM), inside)


def _spread_over(mask: Array, points: Array, count: int = 160) -> Array:
    """The numbers of that many samples, spread evenly over the mask's area."""
    area = np.cumsum(np.abs(points) * mask)
    shares = (np.arange(count) + np.random.default_rng(0).random(count)) / count
    return np.asarray(np.searchsorted(area, shares * area[-1]))


def _fill(picture: Array, outline: Array, colour: int = 255) -> None:
    corners = np.round(16 * pairs(outline)).astype(np.int32)
    cv2.fillPoly(picture, [corners], (colour,), shift=4)


@lru_cache(maxsize=2)
def shapes_of(board: Board, tuning: CameraTuning) -> BoardShapes:
    return BoardShapes(board, tuning)
