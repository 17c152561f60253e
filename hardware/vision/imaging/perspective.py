"""Looking at the board in a picture from straight above."""

from typing import NamedTuple

import cv2
import numpy as np

from hardware.vision.imaging.pixels import Array

Size = tuple[float, float]

SCALE = 5  # pixels a millimetre in the view from above; pixel (0, 0) is centred on the north-west corner
BAND_ROWS = 128
USUAL_FOCAL = 0.85  # in picture lengths
FOCAL_LENGTHS = np.geomspace(0.6, 4, 120)  # from a phone's main lens to its longest


class BoardView(NamedTuple):
    """Where the board's top face lies in a picture: a perspective, bent by the lens. Points are x + iy."""

    matrix: Array  # from millimetres to the pixels of a perfect lens
    size_mm: Size
    middle: complex  # of the picture
    bend: float = 0.0  # how much further out than a perfect lens this one draws the picture's corners

    @classmethod
    def through(cls, photo: Array, corners: Array, size_mm: Size) -> "BoardView":
        return cls(board_to_photo(corners, size_mm), size_mm, complex(photo.shape[1] - 1, photo.shape[0] - 1) / 2)

    def to_photo(self, places: Array) -> Array:
        offsets = project(self.matrix, places) - self.middle
        return np.asarray(self.middle + offsets * (1 + self.bend * np.abs(offsets / abs(self.middle)) ** 2))

    def with_corners_at(self, places: Array) -> "BoardView":
        """The view in which the board's corners are what this one shows at these places."""
        return self._replace(matrix=board_to_photo(pairs(project(self.matrix, places)), self.size_mm))

    @property
    def corners(self) -> Array:
        """The board's corners in the picture, in the plain perspective that is nearest to this view."""
        shares = np.linspace(0, 1, 6)
        places = (shares * self.size_mm[0] + 1j * shares[:, None] * self.size_mm[1]).ravel()
        return pairs(project(cv2.findHomography(pairs(places), pairs(self.to_photo(places)))[0], plan_of(self.size_mm)))

    @property
    def under_camera(self) -> complex:
        """The place on the board that is straight below the lens."""
        length = 2 * max(self.middle.real, self.middle.imag)
        centred = np.array([[1, 0, -self.middle.real], [0, 1, -self.middle.imag], [0, 0, length]]) @ self.matrix
        # A view from nearly straight above hardly tells its focal length, so the usual one has a small say.
        costs = [misfit_of(centred, focal) + 0.003 * np.log(focal / USUAL_FOCAL) ** 2 for focal in FOCAL_LENGTHS]
        axes = centred * [[1], [1], [FOCAL_LENGTHS[np.argmin(costs)]]]
        return complex(*np.linalg.lstsq(axes[:, :2], -axes[:, 2], rcond=None)[0])

    def from_above(self, photo: Array) -> Array:
        excess = pixels_per_mm(self.corners, self.size_mm) / SCALE
        if excess > 1.3:
            photo = cv2.GaussianBlur(photo, (0, 0), 0.3 * excess)
        east, south = (np.arange(round(length * SCALE)) / SCALE for length in self.size_mm)
        bands = []
        for top in range(0, len(south), BAND_ROWS):
            points = pairs(self.to_photo(east + 1j * south[top : top + BAND_ROWS, None])).astype(np.float32)
            bands.append(cv2.remap(photo, points, np.empty(0), cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE))
        return np.concatenate(bands)


def misfit_of(centred: Array, focal: float) -> float:
    """How far from square and equal the board's axes would be, if a lens of this focal length saw this perspective."""
    east, south = (centred[:, :2] * [[1], [1], [focal]]).T
    lengths = np.linalg.norm(east), np.linalg.norm(south)
    return float(np.hypot(np.log(lengths[0] / lengths[1]), east @ south / np.prod(lengths)))


def plan_of(size_mm: Size) -> Array:
    """The board's corners, clockwise from the north-west."""
    width, height = size_mm
    return np.array([0, width, width + 1j * height, 1j * height])


def pairs(points: Array) -> Array:
    """Points x + iy as rows of x and y."""
    return np.stack([points.real, points.imag], axis=-1)


def board_to_photo(corners: Array, size_mm: Size) -> Array:
    """The perspective matrix from millimetres to pixels. Corners run clockwise from the north-west."""
    return cv2.getPerspectiveTransform(pairs(plan_of(size_mm)).astype(np.float32), corners.astype(np.float32))


def pixels_per_mm(corners: Array, size_mm: Size) -> float:
    """The picture's detail along the side of the board that is seen worst."""
    return float((np.linalg.norm(np.roll(corners, -1, 0) - corners, axis=1) / np.tile(size_mm, 2)).min())


def project(matrix: Array, points: Array) -> Array:
    """Where a perspective matrix takes points x + iy."""
    x, y, scale = (row[0] * points.real + row[1] * points.imag + row[2] for row in matrix)
    return np.asarray((x + 1j * y) / scale)


def meetings(starts: Array, ends: Array) -> Array:
    """Where each line, given by two points x + iy, meets the one before it."""
    steps = ends - starts
    before = np.roll(steps, 1).conj()
    crossing = (steps * before).imag
    shares = ((np.roll(starts, 1) - starts) * before).imag / np.where(np.abs(crossing) < 1e-9, 1e-9, crossing)
    return np.asarray(starts + steps * shares)
