"""Measuring the board's four sides. They are straight, so any bow in them is the lens's."""

from typing import NamedTuple

import cv2
import numpy as np

from hardware.base.errors import InputError
from hardware.vision.imaging.perspective import BoardView, meetings, plan_of, project
from hardware.vision.imaging.pixels import Array, log_light, luma_and_hues, sample

STEP_MM = 0.1
DEPTHS_MM = np.arange(-10, 13, STEP_MM)  # across a side, inwards
STRETCHES = 20
ALONG = np.linspace(-1, 1, STRETCHES)
ROUNDING_MM = 22  # of the board's corners, at most
FAINTEST_SLOPE = 0.014  # in log light a step; JPEG's ripples beside an edge stay below it
ECHO = 3.5  # times fainter than its edge
MOST_BEND = 0.25
FAINT = (
    "the board's edges are too blurred or too faint. Lay it on a plain surface of a clearly different colour, "
    "tap the board to focus, and hold the camera still"
)


class SideLine(NamedTuple):
    """A line that runs the length of a side: an edge of the board, of its lip or of a shadow."""

    depth_mm: float
    slope: float
    spread_mm: float  # from its peak inwards to a quarter of its height


class SideStrip:
    """The picture along one side of the board, as stretches by depths."""

    def __init__(self, photo: Array, view: BoardView, side: int) -> None:
        start, end = np.roll(plan_of(view.size_mm), -side)[:2].tolist()
        self.inwards: complex = 1j * (end - start) / abs(end - start)
        inset = min(0.2, ROUNDING_MM / abs(end - start))
        along = start + (end - start) * np.linspace(inset, 1 - inset, STRETCHES * 16)
        self.places: Array = along.reshape(STRETCHES, -1).mean(axis=1)
        pixels = sample(photo, view.to_photo(along[:, None] + self.inwards * DEPTHS_MM))
        self.colours = _by_stretch(log_light(pixels))
        self.slopes = _slopes(self.colours)
        # A lens blurs light itself, so on any other scale an edge seems to lie towards its darker side.
        self._linear_slopes = _slopes(_by_stretch(luma_and_hues(cv2.pow(pixels.astype(np.float32) / 255, 2.2))))

    def depth_of(self, place: complex) -> float:
        return float(((place - self.places[0]) / self.inwards).real)

    def colour_at(self, depth_mm: float) -> Array:
        return self.colours[:, np.abs(DEPTHS_MM - depth_mm).argmin()]

    def lines(self, boldness: float = 1) -> list[SideLine]:
        """The lines along this side, from the outermost inwards. Less `boldness` admits fainter ones."""
        profile = np.sort(self.slopes, axis=0)[STRETCHES // 4]
        least = max(boldness * max(0.12 * profile.max(), FAINTEST_SLOPE), 4 * np.percentile(profile, 20))
        peaks = [at for at in range(6, len(profile) - 6) if least < profile[at] == profile[at - 3 : at + 4].max()]
        # A phone sharpens its pictures, which draws a faint echo on both sides of each edge.
        peaks = [at for at in peaks if profile[max(0, at - 9) : at + 10].max() < ECHO * profile[at]]
        if not peaks:
            raise InputError(FAINT)
        return [self._line(profile, peak) for peak in peaks]

    def _line(self, profile: Array, peak: int) -> SideLine:
        slope, linear = float(profile[peak]), np.median(self._linear_slopes, axis=0)
        if 0 < (nearby := int(linear[peak - 5 : peak + 6].argmax())) < 10:
            profile, peak = linear, peak - 5 + nearby
        depth = DEPTHS_MM[peak] + STEP_MM * peak_offset(*profile[peak - 1 : peak + 2])
        foot = np.interp(-0.25 * profile[peak], -np.minimum.accumulate(profile[peak:]), DEPTHS_MM[peak:])
        return SideLine(float(depth), slope, float(foot - depth))

    def rough_course(self) -> Array:
        """The depth, in each stretch, of the strongest gentle curve near the side."""
        leans, bows = np.meshgrid(np.arange(-30, 31, 3), np.arange(-36, 37, 4))
        curves = np.rint(leans.reshape(-1, 1) * ALONG + bows.reshape(-1, 1) * (ALONG**2 - 0.5)).astype(int)
        courses = curves[:, None] + np.flatnonzero(np.abs(DEPTHS_MM) < 3.5)[::2, None]
        soft = np.sqrt(cv2.GaussianBlur(self.slopes, (13, 1), 2))
        best = soft[np.arange(STRETCHES), courses].sum(axis=2).argmax()
        return np.asarray(DEPTHS_MM[courses.reshape(-1, STRETCHES)[best]])

    def course(self) -> Array:
        """The depth, in each stretch, of the line that is close to depth 0."""
        near = np.flatnonzero(np.abs(DEPTHS_MM) < 1.5)
        usual = np.median(self.slopes[:, near], axis=0) * np.hanning(len(near))
        shifts = np.arange(-10, 11)
        matches = self.slopes[:, near + shifts[:, None]] @ (usual - usual.mean())
        best = matches[:, 1:-1].argmax(axis=1) + 1
        fine = peak_offset(*(matches[np.arange(STRETCHES), best + step] for step in (-1, 0, 1)))
        return np.asarray(STEP_MM * (shifts[best] + fine))


def strips_of(photo: Array, view: BoardView) -> list[SideStrip]:
    """The strips along the north, east, south and west sides."""
    return [SideStrip(photo, view, side) for side in range(4)]


def straightened(view: BoardView, strips: list[SideStrip], courses: list[Array]) -> tuple[BoardView, float]:
    """The view whose sides follow these courses, and by how many millimetres the worst side still strays."""
    basis: Array = np.zeros((4, STRETCHES, 9))
    for side, strip in enumerate(strips):
        basis[side, :, 2 * side], basis[side, :, 2 * side + 1] = 1, ALONG
        bent = view._replace(bend=0.001).to_photo(strip.places)
        basis[side, :, 8] = ((project(np.linalg.inv(view.matrix), bent) - strip.places) / strip.inwards).real / 0.001
    basis, depths, weights = basis.reshape(-1, 9), np.concatenate(courses), np.ones(4 * STRETCHES)
    for tolerance in (0.6, 0.3, 0.15, 0.1, 0.1):
        fit = np.linalg.lstsq(basis * weights[:, None], depths * weights, rcond=None)[0]
        misses = np.abs(depths - basis @ fit)
        weights = 1 / np.hypot(1, misses / tolerance)
    if abs(view.bend + fit[8]) > MOST_BEND:
        raise InputError(FAINT)
    ends = np.array([fit[0:8:2] - fit[1:8:2], fit[0:8:2] + fit[1:8:2]]).T
    stray = np.percentile(misses.reshape(4, -1), 75, axis=1).max()
    return moved_in(view, strips, ends)._replace(bend=view.bend + float(fit[8])), float(stray)


def moved_in(view: BoardView, strips: list[SideStrip], depths_mm: Array) -> BoardView:
    """The view with each side moved inwards by one depth, or by one for each of its ends."""
    ends = [it.places[[0, -1]] + it.inwards * depth for it, depth in zip(strips, depths_mm, strict=True)]
    return view.with_corners_at(meetings(*np.transpose(ends)))


def peak_offset(before: Array, top: Array, after: Array) -> Array:
    """Where between its neighbours a peak lies, in steps."""
    return np.asarray(np.clip(0.5 * (before - after) / np.minimum(before - 2 * top + after, -1e-12), -1, 1))


def _by_stretch(strip: Array) -> Array:
    means: Array = strip.reshape(STRETCHES, -1, *strip.shape[1:]).mean(axis=1)
    return cv2.GaussianBlur(means, (9, 1), 1.2)


def _slopes(colours: Array) -> Array:
    return np.asarray(np.linalg.norm(np.gradient(colours, axis=1), axis=2), np.float32)
