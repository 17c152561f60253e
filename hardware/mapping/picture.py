"""Opening a photo, and looking at the board in it from straight above."""

import io
import warnings
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps, UnidentifiedImageError

from hardware.errors import InputError
from hardware.mapping import MAX_PHOTO_BYTES, MAX_PHOTO_PIXELS, TOO_LARGE

Array = NDArray[Any]
Size = tuple[float, float]

SCALE = 5  # pixels a millimetre in the view from above; pixel (0, 0) is centred on the north-west corner
WORKING_PIXELS = 3000
FORMATS = ("JPEG", "PNG", "WEBP", "TIFF", "BMP")


def open_photo(content: bytes) -> Array:
    """RGB, upright as the rotation tag says, and no larger than the mapper needs."""
    if len(content) > MAX_PHOTO_BYTES:
        raise InputError(TOO_LARGE)
    try:
        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            image: Image.Image = Image.open(io.BytesIO(content), formats=FORMATS)
        if image.width * image.height > MAX_PHOTO_PIXELS:
            raise InputError(TOO_LARGE)
        if image.mode.startswith("I;16"):
            image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
        image.thumbnail((WORKING_PIXELS, WORKING_PIXELS), reducing_gap=1.0)
        return np.asarray(ImageOps.exif_transpose(image).convert("RGB"))
    except Image.DecompressionBombError as error:
        raise InputError(TOO_LARGE) from error
    except UnidentifiedImageError as error:
        raise InputError("this is not a JPEG, PNG, WebP, TIFF or BMP picture; export a HEIC or PDF as JPEG") from error
    except (OSError, ValueError, SyntaxError) as error:
        raise InputError(f"the picture is damaged ({error}); copy it from the camera again") from error


def as_jpeg(picture: Array) -> bytes:
    file = io.BytesIO()
    Image.fromarray(picture).save(file, "JPEG", quality=85)
    return file.getvalue()


def board_to_photo(corners: Array, size_mm: Size) -> Array:
    """Corners run clockwise from the north-west."""
    width, height = size_mm
    plan = np.array([[0, 0], [width, 0], [width, height], [0, height]], np.float32)
    return cv2.getPerspectiveTransform(plan, corners.astype(np.float32))


def from_above(photo: Array, corners: Array, size_mm: Size) -> Array:
    matrix = board_to_photo(corners, size_mm) @ np.diag([1 / SCALE, 1 / SCALE, 1])
    excess = pixels_per_mm(corners, size_mm) / SCALE
    if excess > 1.3:
        photo = cv2.GaussianBlur(photo, (0, 0), 0.4 * excess)
    frame = (round(size_mm[0] * SCALE), round(size_mm[1] * SCALE))
    flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
    return cv2.warpPerspective(photo, matrix, frame, flags=flags, borderMode=cv2.BORDER_REPLICATE)


def pixels_per_mm(corners: Array, size_mm: Size) -> float:
    """Along the side that is seen worst."""
    return float((np.linalg.norm(np.roll(corners, -1, 0) - corners, axis=1) / np.tile(size_mm, 2)).min())


def log_light(picture: Array) -> Array:
    """On this scale an edge is as strong in shadow as in light, and on dark plastic as on pale."""
    return np.asarray(cv2.LUT(picture, np.log(np.arange(256, dtype=np.float32) + 25)))


def sample(layer: Array, points: Array) -> Array:
    """The layer's values at a two-dimensional array of points x + iy, in pixels."""
    x, y = points.real.astype(np.float32), points.imag.astype(np.float32)
    return cv2.remap(layer, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
