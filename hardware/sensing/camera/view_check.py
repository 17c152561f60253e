"""What is wrong with the camera's view of the board, and what to do about it."""

from typing import Literal, NamedTuple

import cv2
import numpy as np

from hardware.base.board import Board
from hardware.sensing.camera.colours import unlike
from hardware.sensing.camera.pose import MARGIN_MM, BoardPose
from hardware.sensing.camera.reading import FLOOR_SHADES, LEAST_CONTRAST, LEAST_FACE, SocketPicture
from hardware.sensing.camera.shapes import BoardShapes, SocketShape, shapes_of
from hardware.vision.imaging.perspective import project
from hardware.vision.imaging.pixels import Array, sample
from hardware.vision.imaging.quality import MOST_TILT_DEGREES, view_of

LOOK_ALIKE_PIXELS_PER_MM = 1.0
ENOUGH_PIXELS_PER_MM = 1.5
MOST_BLUR_MM = 0.55  # as `blur_mm` measures it; a true blur of 1 mm reads as 0.6
ENOUGH_CONTRAST = 0.25  # below this, two sets can be taken for one
DARK = 30  # of 255, for the board
DARK_ROOM = 70  # for the brightest part of the whole picture
BURNT = 248
WASHED = 90  # how much whiter than the rest of the board a patch of glare is
SCALE = 2

ViewFault = Literal[
    "no-board", "cut-off", "glare", "dark", "blur", "few-pixels", "low-contrast", "slant", "no-outlines"
]
TEXTS: dict[ViewFault, tuple[str, str]] = {
    "no-board": (
        "The board is not found.",
        "Put the whole board in the picture, on a plain surface of another colour, or drag the corners onto it.",
    ),
    "cut-off": ("Some sockets are outside the picture.", "Move the board or raise the camera."),
    "glare": ("Glare hides part of the board.", "Move the lamp to one side, or turn the board away from the window."),
    "dark": ("The picture is too dark.", "Add soft light from the side."),
    "blur": ("The picture is blurred.", "Focus the camera, wipe its lens, and add light."),
    "few-pixels": (
        "The board is too small in the picture to tell look-alikes apart well.",
        "Lower the camera until the board fills the picture, or choose a higher resolution.",
    ),
    "low-contrast": ("Some pieces look too like the board.", "Play with a set of another colour."),
    "slant": ("The camera looks at the board from too far to one side.", "Move it above the middle of the board."),
    "no-outlines": (
        "The board's file has no outlines, so any piece that is seated counts as right.",
        "Map the board from a picture to have Pajiggles found.",
    ),
}


class ViewFinding(NamedTuple):
    """One fault of the view."""

    code: ViewFault
    problem: str
    remedy: str


def check_view(frame: Array, board: Board, corners: Array | None) -> list[ViewFinding]:
    """`corners` are the detector's, or None if it has not found the board. Pieces are judged if any are seated."""
    if corners is None:
        height, width = frame.shape[:2]
        faults = _light_faults(frame[height // 4 : height - height // 4, width // 4 : width - width // 4], width / 300)
        faults["no-board"] = True
    else:
        faults = _board_faults(frame, shapes_of(board), BoardPose.from_corners(corners, board.size_mm))
    return [ViewFinding(code, *TEXTS[code]) for code in TEXTS if faults.get(code)]


def _board_faults(frame: Array, shapes: BoardShapes, pose: BoardPose) -> dict[ViewFault, bool]:
    margin = MARGIN_MM * SCALE
    height, width = frame.shape[:2]

    def in_picture(socket: SocketShape) -> bool:
        rim = project(pose.matrix, socket.at + socket.outline)
        return bool(((rim.real >= 0) & (rim.real <= width) & (rim.imag >= 0) & (rim.imag <= height)).all())

    pictures = [SocketPicture(frame, pose, socket) for socket in shapes.sockets if in_picture(socket)]
    if not pictures:
        return {"cut-off": True}
    cut_off, blurred = len(pictures) < len(shapes.sockets), blur_mm(frame, shapes, pose) > MOST_BLUR_MM
    faults = _light_faults(pose.from_above(frame, SCALE)[margin:-margin, margin:-margin], SCALE)
    glare = faults["glare"] or _is_washed_out(pictures)
    dark = faults["dark"] or bool(np.percentile(frame[::4, ::4].max(axis=2), 99) < DARK_ROOM)
    pictures = [each for each in pictures if each.face_share > LEAST_FACE]
    return faults | {
        "glare": glare,
        "dark": dark,
        "cut-off": cut_off,
        "blur": blurred,
        "few-pixels": pose.pixels_per_mm < ENOUGH_PIXELS_PER_MM,
        "low-contrast": not (glare or dark or blurred) and _has_faint_pieces(pictures),  # those hide poke holes too
        "slant": view_of(frame, pose.corners, pose.size_mm)[1] > MOST_TILT_DEGREES,
        "no-outlines": not shapes.has_outlines,
    }


def _light_faults(picture: Array, pixels_per_mm: float) -> dict[ViewFault, bool]:
    """A burnt patch is glare if it is wider than a white piece."""
    burnt = (picture.min(axis=2) >= BURNT).astype(np.uint8)
    spot = np.ones((max(1, round(32 * pixels_per_mm)),) * 2, np.uint8)
    glare = bool(cv2.erode(burnt, spot, borderValue=(0,)).any())
    return {"glare": glare, "dark": bool(np.percentile(picture[::4, ::4].max(axis=2), 90) < DARK)}


def _is_washed_out(pictures: list[SocketPicture]) -> bool:
    """Glare turns the board's face white in places. A pale hand is not as colourless, and hides the poke hole."""
    faces = np.array([each.face for each in pictures])
    white = faces.min(axis=1)
    paler = np.flatnonzero(white > np.percentile(white, 25) + WASHED)
    return any(white[number] > 0.8 * faces[number].max() or pictures[number].shows_hole() for number in paler)


def blur_mm(frame: Array, shapes: BoardShapes, pose: BoardPose) -> float:
    """The blur's standard deviation, from how much a known further blur flattens each socket's steepest edges."""
    scale, further_mm = 3, 1.0
    view = pose.from_above(frame, scale).astype(np.float32)
    steepest = []
    for blur in (0.3, np.hypot(0.3, further_mm)):  # the first only calms the noise
        soft = cv2.GaussianBlur(view, (0, 0), blur * scale)
        slopes = [cv2.Sobel(soft, cv2.CV_32F, 1 - axis, axis) for axis in (0, 1)]
        slope = cv2.transform(slopes[0] ** 2 + slopes[1] ** 2, np.ones((1, 3)))
        near = (sample(slope, (it.at + it.points + MARGIN_MM * (1 + 1j)) * scale) for it in shapes.sockets)
        steepest.append(np.array([np.percentile(each[:, ::2], 98) for each in near]))
    ratio = float(np.median(steepest[0] / (steepest[1] + 1e-6)))
    return float(np.sqrt(max(0.0, further_mm**2 / max(ratio - 1, 1e-3) - 0.3**2)))


def _has_faint_pieces(pictures: list[SocketPicture]) -> bool:
    """A piece of the board's own colour shows only by hiding the poke hole."""
    singles = [each for each in pictures if len(each.socket.slots) == 1]
    covered = [each for each in singles if not each.shows_hole()]
    contrasts = [float(unlike(each.core(each.socket.slots[0]), each.face, *FLOOR_SHADES)) for each in covered]
    faint = [contrast for contrast in contrasts if contrast < ENOUGH_CONTRAST]
    holes_show = len(covered) < 0.8 * len(singles)
    return any(holes_show or contrast > LEAST_CONTRAST / 2 for contrast in faint)
