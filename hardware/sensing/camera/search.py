"""Finding a known board in a picture, however it is turned. Its edges say roughly where, and its sockets exactly."""

from functools import lru_cache

import cv2
import numpy as np

from hardware.base.errors import InputError
from hardware.sensing.camera.pose import BoardPose, best_shift, cut_out, in_view
from hardware.sensing.camera.shapes import BoardShapes
from hardware.sensing.camera.tuning import CameraTuning
from hardware.vision.imaging.corners import rough_corners, settle_corners
from hardware.vision.imaging.perspective import pairs
from hardware.vision.imaging.pixels import Array, gradients, log_light, sample
from hardware.vision.imaging.quality import misfit_and_tilt

SCALE = 2  # pixels a millimetre


def search(frame: Array, shapes: BoardShapes) -> BoardPose | None:
    """The board's pose, or None if this board is not in the picture."""
    try:
        corners = rough_corners(frame)
    except InputError:
        return None
    return pose_near(frame, shapes, corners)


def pose_near(frame: Array, shapes: BoardShapes, corners: Array) -> BoardPose | None:
    """The board's pose, from rough corners that run clockwise, starting at any one."""
    far_mm, near_mm = shapes.tuning.search_reaches_mm
    turns = [np.roll(corners, turn, 0) for turn in (0, 1, 3, 2)]
    turns = [each for each in turns if misfit_and_tilt(frame, each, shapes.size_mm)[0] < shapes.tuning.most_skew_share]
    if not shapes.has_outlines:
        return _without_outlines(frame, shapes, turns)
    fits = [_fit(frame, shapes, BoardPose.from_corners(each, shapes.size_mm), far_mm) for each in turns]
    found = [fit for fit in fits if fit]
    if not found:
        return None
    closer = _fit(frame, shapes, max(found, key=lambda fit: fit[1])[0], near_mm)
    return closer[0] if closer else None


def _fit(frame: Array, shapes: BoardShapes, pose: BoardPose, reach_mm: int) -> tuple[BoardPose, float] | None:
    """The pose that lays the outlines on the picture's edges, and how well they then agree."""
    tuning = shapes.tuning
    edges = _edge_directions(log_light(pose.from_above(frame, SCALE)), tuning)
    shifts, scores = [], []
    for socket, drawn in zip(shapes.sockets, _drawn_rims(shapes), strict=True):
        half = len(drawn) // 2 + reach_mm * SCALE
        around = cv2.merge([cut_out(layer, socket.at, SCALE, half) for layer in edges])
        shift, score = best_shift(cv2.matchTemplate(around, drawn, cv2.TM_CCORR_NORMED))
        shifts.append(shift / SCALE)
        scores.append(score)
    likeness = np.array(scores)
    seen = likeness > tuning.outline_likeness
    least = max(4, tuning.least_found_share * len(seen))
    if seen.sum() < least:
        return None
    before = shapes.centres[seen]
    after = before + np.array(shifts)[seen]
    change, agreeing = cv2.findHomography(pairs(before), pairs(after), cv2.RANSAC, tuning.search_agreement_mm)
    if change is None or agreeing.sum() < least:
        return None
    return pose.moved(change), float(likeness[seen] @ agreeing[:, 0])


def _edge_directions(light: Array, tuning: CameraTuning) -> tuple[Array, Array]:
    """Each edge's direction with its angle doubled, so that it does not matter which of its sides is the darker."""
    across, down = gradients(light)
    mean = np.full((1, 3), 1 / 3, np.float32)
    straight = cv2.transform(across * across - down * down, mean)
    slanted = cv2.transform(2 * across * down, mean)
    # Faint edges count nearly as much as strong ones, down to the noise.
    weight = (cv2.magnitude(straight, slanted) + np.float32(tuning.edge_noise_log2)) ** np.float32(
        -tuning.edge_evening_share
    )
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
        rims.append(cv2.merge(_edge_directions(cv2.merge([small.astype(np.float32) / 255] * 3), shapes.tuning)))
    return rims


def _without_outlines(frame: Array, shapes: BoardShapes, turns: list[Array]) -> BoardPose | None:
    """The pose with most edges within the sockets and fewest between them; of equals, the first."""
    best, best_score = None, shapes.tuning.socket_edges_ratio
    for corners in turns:
        try:
            corners = settle_corners(frame, corners, shapes.size_mm)
        except InputError:
            continue
        pose = BoardPose.from_corners(corners, shapes.size_mm)
        edges = cv2.magnitude(*_edge_directions(log_light(pose.from_above(frame, SCALE)), shapes.tuning))
        inside = outside = 0.0
        for socket in shapes.sockets:
            near = sample(edges, in_view(socket.at + socket.points, SCALE))
            inside += near[np.abs(socket.points) < socket.slots[0].reach_mm].mean()
            outside += near.take(socket.collar).mean()
        if inside > best_score * outside:
            best, best_score = pose, shapes.tuning.better_turn_ratio * inside / max(outside, 1e-9)
    return best
