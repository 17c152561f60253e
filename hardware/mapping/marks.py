"""Edges, poke holes and barrier circles in the view from above."""

from typing import NamedTuple

import cv2
import numpy as np

from hardware.mapping.picture import SCALE, Array, log_light, sample

HOLE_SURROUNDS_MM = (2.4, 3.6)
BARRIER_RADII_MM = np.arange(1.6, 4.3, 0.2)


class Surface(NamedTuple):
    light: Array
    slope: Array  # complex: east + i south
    edges: Array  # the slope's size, where 1 is the grain of plain plastic in this picture


class Hole(NamedTuple):
    at: complex  # millimetres
    contrast: float


def read_surface(above: Array) -> Surface:
    grey = cv2.GaussianBlur(cv2.transform(above.astype(np.float32), np.array([[0.33, 0.45, 0.22]])), (0, 0), 1.3)
    slope = cv2.Sobel(grey, cv2.CV_32F, 1, 0) + 1j * cv2.Sobel(grey, cv2.CV_32F, 0, 1)
    # Shadows and glare slope gently over many millimetres; rims do not.
    broad = [cv2.blur(np.clip(part, -12, 12), (5 * SCALE, 5 * SCALE)) for part in (slope.real, slope.imag)]
    size = np.minimum(np.abs(slope), np.abs(slope - broad[0] - 1j * broad[1]))
    grain = max(1.0, float(np.percentile(size[::3, ::3], 35)))
    light = cv2.GaussianBlur(log_light(above).mean(axis=2), (0, 0), 0.4 * SCALE)
    return Surface(light, slope / grain, (size / grain).astype(np.float32))


def find_holes(surface: Surface) -> list[Hole]:
    """Spots that are darker, or lighter, than all that is around them. Some barriers are among them."""
    light = np.ascontiguousarray(surface.light[::2, ::2])
    contrast = np.zeros_like(light)
    for radius_mm in HOLE_SURROUNDS_MM:
        radius = round(radius_mm * SCALE / 2)
        ring = np.zeros((2 * radius + 1,) * 2, np.uint8)
        cv2.circle(ring, (radius, radius), radius, (1,))
        contrast = np.maximum(contrast, np.maximum(cv2.erode(light, ring) - light, light - cv2.dilate(light, ring)))
    spots = (contrast > 0.03).astype(np.uint8)
    count, labels, _, centres = cv2.connectedComponentsWithStats(spots)
    strongest = np.zeros(count)
    np.maximum.at(strongest, labels[spots > 0], contrast[spots > 0])
    holes = [Hole(complex(*centres[label]) * 2 / SCALE, float(strongest[label])) for label in range(1, count)]
    return sorted((hole for hole in holes if hole.contrast > 0.05), key=lambda hole: -hole.contrast)[:2000]


def has_circle(surface: Surface, covered: Array, near: complex) -> bool:
    """Whether a small circle lies about here. Sockets may hide up to two thirds of it."""
    shifts = np.arange(-2, 2.1, 0.4)
    centres = near + (shifts[:, None] + 1j * shifts).ravel()
    spokes = np.exp(2j * np.pi * np.arange(24) / 24)
    points = ((centres[:, None, None] + BARRIER_RADII_MM[:, None] * spokes) * SCALE).reshape(-1, len(spokes))
    rows = np.clip(np.rint(points.imag).astype(int), 0, covered.shape[0] - 1)
    columns = np.clip(np.rint(points.real).astype(int), 0, covered.shape[1] - 1)
    free = covered[rows, columns] == 0
    slope = surface.slope[rows, columns] / spokes
    radial = (np.abs(slope.real) > np.maximum(3.5, 2 * np.abs(slope.imag))) & free
    return bool(((free.sum(axis=1) >= 8) & (radial.sum(axis=1) >= 0.75 * free.sum(axis=1))).any())


def is_marked(surface: Surface, at: complex) -> bool:
    """Whether anything like a poke hole shows near a socket's centre. Parallax shifts it by a millimetre or two."""
    points = at + np.arange(0.4, 3.1, 0.2)[:, None] * np.exp(2j * np.pi * np.arange(32) / 32)
    return bool(np.percentile(sample(surface.edges, points * SCALE), 92) > 7)
