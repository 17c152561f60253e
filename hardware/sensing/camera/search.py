"""Finding a known board in a picture, however it is turned. Its edges say roughly where, and its sockets exactly."""

from collections.abc import Iterator
from functools import lru_cache

import cv2
import numpy as np

from hardware.base.board import Board
from hardware.base.errors import InputError
from hardware.sensing.camera.pose import MARGIN_MM, BoardPose, best_shift, cut_out, pairs
from hardware.sensing.camera.shapes import BoardShapes, shapes_of
from hardware.vision.imaging.corners import rough_corners, settle_corners
from hardware.vision.imaging.pixels import Array, log_light, sample
from hardware.vision.imaging.quality import view_of

SCALE = 2  # pixels a millimetre
REACHES_MM = (9, 3)  # how far each socket is looked for, at first and then again
LEAST_LIKENESS = 0.22  # between a socket's outline and the edges in the picture
LEAST_FOUND = 0.4  # of the sockets; hands may hide the rest
MOST_MISFIT = 0.2  # of the corners, to any view of a board with these proportions


def find_board(frame: Array, board: Board) -> Array | None:
    """The corners in pixels, clockwise from the board's own north-west. None if this board is not in the picture."""
    pose = search(frame, shapes_of(board))
    return None if pose is None else pose.corners


def search(frame: Array, shapes: BoardShapes) -> BoardPose | None:
    for corners in _guesses(frame):
        if pose := pose_near(frame, shapes, corners):
            return pose
    return None


def _guesses(frame: Array) -> Iterator[Array]:
    try:
        yield rough_corners(frame)
    except InputError:
        return


def pose_near(frame: Array, shapes: BoardShapes, corners: Array) -> BoardPose | None:
    """From rough corners that run clockwise, starting at any one."""
    turns = [np.roll(corners, turn, 0) for turn in (0, 1, 3, 2)]
    turns = [each for each in turns if view_of(frame, each, shapes.size_mm)[0] < MOST_MISFIT]
    if not shapes.has_outlines:
        return _without_outlines(frame, shapes, turns)
    fits = [_fit(frame, shapes, BoardPose.from_corners(each, shapes.size_mm), REACHES_MM[0]) for each in turns]
    found = [fit for fit in fits if fit]
    if not found:
        return None
    closer = _fit(frame, shapes, max(found, key=lambda fit: fit[1])[0], REACHES_MM[1])
    return closer[0] if closer else None


def _fit(frame: Array, shapes: BoardShapes, pose: BoardPose, reach_mm: int) -> tuple[BoardPose, float] | None:
    """The pose that lays the outlines on the picture's edges, and how well they then agree."""
    edges = _edge_directions(log_light(pose.from_above(frame, SCALE)))
    shifts, scores = [], []
    for socket, drawn in zip(shapes.sockets, _drawn_rims(shapes), strict=True):
        half = len(drawn) // 2 + reach_mm * SCALE
        around = cv2.merge([cut_out(layer, socket.at, SCALE, half) for layer in edges])
        shift, score = best_shift(cv2.matchTemplate(around, drawn, cv2.TM_CCORR_NORMED))
        shifts.append(shift / SCALE)
        scores.append(score)
    likeness = np.array(scores)
    seen = likeness > LEAST_LIKENESS
    least = max(4, LEAST_FOUND * len(seen))
    if seen.sum() < least:
        return None
    before = shapes.centres[seen]
    change, agreeing = cv2.findHomography(pairs(before), pairs(before + np.array(shifts)[seen]), cv2.RANSAC, 1.2)
    if change is None or agreeing.sum() < least:
        return None
    return pose.moved(change), float(likeness[seen] @ agreeing[:, 0])


def _edge_directions(light: Array) -> tuple[Array, Array]:
    """Each edge's direction with its angle doubled, so that it does not matter which of its sides is the darker."""
    across, down = (cv2.Sobel(light, cv2.CV_32F, 1 - axis, axis) for axis in (0, 1))
    mean = np.full((1, 3), 1 / 3, np.float32)
    straight = cv2.transform(across * across - down * down, mean)
    slanted = cv2.transform(2 * across * down, mean)
    # Faint edges count nearly as much as strong ones, down to the noise.
    weight = (cv2.magnitude(straight, slanted) + np.float32(0.02)) ** np.float32(-0.75)
    return straight * weight, slanted * weight


@lru_cache(maxsize=2)
def _drawn_rims(shapes: BoardShapes) -> list[Array]:
    rims = []
    for socket in shapes.sockets:
        half, fine = round((socket.slots[0].reach_mm + 1) * SCALE), 4
        picture = np.zeros(((2 * half + 1) * fine,) * 2, np.uint8)
        outline = (socket.outline * SCALE + (half + 0.5) * (1 + 1j)) * fine - (0.5 + 0.5j)
        cv2.fillPoly(picture, [np.round(pairs(outline)).astype(np.int32)], (60,))
        small = cv2.resize(picture, (2 * half + 1,) * 2, interpolation=cv2.INTER_AREA)
        rims.append(cv2.merge(_edge_directions(cv2.merge([small.astype(np.float32) / 255] * 3))))
    return rims


def _without_outlines(frame: Array, shapes: BoardShapes, turns: list[Array]) -> BoardPose | None:
    """The turn in which most edges lie within the sockets and fewest between them; of equals, the first."""
    best, best_score = None, 1.3
    for corners in turns:
        try:
            corners = settle_corners(frame, corners, shapes.size_mm)
        except InputError:
            continue
        pose = BoardPose.from_corners(corners, shapes.size_mm)
        edges = cv2.magnitude(*_edge_directions(log_light(pose.from_above(frame, SCALE))))
        inside = outside = 0.0
        for socket in shapes.sockets:
            near = sample(edges, (socket.at + socket.points + MARGIN_MM * (1 + 1j)) * SCALE)
            inside += near[np.abs(socket.points) < socket.slots[0].reach_mm].mean()
            outside += near.take(socket.collar).mean()
        if inside > best_score * outside:
            best, best_score = pose, 1.02 * inside / max(outside, 1e-9)
    return best
