"""Which pieces drop into which other slots, by outline: at any turn, either face, and a little off centre."""

from functools import lru_cache
from itertools import permutations
from math import pi

import numpy as np
import shapely
from numpy.lib.stride_tricks import sliding_window_view
from shapely import Polygon
from shapely.geometry.base import BaseGeometry

from hardware.base.board import Board
from hardware.base.magnets import Floats
from hardware.kit.fit import CLEARANCE_MM
from hardware.kit.magnets import outline_of

RAYS = 360
_SHIFTS = [0j, *(reach * np.exp(2j * pi * step / 8) for reach in (0.4, 1.0, 2.0) for step in range(8))]
_FIRST_RAYS = 10


def drop_ins(board: Board) -> dict[tuple[str, str], float]:
    """For each (piece, slot) where it drops in, the share of the slot that it fills.

    Rings are compared only with rings: a circle of magnets never reads like one in the middle.
    """
    outlines = {piece.id: outline for piece in board.pieces if (outline := outline_of(piece)) is not None}
    areas = {piece: outline.area for piece, outline in outlines.items()}
    shrunk = {piece: outline.buffer(-CLEARANCE_MM) for piece, outline in outlines.items()}
    bodies = {piece: _reach(body, 0j) for piece, body in shrunk.items() if not body.is_empty}
    slots = {piece: _slot_reaches(outline) for piece, outline in outlines.items()}
    return {
        (piece, slot): min(areas[piece] / areas[slot], 1.0)
        for piece, slot in permutations(bodies, 2)
        if (board.piece[piece].role == "ring") == (board.piece[slot].role == "ring")
        and shrunk[piece].area <= areas[slot]
        and _drops_in(bodies[piece], slots[slot])
    }


def _reach(shape: BaseGeometry, centre: complex) -> Floats:
    """How far the edge lies along each ray. An overhang counts as open, which errs towards more drop-ins."""
    edge = shapely.get_coordinates(shapely.segmentize(shape, 0.03)) @ np.array([1, 1j]) - centre
    rays = np.rint(np.angle(edge) / (2 * pi) * RAYS).astype(int) % RAYS
    reach = np.zeros(RAYS)
    np.maximum.at(reach, rays, np.abs(edge))
    hit = np.flatnonzero(reach)
    return np.interp(np.arange(RAYS), hit, reach[hit], period=RAYS)


@lru_cache(maxsize=256)
def _slot_reaches(outline: Polygon) -> Floats:
    return np.array([_reach(outline, shift) for shift in _SHIFTS])


def _drops_in(body: Floats, slots: Floats) -> bool:
    if body.max() <= slots[0].min():
        return True
    # Whatever the turn, the piece's n-th longest ray needs a ray of the slot that is as long.
    for slot in slots[(np.sort(slots) >= np.sort(body)).all(axis=1)]:
        turned = sliding_window_view(np.concatenate([slot, slot[:-1]]), RAYS)
        for face in (body, body[::-1]):
            tips = face.reshape(_FIRST_RAYS, -1).argmax(axis=1) + np.arange(0, RAYS, RAYS // _FIRST_RAYS)
            candidates = (turned[:, tips] >= face[tips]).all(axis=1)
            if (turned[candidates] >= face).all(axis=1).any():
                return True
    return False
