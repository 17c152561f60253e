"""Closed outlines that repeat. A curve is one repeat, as points x + iy around the centre."""

import cv2
import numpy as np

from hardware.vision.imaging.perspective import pairs
from hardware.vision.imaging.pixels import Array

SPACING_MM = 0.15
MIRRORED_MM = 0.25
LEAST_CORNER = np.radians(38)
FLANK_MM = 2.0
MOST_HIDDEN = 0.9  # of a tip, in widths of the blur
STRAIGHT_MM = 0.04


def all_repeats(curve: Array, tips: int) -> Array:
    """The whole outline, with a row of points for each repeat."""
    return np.asarray(np.exp(2j * np.pi * np.arange(tips) / tips)[:, None] * curve)


def at_steps(curve: Array, tips: int, steps: Array) -> Array:
    """The points with these indices, which may run on into the repeats before and after."""
    return np.asarray(curve[steps % len(curve)] * np.exp(2j * np.pi * (steps // len(curve)) / tips))


def evenly(curve: Array, tips: int) -> Array:
    points = at_steps(curve, tips, np.arange(len(curve) + 1))
    lengths = np.concatenate([[0], np.cumsum(np.abs(np.diff(points)))])
    count = max(8, round(lengths[-1] / SPACING_MM))
    return np.asarray(np.interp(np.arange(count) * lengths[-1] / count, lengths, points))


def bell_window(count: int, width_mm: float) -> tuple[Array, Array]:
    """For each of so many points the indices around it, and a bell curve's weights for those."""
    steps = np.arange(-(reach := int(3 * width_mm / SPACING_MM) + 1), reach + 1)
    weights = np.exp(-0.5 * (steps * SPACING_MM / width_mm) ** 2)
    return np.arange(count)[:, None] + steps, weights / weights.sum()


def smoothed(curve: Array, tips: int, width_mm: float) -> Array:
    steps, weights = bell_window(len(curve), width_mm)
    return np.asarray(at_steps(curve, tips, steps) @ weights)


def normals_of(curve: Array, tips: int) -> Array:
    """The direction straight outwards at each point."""
    steps = np.arange(len(curve))
    headings = at_steps(curve, tips, steps + 2) - at_steps(curve, tips, steps - 2)
    return np.asarray(-1j * headings / np.maximum(np.abs(headings), 1e-9))


def mirrored(curve: Array, tips: int) -> Array:
    """The mean of the curve and its mirror image, if the two are the same but for errors."""
    if tips == 1:
        return curve
    steps = np.arange(len(curve))
    images = at_steps(curve, tips, steps[:, None] - steps).conj()
    turns = images.conj() @ curve
    best = int((np.abs(turns) - (np.abs(images) ** 2).sum(axis=1) / 2).argmax())
    near = at_steps(curve, tips, best - steps[:, None] + np.arange(-6, 7)).conj() * turns[best] / abs(turns[best])
    normals = normals_of(curve, tips)
    apart = ((near[steps, np.abs(near - curve[:, None]).argmin(axis=1)] - curve) / normals).real
    return curve + normals * apart / 2 if np.percentile(np.abs(apart), 85) < MIRRORED_MM else curve


def sharpened(curve: Array, tips: int, blur_mm: float) -> Array:
    """The curve with the corners that blur has rounded made sharp, by running their flanks on until they meet."""
    count, steps = len(curve), np.arange(len(curve))
    span = max(2, round(0.6 * blur_mm / SPACING_MM))
    normals = normals_of(curve, tips)
    turns = np.angle(at_steps(normals, tips, steps + 1) / normals)
    bends = np.abs(turns[(steps[:, None] + np.arange(-span, span)) % count].sum(axis=1))
    sharpness = np.abs(
        turns[(steps[:, None] + np.arange(-span - 1, span + 1)) % count] @ np.hanning(2 * span + 4)[1:-1]
    )
    sharpest = sharpness[(steps[:, None] + np.arange(-span - 1, span + 2)) % count].max(axis=1)
    corners = np.flatnonzero((bends > LEAST_CORNER) & (sharpness == sharpest))
    sharp = curve.copy()
    gaps = np.diff(corners, append=corners[:1] + count)
    for corner, before, after in zip(corners, np.roll(gaps, 1), gaps, strict=True):
        # The flanks of a narrow tip blur into each other for longer.
        skip = round(span * (1 + max(0, bends[corner] - 1.5) * 1.2))
        flanks = []
        for way, room in ((-1, before), (1, after)):
            first = min(skip, max(1, room // 2 - 1))
            last = max(first + 2, min(first + round(FLANK_MM / SPACING_MM), room - span))
            flanks.append(corner + way * np.arange(first, last + 1))
        apex = _apex(curve[corner], [at_steps(curve, tips, flank) for flank in flanks], blur_mm)
        if apex is not None:
            between = np.arange(flanks[0][0], flanks[1][0] + 1)
            anchors = at_steps(curve, tips, between[[0, -1]])
            straight = np.interp(between, [between[0], corner, between[-1]], [anchors[0], apex, anchors[1]])
            sharp[between % count] = straight * np.exp(-2j * np.pi * (between // count) / tips)
    return sharp


def _apex(cap: complex, flanks: list[Array], blur_mm: float) -> complex | None:
    (one, one_middle), (other, other_middle) = (_run_on(flank, cap) for flank in flanks)
    half = abs(np.angle(one / other)) / 2
    if not np.radians(8) < half < np.radians(75):
        return None
    apex = one_middle + one * ((other_middle - one_middle) / other).imag / (one / other).imag
    rounding = -((apex - cap) / (one / abs(one) + other / abs(other))).real * 2 * np.cos(half) / (1 / np.sin(half) - 1)
    share = float(np.clip((2.3 - rounding / blur_mm / max(half, 0.35)) / 0.8, 0, 1))
    if not share or rounding <= 0:
        return None
    return complex(cap + (apex - cap) * min(share, MOST_HIDDEN * blur_mm / abs(apex - cap)))


def _run_on(flank: Array, cap: complex) -> tuple[complex, complex]:
    """The heading and the start of a flank's last stretch, in which it keeps any clear curve that it has."""
    steps = np.arange(len(flank))
    heading, start = np.polyfit(steps, flank, 1)
    if len(flank) > 6:
        bow, bowed_heading, bowed_start = np.polyfit(steps, flank, 2)
        sag = abs((bow / heading).imag * heading) * len(flank) ** 2 / 4
        share = sag**2 / (sag**2 + STRAIGHT_MM**2)
        heading += share * (bowed_heading - 0.25 * bow * abs(start - cap) / SPACING_MM - heading)
        start += share * (bowed_start - start)
    return complex(heading), complex(start)


def crosses_itself(curve: Array, tips: int) -> bool:
    starts = simplified(all_repeats(curve, tips).ravel())
    steps = np.roll(starts, -1) - starts
    sides = ((starts - starts[:, None]) * steps.conj()[:, None]).imag
    straddles = sides * np.roll(sides, -1, axis=1) < -1e-6
    return bool((straddles & straddles.T).any())


def untangled(curve: Array, tips: int) -> Array:
    """The curve without its loops: only the points that lie further round than all before them."""
    angles = np.unwrap(np.angle(curve))
    onward = np.diff(np.maximum.accumulate(angles), prepend=-np.inf) > 1e-3
    return np.asarray(curve[onward & (angles < angles[0] + 2 * np.pi / tips - 1e-3)])


def simplified(points: Array, tolerance_mm: float = 0.04) -> Array:
    return np.asarray(cv2.approxPolyDP(pairs(points).astype(np.float32), tolerance_mm, True)[:, 0] @ np.array([1, 1j]))
