"""Finding the board in a photo. Its corners are rounded, so they are taken where its straight sides would meet."""

from collections.abc import Iterator
from itertools import combinations

import cv2
import numpy as np

from hardware.errors import InputError
from hardware.mapping.picture import Array, Size, board_to_photo, log_light, sample

SEARCH_PIXELS = 600
STEP_MM = 0.1
REACH_MM = 6.0  # a side is looked for this far from its first estimate
STRETCHES = 20
NOT_FOUND = (
    "no board was found. Lay it on a plain surface of another colour, and fill most of the picture with it, "
    "leaving a margin all round"
)
CUT_OFF = "the board is cut off by the picture's edge. Step back until there is a margin all round"


def rough_corners(photo: Array) -> Array:
    """Of the four-sided regions that several ways of dividing the picture give, the one best bounded by edges."""
    shrink = SEARCH_PIXELS / max(photo.shape)
    frame = (max(1, round(photo.shape[1] * shrink)), max(1, round(photo.shape[0] * shrink)))
    small = cv2.GaussianBlur(log_light(cv2.resize(photo, frame, interpolation=cv2.INTER_AREA)), (0, 0), 0.8)
    best, best_support, cut_off = None, 0.04, 0
    for mask in _divisions(small):
        quad = _quadrilateral(mask)
        if quad is None:
            continue
        supports = _supports(small, quad)
        if (quad < 1.5).any() or (quad > np.subtract(frame, 2.5)).any():
            cut_off += supports.max() > 0.1
        elif supports.min() > best_support:
            best, best_support = quad, supports.min()
    if best is None:
        raise InputError(CUT_OFF if cut_off > 2 else NOT_FOUND)
    return np.asarray((best + 0.5) / shrink - 0.5)


def _divisions(small: Array) -> Iterator[Array]:
    height, width = small.shape[:2]
    middle = small[height // 3 : height - height // 3, width // 3 : width - width // 3]
    difference = small - np.median(middle.reshape(-1, 3), axis=0)
    lightness = difference.mean(axis=2)
    hue = np.linalg.norm(difference - lightness[..., None], axis=2)
    for weight in (0.15, 1.0):
        distance = np.hypot(hue, weight * lightness)
        for limit in (0.05, 0.08, 0.12, 0.18, 0.27, 0.4, 0.6):
            yield distance < limit
    slope = np.hypot(*(np.abs(cv2.Sobel(small, cv2.CV_32F, 1 - axis, axis)).max(axis=2) / 8 for axis in (0, 1)))
    for limit in (0.008, 0.013, 0.02, 0.03, 0.05):
        yield slope < limit
        yield slope > limit


def _quadrilateral(mask: Array) -> Array | None:
    """Around the largest region that surrounds the picture's middle, clockwise from the top left."""
    height, width = mask.shape
    contours = cv2.findContours(mask.astype(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]
    large = [each for each in contours if len(each) >= 4 and cv2.contourArea(each) > 0.03 * mask.size]
    framed = [each for each in large if cv2.boundingRect(each)[2:] != (width, height)]
    hulls = [cv2.convexHull(each) for each in framed]
    hulls = [each for each in hulls if cv2.pointPolygonTest(each, (width / 2, height / 2), False) >= 0]
    if not hulls:
        return None
    hull = max(hulls, key=cv2.contourArea)
    points = cv2.approxPolyDP(hull, 1.5, True)[:, 0].astype(float)
    steps = np.roll(points, -1, 0) - points
    longest = np.sort(np.argsort(-np.linalg.norm(steps, axis=1))[:7])
    best, best_misfit = None, 0.08
    for chosen in combinations(longest, 4):
        quad = _meetings([(points[index], points[index] + steps[index]) for index in chosen])
        if np.abs(quad).max() < 3 * SEARCH_PIXELS and cv2.isContourConvex(quad.astype(np.float32)):
            misfit = abs(cv2.contourArea(quad.astype(np.float32)) / cv2.contourArea(hull) - 1)
            if misfit < best_misfit:
                best, best_misfit = quad, misfit
    if best is None:
        return None
    offsets = best - best.mean(axis=0)
    best = best[np.argsort(np.arctan2(offsets[:, 1], offsets[:, 0]))]
    tops = (np.roll(best, -1, 0) - best) @ [1, 1j]
    return np.roll(best, -int(np.argmin(np.abs(np.angle(tops)))), 0)


def _meetings(sides: list[tuple[Array, Array]]) -> Array:
    """Where each line, given by two points, meets the one before it."""
    lines = np.array([np.cross([*start, 1], [*end, 1]) for start, end in sides])
    points = np.cross(np.roll(lines, 1, 0), lines)
    return np.asarray(points[:, :2] / np.where(np.abs(points[:, 2:]) < 1e-9, 1e-9, points[:, 2:]))


def _supports(small: Array, quad: Array) -> Array:
    """For each side, the change of colour across it that four fifths of its length reach."""
    starts = quad @ [1, 1j]
    steps = np.roll(starts, -1) - starts
    along = starts[:, None] + steps[:, None] * np.linspace(0.1, 0.9, 50)
    across = (3j * steps / np.maximum(np.abs(steps), 1))[:, None]
    change = np.linalg.norm(sample(small, along + across) - sample(small, along - across), axis=2)
    return np.asarray(np.percentile(change, 20, axis=1))


def exact_corners(photo: Array, corners: Array, size_mm: Size) -> tuple[Array, float]:
    """The corners of the board's top face, and the width in millimetres over which its edges are blurred."""
    light = log_light(photo)
    width, height = size_mm
    plan = np.array([0, width, width + 1j * height, 1j * height])
    for _ in range(2):
        matrix = board_to_photo(corners, size_mm)
        found = [_side(light, matrix, start, end) for start, end in zip(plan, np.roll(plan, -1), strict=True)]
        ends = [_project(matrix, line) for line, _ in found]
        corners = _meetings([(np.array([a.real, a.imag]), np.array([b.real, b.imag])) for a, b in ends])
    return corners, float(np.median([blur for _, blur in found]))


def _project(matrix: Array, points: Array) -> Array:
    x, y, scale = (row[0] * points.real + row[1] * points.imag + row[2] for row in matrix)
    return np.asarray((x + 1j * y) / scale)


def _side(light: Array, matrix: Array, start: complex, end: complex) -> tuple[Array, float]:
    inwards = 1j * (end - start) / abs(end - start)
    depths = np.arange(-REACH_MM, REACH_MM + STEP_MM / 2, STEP_MM)
    along = start + (end - start) * np.linspace(0.12, 0.88, STRETCHES * 16)
    strip = sample(light, _project(matrix, along[:, None] + inwards * depths))
    profiles = cv2.GaussianBlur(strip.reshape(STRETCHES, 16, -1, 3).mean(axis=1), (9, 1), 1.2)
    slopes = np.linalg.norm(np.gradient(profiles, axis=1), axis=2).astype(np.float32)
    places, steps = np.linspace(-1, 1, STRETCHES)[:, None], np.arange(len(depths))

    def straightened(lean: float) -> Array:
        return sample(slopes, steps + lean * places + 1j * np.arange(STRETCHES)[:, None])

    lean = max(np.arange(-25, 25.1, 0.25), key=lambda each: float((straightened(each).mean(axis=0) ** 2).sum()))
    profile = np.percentile(straightened(lean), 30, axis=0)
    # The board's own wall and its shadow make edges too, but always outside the top face.
    peaks = (profile > np.roll(profile, 1)) & (profile >= np.roll(profile, -1))
    peaks &= profile > max(0.15 * profile.max(), 4 * np.percentile(profile, 20))
    peaks[:2] = peaks[-2:] = False
    if not peaks.any():
        raise InputError(NOT_FOUND)
    peak = np.flatnonzero(peaks)[-1]
    before, top, after = profile[peak - 1 : peak + 2]
    depth = depths[peak] + STEP_MM * 0.5 * (before - after) / (before - 2 * top + after)
    inner_half = np.argmax(np.append(profile[peak:], 0) < top / 2)
    line = along[[0, -1]] + inwards * (depth + STEP_MM * lean * np.array([-1, 1]) * STRETCHES / (STRETCHES - 1))
    return line, 2 * STEP_MM * float(inner_half)
