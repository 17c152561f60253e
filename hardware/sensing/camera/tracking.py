"""Following the board from picture to picture, through knocks and a camera that shakes."""

import cv2
import numpy as np

from hardware.sensing.camera.pose import BoardPose, best_shift, cut_out, pairs
from hardware.sensing.camera.shapes import BoardShapes
from hardware.vision.imaging.perspective import project
from hardware.vision.imaging.pixels import Array, log_light

SPOT_CHECKS = 4  # sockets that must be where they were, for the board to have stayed
STILL_MM = 0.3
NEAR_MM, FAR_MM = 2, 14
LEAST_LIKENESS = 0.7
EMPTY_LIKENESS = 0.6
LEAST_FOUND = 5
AGREEMENT_MM = 0.6


class BoardTracker:
    """Keeps a small picture of each socket, and finds those again. Views are from above, at a pixel a millimetre."""

    def __init__(self, shapes: BoardShapes, pose: BoardPose, frame: Array) -> None:
        self.pose = pose
        self._shapes = shapes
        self._half = round(shapes.reach_mm)
        self._order = np.random.default_rng(0).permutation(len(shapes.sockets)).tolist()
        self._look(frame)
        self._marks = [self._mark(number) for number in range(len(shapes.sockets))]
        self._empty_marks: dict[int, Array] = {}
        self._radii = np.hypot(*np.mgrid[-self._half : self._half + 1, -self._half : self._half + 1])

    def follow(self, frame: Array) -> bool:
        """Whether the board is found. `pose` and `view` are then up to date."""
        self._look(frame)
        if self._has_stayed():
            return True
        change = self._change(NEAR_MM)
        if change is None and (change := self._change(FAR_MM)) is None:
            return False
        self.pose = self.pose.moved(change)
        self._look(frame)
        return True

    def remember(self, number: int, changed: bool, empty: bool) -> None:
        """The socket is in plain view. Its picture is kept while it serves, since each new one adds a little drift."""
        if changed or self._shift(number, NEAR_MM) is None:
            self._marks[number] = self._mark(number)
        if empty:
            self._empty_marks[number] = self._marks[number]

    def looks_as_when_empty(self, number: int) -> bool | None:
        """None if the socket has not been seen empty since the board was put down."""
        if number not in self._empty_marks:
            return None
        within = self._radii < self._shapes.sockets[number].slots[0].reach_mm
        now, then = self._mark(number)[within], self._empty_marks[number][within]
        return bool(now @ then > EMPTY_LIKENESS * np.linalg.norm(now) * np.linalg.norm(then))

    def _look(self, frame: Array) -> None:
        self.view = self.pose.from_above(frame, 1)
        # Fine detail only, which shadows and exposure leave alone. The weights are uneven, so that hues differ too.
        light = cv2.transform(log_light(self.view), np.array([[0.15, 0.5, 0.35]], np.float32))
        self._detail = cv2.GaussianBlur(light, (3, 3), 0) - cv2.blur(light, (9, 9))

    def _mark(self, number: int) -> Array:
        return cut_out(self._detail, self._shapes.sockets[number].at, 1, self._half)

    def _shift(self, number: int, reach_mm: int) -> complex | None:
        around = cut_out(self._detail, self._shapes.sockets[number].at, 1, self._half + reach_mm)
        shift, likeness = best_shift(cv2.matchTemplate(around, self._marks[number], cv2.TM_CCORR_NORMED))
        return shift if likeness > LEAST_LIKENESS else None

    def _has_stayed(self) -> bool:
        stayed = moved = 0
        for _ in range(4 * SPOT_CHECKS):
            self._order.append(self._order.pop(0))
            if (shift := self._shift(self._order[-1], NEAR_MM)) is not None:
                stayed, moved = stayed + (abs(shift) < STILL_MM), moved + (abs(shift) >= STILL_MM)
            if stayed == SPOT_CHECKS or moved == 2:
                break
        return stayed == SPOT_CHECKS

    def _change(self, reach_mm: int) -> Array | None:
        shifts = {number: shift for number in self._order if (shift := self._shift(number, reach_mm)) is not None}
        if len(shifts) < min(LEAST_FOUND, len(self._order)):
            return None
        before = self._shapes.centres[list(shifts)]
        after = before + list(shifts.values())
        slid, agreeing = cv2.estimateAffinePartial2D(pairs(before), pairs(after), ransacReprojThreshold=AGREEMENT_MM)
        if slid is None or agreeing.sum() < min(LEAST_FOUND, len(self._order)):
            return None
        change = np.vstack([slid, [0, 0, 1]])
        # Only many sockets can tell that the board or the camera has tilted.
        if len(shifts) > max(8, len(self._order) / 2) and np.median(np.abs(project(change, before) - after)) > 0.12:
            tilted = cv2.findHomography(pairs(before), pairs(after), cv2.RANSAC, AGREEMENT_MM)[0]
            return change if tilted is None else np.asarray(tilted)
        return change
