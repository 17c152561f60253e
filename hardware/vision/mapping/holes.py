"""Poke holes. They lie a socket's depth below the rims, so the camera sees them shifted towards itself."""

from typing import NamedTuple

import cv2
import numpy as np

from hardware.vision.imaging.perspective import SCALE
from hardware.vision.imaging.pixels import Array, sample
from hardware.vision.mapping.face import TopFace

BORDER_MM = 6  # where the table shows past the rounded corners
SPOKES = np.exp(2j * np.pi * np.arange(16) / 16)
RADII_MM = np.arange(0.6, 3.7, 0.2)
MOST_SPOTS = 1500


class PokeHole(NamedTuple):
    """A small round spot that may be a poke hole, but also a barrier or the shadow in a narrow tip."""

    at: complex  # millimetres
    clearness: float


class Parallax(NamedTuple):
    """The step from where a poke hole is seen to its socket's centre. A scanner's differs between east and south."""

    shift: complex
    east: float
    south: float

    def centre_of(self, hole: complex) -> complex:
        return hole + self.shift + complex(self.east * hole.real, self.south * hole.imag)

    @classmethod
    def fit(cls, holes: Array, centres: Array) -> "Parallax":
        lines = []
        for seen, step in ((holes.real, (centres - holes).real), (holes.imag, (centres - holes).imag)):
            basis, weights = np.column_stack([np.ones(len(seen)), seen - seen.mean()]), np.ones(len(seen))
            for tolerance in (1.0, 0.5, 0.25, 0.15):
                middle, slope = np.linalg.solve(
                    (basis.T * weights) @ basis + np.diag([0, 30]), basis.T @ (weights * step)
                )
                weights = 1 / (1 + ((basis @ [middle, slope] - step) / tolerance) ** 2)
            lines.append((float(middle - slope * seen.mean()), float(slope)))
        return cls(complex(lines[0][0], lines[1][0]), lines[0][1], lines[1][1])


def find_holes(face: TopFace) -> list[PokeHole]:
    """The spots with an edge on every side and plain plastic beyond it, the clearest first."""
    spots = _spots(face)
    if not len(spots):
        return []
    for _ in range(2):
        rises, radii = _around(face, spots)
        weights = np.sqrt(rises) + 1e-6
        radii = radii - np.median(radii, axis=1, keepdims=True)
        spots = spots + 2 * (np.clip(radii, -1, 1) * weights * SPOKES).sum(axis=1) / weights.sum(axis=1)
    rises, radii = _around(face, spots)
    roundness = np.exp(-np.abs(radii - np.median(radii, axis=1, keepdims=True)).mean(axis=1) / 0.25)
    closed = np.percentile(rises, 20, axis=1)
    beyond = sample(face.slope, (spots[:, None] + (np.median(radii, axis=1)[:, None] + 1.3) * SPOKES) * SCALE)
    clearness = closed / face.grain * roundness / (1 + 3 * beyond.mean(axis=1) / (closed + 1e-9))
    holes: list[PokeHole] = []
    for index in np.argsort(-clearness):
        if clearness[index] > 1 and all(abs(spots[index] - hole.at) > 2 for hole in holes):
            holes.append(PokeHole(complex(spots[index]), float(clearness[index])))
    return holes


def _spots(face: TopFace) -> Array:
    """Places that differ more from the plastic, or are busier, than the ring around them."""
    busy = cv2.resize(np.sqrt(face.slope), None, fx=0.4, fy=0.4, interpolation=cv2.INTER_AREA)
    step_mm = 1 / (0.4 * SCALE)
    standing_out = cv2.GaussianBlur(busy, (0, 0), 1.5 / step_mm) - cv2.GaussianBlur(busy, (0, 0), 3 / step_mm)
    peaks = (standing_out >= cv2.dilate(standing_out, np.ones((7, 7), np.uint8))) & (
        standing_out > 0.1 * face.grain**0.5
    )
    border = round(BORDER_MM / step_mm)
    rows, columns = np.nonzero(np.pad(peaks[border:-border, border:-border], border))
    strongest = np.argsort(-standing_out[rows, columns])[:MOST_SPOTS]
    return np.asarray((columns + 1j * rows + 0.3 + 0.3j)[strongest] * step_mm)


def _around(face: TopFace, spots: Array) -> tuple[Array, Array]:
    """For each spot and spoke, the strongest change of colour along it, and its radius."""
    points = (spots[:, None, None] + SPOKES[:, None] * RADII_MM) * SCALE
    colours = sample(face.light, points.reshape(len(spots), -1)).reshape(*points.shape, 3)
    changes = np.linalg.norm(colours[:, :, 2:] - colours[:, :, :-2], axis=3) / 2
    weights = changes**4 + 1e-20
    return changes.max(axis=2), weights @ RADII_MM[1:-1] / weights.sum(axis=2)
