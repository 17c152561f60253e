"""Reading values from pictures, which are RGB arrays of bytes."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

MOST_ROWS = 32_000  # that OpenCV remaps at once
HUE_WEIGHT = 0.5  # JPEG keeps hues less sharply than brightness
LUMA = np.array([0.3, 0.55, 0.15])


def log_light(picture: Array) -> Array:
    """The logarithm of the light, in which an edge is as strong in shadow as in sun, on dark plastic or pale."""
    return np.asarray(cv2.LUT(picture, np.log(np.arange(256, dtype=np.float32) + 25)))


def luma_and_hues(colours: Array) -> Array:
    red, _, blue = np.eye(3)
    return cv2.transform(colours, np.array([LUMA, HUE_WEIGHT * (red - LUMA), HUE_WEIGHT * (blue - LUMA)]))


def gradients(layer: Array, scale: float = 1) -> tuple[Array, Array]:
    """How steeply a layer changes from column to column, and from row to row."""
    return cv2.Sobel(layer, cv2.CV_32F, 1, 0, scale=scale), cv2.Sobel(layer, cv2.CV_32F, 0, 1, scale=scale)


def middle_of(picture: Array, parts: int) -> Array:
    """A picture without the outer one of so many parts, on each side."""
    height, width = picture.shape[:2]
    return picture[height // parts : height - height // parts, width // parts : width - width // parts]


def sample(layer: Array, points: Array) -> Array:
    """The layer's values at a two-dimensional array of points x + iy, in pixels."""
    if len(points) > MOST_ROWS:
        return np.concatenate([sample(layer, points[:MOST_ROWS]), sample(layer, points[MOST_ROWS:])])
    x, y = points.real.astype(np.float32), points.imag.astype(np.float32)
    return cv2.remap(layer, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
