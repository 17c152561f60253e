"""The cameras that a mast can be made for. This file needs none of the libraries for building."""

from math import atan, degrees, hypot, radians, tan
from typing import NamedTuple

USUAL_CAMERA = "pi3"
USUAL_WEBCAM_DEGREES = 70.0  # a guess, across the diagonal


class CameraView(NamedTuple):
    """A camera, and the angles that it sees along the long and the short side of its picture."""

    name: str
    long_degrees: float
    short_degrees: float
    webcam: bool = False


def webcam(diagonal_degrees: float) -> CameraView:
    """The view of a webcam with a 16:9 picture, from the diagonal angle that its maker states."""
    long, short = (2 * degrees(atan(tan(radians(diagonal_degrees / 2)) * side / hypot(16, 9))) for side in (16, 9))
    return CameraView(f"a webcam that sees {diagonal_degrees:g}°", long, short, webcam=True)


# From Raspberry Pi's table, for the whole sensor. A Module 2 loses some of its height in a 16:9 picture.
CAMERAS = {
    "pi3": CameraView("Camera Module 3", 66, 41),
    "pi3-wide": CameraView("Camera Module 3 Wide", 102, 67),
    "pi2": CameraView("Camera Module 2", 62.2, 37.5),
    "webcam": webcam(USUAL_WEBCAM_DEGREES),
}
