"""Barriers: small circles between two sockets, raised, sunk or printed. The sockets may cut most of one away."""

from typing import NamedTuple

import cv2
import numpy as np

from hardware.vision.imaging.perspective import SCALE
from hardware.vision.imaging.pixels import Array
from hardware.vision.mapping.face import TopFace
from hardware.vision.mapping.rims import Rim, cover_of

RADII_MM = np.arange(1.4, 4.3, 0.2)
SPOKES = np.exp(2j * np.pi * np.arange(24) / 24)
STEPS_MM = np.arange(-2, 2.1, 0.4)
SHIFTS_MM = (STEPS_MM[:, None] + 1j * STEPS_MM).ravel()
REACH = round((RADII_MM[-1] + STEPS_MM[-1]) * SCALE) + 1  # in pixels
HALO_MM = 1.3
POSSIBLE, CERTAIN = 0.22, 0.34
WELL_LIT = 0.62  # the share that shows of a usual barrier
CHANCE = 2.6  # the best circle on a bare link, in usual ones


class BarrierMark(NamedTuple):
    """The best circle on one link."""

    at: complex
    shows: float  # the share of it that has an edge, or would have in good light

    @property
    def possible(self) -> bool:
        return self.shows > POSSIBLE

    @property
    def likely(self) -> bool:
        return self.shows > (POSSIBLE + CERTAIN) / 2

    @property
    def doubtful(self) -> bool:
        return POSSIBLE < self.shows < CERTAIN


def find_barriers(face: TopFace, rims: list[Rim], links: list[tuple[int, int]]) -> list[BarrierMark]:
    """The likeliest barrier on each link, however faint."""
    soft = cv2.GaussianBlur(face.unlike, (0, 0), 0.8) / face.noise
    clearance = cv2.distanceTransform(1 - cover_of(rims, soft.shape, 0), cv2.DIST_L2, 5) / SCALE
    places = [_places(rims[a], rims[b]) for a, b in links]
    scores = [np.array([_circles(soft, clearance, at) for at in own]) for own in places]
    # A board's barriers are all of one size, which the clearest of them tell.
    by_radius = np.array([each.max(axis=(0, 1)) for each in scores]).reshape(-1, len(RADII_MM))
    radius_mm = RADII_MM[(by_radius**3).sum(axis=0).argmax()]
    found = []
    for own, each in zip(places, scores, strict=True):
        fitting = each[:, :, np.abs(RADII_MM - radius_mm) < 0.3].max(axis=2) * (1 - 0.06 * np.abs(SHIFTS_MM) ** 2)
        place, shift = np.unravel_index(fitting.argmax(), fitting.shape)
        found.append(BarrierMark(complex(own[place] + SHIFTS_MM[shift]), float(fitting.max())))
    gain = _gain(np.array([it.shows for it in found]))
    return [it._replace(shows=gain * it.shows) for it in found]


def _gain(shares: Array) -> float:
    """How much to strengthen all marks, since flat light makes them faint alike. Bare links set the limit."""
    if len(marked := shares[shares > POSSIBLE]) < 2:
        return 1.0
    return max(1.0, min(WELL_LIT / float(np.median(marked)), POSSIBLE / (CHANCE * float(np.median(shares)) + 1e-9)))


def _places(a: Rim, b: Rim) -> list[complex]:
    """Where a barrier may lie: midway between the centres, or midway between the rims."""
    middle, heading = (a.at + b.at) / 2, (b.at - a.at) / abs(b.at - a.at)
    off_middle = float(np.abs(a.curve).max() - np.abs(b.curve).max()) / 2
    return [middle, middle + heading * off_middle] if abs(off_middle) > 0.8 else [middle]


def _pixels_of_circles() -> Array:
    """Where each circle lies in a stack of patches, one for each spoke: indices by shift, radius and spoke."""
    points = (SHIFTS_MM[:, None, None] + RADII_MM[:, None] * SPOKES) * SCALE
    rows, columns = (np.rint(part).astype(int) + REACH for part in (points.imag, points.real))
    return np.asarray((np.arange(len(SPOKES)) * (2 * REACH + 1) + rows) * (2 * REACH + 1) + columns)


CIRCLES = _pixels_of_circles()
PIXELS = CIRCLES % (2 * REACH + 1) ** 2


def _circles(soft: Array, clearance: Array, at: complex) -> Array:
    """For each shift and radius, the share of the circle's uncovered part that has an edge along it."""
    steps = np.arange(-REACH, REACH + 1)
    patch = np.ix_(
        (round(at.imag * SCALE) + steps).clip(0, soft.shape[0] - 1),
        (round(at.real * SCALE) + steps).clip(0, soft.shape[1] - 1),
    )
    slope, away, free = _gradient(soft[patch]), _gradient(clearance[patch]) * SCALE, clearance[patch] > 0.4
    # A rim's own blur falls away from it, and would make a circle of every tooth.
    slope -= away * np.minimum(0, (slope * away.conj()).real) * (clearance[patch] < HALO_MM)
    slope = slope * SPOKES.conj().astype(np.complex64)[:, None, None]
    facing = np.clip((np.abs(slope.real) - 1.5 * np.abs(slope.imag) - 0.35) / 0.6, 0, 1) * free
    uncovered = free.ravel()[PIXELS].sum(axis=2)
    return np.asarray(facing.ravel()[CIRCLES].sum(axis=2) / (uncovered + 4))


def _gradient(patch: Array) -> Array:
    south, east = np.gradient(patch)
    return np.asarray(east + 1j * south)
