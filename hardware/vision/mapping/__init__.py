"""From a photo of an empty board to a board file. Reading photos needs the extra `build`; the rest does not."""

import psutil

from hardware.base.errors import InputError

MAX_PHOTO_BYTES = 40 * 2**20
MAX_PHOTO_PIXELS = 80_000_000
SIZE_RANGE_MM = (50, 600)
TOO_LARGE = (
    f"the picture is too large: the limit is {MAX_PHOTO_BYTES // 2**20} MiB and {MAX_PHOTO_PIXELS // 10**6} megapixels."
    " Take it at the camera's ordinary resolution; 12 megapixels are plenty"
)
# What fits a Pi of 512 MB beside the running companion; tests/slow/test_memory.py measures it.
SMALL_PI_PHOTO_BYTES = 20 * 2**20
SMALL_PI_PIXELS = 16_000_000  # but for a plain JPEG, which is shrunk while it is read
SMALL_PI_AREA_MM2 = 75_000
TOO_LARGE_FOR_SMALL_PI = (
    f"the picture is too large for this computer's memory: the limit here is {SMALL_PI_PHOTO_BYTES // 2**20} MiB, and"
    f" {SMALL_PI_PIXELS // 10**6} megapixels unless it is a plain JPEG. Save it as a JPEG of 12 megapixels"
)


def is_small_pi() -> bool:
    """Whether this computer was sold with less than 2 GB of memory."""
    return psutil.virtual_memory().total < 1.5 * 2**30


def check_size(size_mm: tuple[float, float]) -> None:
    least, most = SIZE_RANGE_MM
    if not all(least <= length <= most for length in size_mm):
        raise InputError(f"the board's width and height must each be {least} to {most} millimetres, as in 216x305")
    if size_mm[0] * size_mm[1] > SMALL_PI_AREA_MM2 and is_small_pi():
        raise InputError(
            f"this computer has the memory to map a board of up to {SMALL_PI_AREA_MM2 // 100} square centimetres. "
            "Map this one on a laptop, and open the board file here"
        )
