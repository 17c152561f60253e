"""Finding the sockets: each is a poke hole with a rim around it."""

from typing import NamedTuple

import cv2
import numpy as np

from hardware.vision.imaging.perspective import SCALE, Size
from hardware.vision.imaging.pixels import Array
from hardware.vision.mapping.face import WIDEST_SOCKET_MM, TopFace
from hardware.vision.mapping.holes import Parallax, PokeHole
from hardware.vision.mapping.rims import Rim, best_fit, cover_of, fit_rim, paint, rim_edges
from hardware.vision.mapping.symmetry import Fan

LEAST_RADIUS_MM = 3.8  # anything smaller is a poke hole or a barrier
LEAST_MEAN_RADIUS_MM = 5.2
DEPTH_SHARES = np.linspace(0, 0.021, 8)  # a socket's depth over the camera's height
FAINTEST_HOLE = 0.1  # as a share of the clearest ones
MOST_FAILURES = 120
GOOD, POOR = 0.45, 0.2  # of `Rim.support`


class FoundSocket(NamedTuple):
    """A rim, and the poke hole in it."""

    rim: Rim
    hole: PokeHole


def find_sockets(face: TopFace, holes: list[PokeHole], under_camera: complex, size_mm: Size) -> list[FoundSocket]:
    """Find the sockets, the clearest first. Each is then blanked with its false holes, so that others show better."""
    if len(holes) < 2:
        return []
    search = _Search(face, holes, under_camera, size_mm)
    least = FAINTEST_HOLE * holes[min(5, len(holes) - 1)].clearness
    poor: list[FoundSocket] = []
    for hole in holes:
        if hole.clearness > least and search.is_free(hole) and len(poor) < MOST_FAILURES:
            found = FoundSocket(search.trace(hole), hole)
            if not (found.rim.tips > 2 and search.keep(found, GOOD)):
                poor.append(found)
    again = [search.trace_irregular(it.hole) for it in poor if search.is_free(it.hole)]
    for found in sorted(again, key=lambda it: -it.rim.support):
        if search.is_free(found.hole):
            search.keep(found, POOR)
    if search.found:
        face.compare_with(cover_of([it.rim for it in search.found], face.unlike.shape, 0.8) == 0)
    edges = rim_edges(face)
    return [it._replace(rim=fit_rim(edges, *it.rim[:3], (0.6, 0.45, 0.45))) for it in search.found]


class _Search:
    """The sockets found so far, and what is left of the picture."""

    def __init__(self, face: TopFace, holes: list[PokeHole], under_camera: complex, size_mm: Size) -> None:
        self.found: list[FoundSocket] = []
        self._size_mm, self._edges = size_mm, rim_edges(face)
        # On this scale a faint stretch of rim counts nearly as much as a deep shadow.
        self._layer = cv2.GaussianBlur(np.log1p((face.unlike / (4 * face.noise)) ** 2), (0, 0), 1.0)
        self._taken: Array = np.zeros(self._layer.shape, np.uint8)
        guesses = [Parallax(-share * under_camera, share, share) for share in DEPTH_SHARES.tolist()]
        self._parallax = max(guesses, key=lambda guess: self._symmetry([guess.centre_of(it.at) for it in holes[:10]]))

    def _symmetry(self, centres: list[complex]) -> float:
        return sum(float(self._fan(at, 22).repeating().max()) for at in centres)

    def _fan(self, at: complex, reach_mm: float = WIDEST_SOCKET_MM / 2) -> Fan:
        return Fan(self._layer, at, LEAST_RADIUS_MM, reach_mm)

    def is_free(self, hole: PokeHole) -> bool:
        return not self._is_taken(np.array([hole.at])).any()

    def _is_taken(self, places: Array, level: int = 1) -> Array:
        rows, columns = (np.rint(part * SCALE).astype(int) for part in (places.imag, places.real))
        height, width = self._taken.shape
        return np.asarray(self._taken[rows.clip(0, height - 1), columns.clip(0, width - 1)] >= level)

    def trace(self, hole: PokeHole, also: tuple[int, ...] = ()) -> Rim:
        at = self._parallax.centre_of(hole.at)
        rim = best_fit(self._edges, at, self._fan(at).best_sketches(also))
        if 0.5 < abs(rim.at - at) < 3:
            rim = best_fit(self._edges, rim.at, self._fan(rim.at).best_sketches(also))
        return rim

    def trace_irregular(self, hole: PokeHole) -> FoundSocket:
        """Trace an outline with few repeats or none. One with none is taken as it shows, around its poke hole."""
        rim = self.trace(hole, also=(2, 3))
        if rim.support < GOOD or rim.tips == 2:
            at = self._parallax.centre_of(hole.at)
            lone = best_fit(self._edges, at, [self._fan(at).lone_sketch()])
            if lone.unseen < 0.35 and rim.support < 0.55 * lone.support:
                rim = lone
        return FoundSocket(rim, hole)

    def keep(self, found: FoundSocket, least_support: float) -> bool:
        rim, (width, height) = found.rim, self._size_mm
        points, radii = rim.at + rim.outline, rim.radii
        if (
            rim.support < least_support
            or radii.mean() < LEAST_MEAN_RADIUS_MM
            or radii.max() > 4 * radii.min()
            or abs(rim.at - found.hole.at) > 0.8 * radii.min() + 1
            or min(points.real.min(), points.imag.min(), width - points.real.max(), height - points.imag.max()) < 0
            or self._is_taken(points, level=2).mean() > 0.05
        ):
            return False
        self.found.append(found)
        paint(self._layer, rim, 0.6, 0)
        paint(self._taken, rim, 2.5, 1)
        for near in self.found:
            if abs(near.rim.at - rim.at) < WIDEST_SOCKET_MM:
                paint(self._taken, near.rim, 0, 2)
        if len(self.found) in (8, 16, 32):
            self._parallax = parallax_of(self.found)
        return True


def parallax_of(sockets: list[FoundSocket]) -> Parallax:
    return Parallax.fit(np.array([it.hole.at for it in sockets]), np.array([it.rim.at for it in sockets]))
