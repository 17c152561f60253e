"""Tracing the sockets' rims.

A socket's floor, its poke hole and the shadows in it all shift with the camera and the lamp. Only the rim lies in the
plane of the corners, so outline and centre come from the first edge that is met on the way in from the plain top face.
"""

from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from hardware.mapping.marks import Hole, Surface
from hardware.mapping.picture import SCALE, Array, sample

RAYS = 360
SPOKES = np.exp(2j * np.pi * np.arange(RAYS) / RAYS)
STEP_MM = 0.15
RADII_MM = np.arange(0, 36, STEP_MM)
LEAST_RADIUS_MM = 4.6  # anything smaller is a barrier
HOLE_MM = 3.8
EDGE_LEVELS = (4.5, 3.2, 2.5, 6.5, 10.0, 16.0)
MOST_TIPS = 30
CLOSE_MM = 0.35


class Rim(NamedTuple):
    at: complex
    radii: Array  # along SPOKES
    tips: int  # how often the outline repeats; 1 if it does not
    agreement: float  # the share of the traced rim that lies on this outline

    @property
    def points(self) -> Array:
        return np.asarray(self.at + self.radii * SPOKES)

    def holds(self, place: complex, margin_mm: float = 0.0) -> bool:
        ray = round(np.angle(place - self.at) * RAYS / (2 * np.pi)) % RAYS
        return bool(abs(place - self.at) < self.radii[ray] + margin_mm)


def find_rims(surface: Surface, holes: list[Hole]) -> list[Rim]:
    """No one level tells rims from grain everywhere, so several are tried and each socket keeps its best trace."""
    found: list[Rim] = []
    for level in EDGE_LEVELS:
        top = _top_face(surface.edges, level, holes)
        settled = [rim for rim in found if rim.agreement > 0.93]
        for seed, enclosed in _seeds(top, holes):
            if not any(rim.holds(seed) for rim in settled) and (rim := _trace(surface.edges, top, seed, enclosed)):
                found.append(rim)
                settled += [rim] * (rim.tips > 1)
    kept: list[Rim] = []
    for rim in sorted(found, key=lambda rim: -rim.agreement):
        if not any(other.holds(rim.at) or rim.holds(other.at) for other in kept):
            kept.append(rim)
    return kept


def _top_face(edges: Array, level: float, holes: list[Hole]) -> Array:
    """The plain plastic between the sockets, as 1."""
    lines = (edges > level).astype(np.uint8)
    _, labels, stats, _ = cv2.connectedComponentsWithStats(lines)
    lines[(stats[:, cv2.CC_STAT_AREA] < 2 * SCALE**2)[labels]] = 0
    plain = cv2.morphologyEx(1 - lines, cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))
    _, labels, stats, centres = cv2.connectedComponentsWithStats(plain, connectivity=4)
    is_top = stats[:, 2:4].max(axis=1) > 2 * RADII_MM[-1] * SCALE
    if len(holes) > 1:
        # Sockets and barriers that touch fence off patches of the top, which lie about as far from two holes.
        strong = np.array([hole.at for hole in holes if hole.contrast >= 0.6 * holes[len(holes) // 3].contrast])
        patches = np.flatnonzero(stats[:, cv2.CC_STAT_AREA] > 25 * SCALE**2)
        nearest = np.sort(np.abs((centres[patches] @ [1, 1j])[:, None] / SCALE - strong), axis=1)[:, :2]
        is_top[patches] |= (nearest[:, 0] > 0.6 * nearest[:, -1]) & (nearest[:, 0] > 6)
    is_top[0] = False
    return np.asarray(is_top[labels], np.float32)


def _seeds(top: Array, holes: list[Hole]) -> Iterator[tuple[complex, bool]]:
    """Places to trace from, and whether an unbroken rim surrounds each."""
    depth = cv2.distanceTransform(np.pad(top == 0, 1).astype(np.uint8), cv2.DIST_L2, 5)[1:-1, 1:-1]
    peaks = (depth >= cv2.dilate(depth, np.ones((8 * SCALE + 1,) * 2, np.uint8))) & (depth > LEAST_RADIUS_MM * SCALE)
    for x, y in cv2.connectedComponentsWithStats(peaks.astype(np.uint8))[3][1:]:
        yield complex(x, y) / SCALE, True
    for hole in holes:
        yield hole.at, depth[int(hole.at.imag * SCALE), int(hole.at.real * SCALE)] > LEAST_RADIUS_MM * SCALE


def _trace(edges: Array, top: Array, seed: complex, enclosed: bool) -> Rim | None:
    at, hole = seed, None if enclosed else seed
    for attempt in range(6):
        radii = _cast(edges, top, at, hole)
        if radii is None:
            return None
        tips, model, shift = _symmetry(radii)
        agreement = _agreement(radii, model)
        at += shift
        if abs(shift) < 0.05 or (attempt >= 2 and agreement < 0.35):
            break
    if model.min() < 0.8 * LEAST_RADIUS_MM or model.mean() < 1.2 * LEAST_RADIUS_MM or model.max() == RADII_MM[-1]:
        return None
    # Half of the rays agree with the median of two repeats whatever they are, and a third with that of three.
    agreement = (agreement - 1 / tips) / (1 - 1 / tips) if tips < 4 else agreement
    if agreement > 0.5:
        return Rim(at, model, tips, agreement)
    return _irregular(edges, top, seed) if enclosed else None


def _irregular(edges: Array, top: Array, at: complex) -> Rim | None:
    """An outline that does not repeat is kept as traced, around its centre of area."""
    for _ in range(3):
        radii = _cast(edges, top, at, None)
        if radii is None:
            return None
        at += complex(2 / 3 * (radii**3 * SPOKES).sum() / (radii**2).sum())
    return None if radii is None else Rim(at, radii, 1, 0.0)


def _cast(edges: Array, top: Array, at: complex, hole: complex | None) -> Array | None:
    """Along each ray: out to the top face, then back to the crest of the edge just crossed."""
    points = (at + SPOKES[:, None] * RADII_MM) * SCALE
    outside = sample(top, points) > 0.5
    if hole is not None:
        # Through a gap in a faint rim the floor joins the top, so a ray must first cross an edge beyond the hole.
        crossing = ~outside & (np.abs(points - hole * SCALE) > HOLE_MM * SCALE)
        outside &= np.logical_or.accumulate(crossing, axis=1)
    if outside[:, 0].any() or outside.any(axis=1).mean() < 0.6:
        return None
    leaves = outside.argmax(axis=1)
    steps = np.maximum(leaves[:, None] - np.arange(14), 0)
    strength = sample(edges, np.take_along_axis(points, steps, axis=1))
    falling = np.diff(strength, axis=1, append=-1) < 0
    falling[:, 0] = False
    return np.where(leaves > 0, RADII_MM[steps[np.arange(RAYS), falling.argmax(axis=1)]], RADII_MM[-1])


def _symmetry(radii: Array) -> tuple[int, Array, complex]:
    """How often the outline repeats, the median of its repeats, and the step to the centre about which it does."""
    middle = np.median(radii)
    spectrum = np.abs(np.fft.rfft(np.minimum(radii, middle + 1.5 * (middle - np.percentile(radii, 10))) - middle))[
        2 : MOST_TIPS + 1
    ]
    strongest = (np.argsort(-spectrum)[:3] + 2).tolist()
    orders = {*strongest, *(strongest[0] // part for part in (2, 3) if strongest[0] % part == 0)} - {1}
    fits = []
    for tips in orders:
        model, shift = _fold(radii, tips), 0j
        for tolerance in (2.0, 0.8, 0.4):
            turning = np.gradient(model) * RAYS / (2 * np.pi) / np.maximum(model, 1)
            effect = SPOKES * (1 - 1j * turning)  # of moving the centre, on each radius
            basis = np.column_stack([effect.real, effect.imag])
            misfit = (radii - model - basis @ [shift.real, shift.imag]) / np.abs(effect)
            weighted = basis.T / (np.abs(effect) * (1 + (misfit / tolerance) ** 2)) ** 2
            shift = complex(*np.linalg.solve(weighted @ basis + 1e-6 * np.eye(2), weighted @ (radii - model)))
            centred = radii - basis @ [shift.real, shift.imag]
            model = _fold(centred, tips)
        # Few repeats agree with their own median too easily.
        cost = np.minimum(np.abs(centred - model), 1.5).mean() * (tips + 0.5) / (tips - 1)
        fits.append((cost, tips, model, shift))
    return min(fits, key=lambda fit: fit[0])[1:]


def _fold(radii: Array, tips: int) -> Array:
    rays = np.arange(RAYS)
    turned = np.rint(rays + np.arange(tips)[:, None] * RAYS / tips).astype(int) % RAYS
    repeats = np.sort(radii[turned], axis=0)
    return np.asarray(repeats[(tips - 1) // 2])


def _agreement(radii: Array, model: Array) -> float:
    """A ray that grazes a flank may differ by a whole tooth, so a neighbouring ray's radius counts too."""
    near = np.array([np.roll(model, step) for step in (-1, 0, 1)])
    return float(((radii > near.min(axis=0) - CLOSE_MM) & (radii < near.max(axis=0) + CLOSE_MM)).mean())
