"""Reading a video file, through the FFmpeg inside OpenCV."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Self

import cv2

from hardware.base.errors import InputError
from hardware.drivers.video_limits import MAX_VIDEO_BYTES, MAX_VIDEO_MINUTES, MAX_VIDEO_PIXELS, TOO_LARGE
from hardware.vision.imaging.pixels import Array

NOT_A_VIDEO = "this is not a video that can be read, or only part of one. Copy the whole MP4, MOV or WebM file again"
MISSING_MS = 2000.0  # a video that ends this much before it says it will is damaged
# Formats that hold their own pictures. FFmpeg would also follow a playlist to other files.
os.environ["OPENCV_FFMPEG_CAPTURE_OPTIONS"] = "format_whitelist;mov,matroska,avi,mpegts"
# What goes wrong is reported once, by us.
os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_ERROR)


class Video:
    """A video file, turned upright as a phone's rotation tag says. Its errors do not name the file."""

    def __init__(self, path: Path) -> None:
        with path.open("rb") as file:
            if file.seek(0, os.SEEK_END) > MAX_VIDEO_BYTES:
                raise InputError(TOO_LARGE)
        # Each decoding thread holds pictures of its own, so one thread keeps memory low.
        self._capture = capture = cv2.VideoCapture(str(path.resolve()), cv2.CAP_FFMPEG, [cv2.CAP_PROP_N_THREADS, 1])
        if not capture.isOpened():
            raise InputError(NOT_A_VIDEO)
        capture.set(cv2.CAP_PROP_ORIENTATION_AUTO, 1)
        self.size = (int(capture.get(cv2.CAP_PROP_FRAME_WIDTH)), int(capture.get(cv2.CAP_PROP_FRAME_HEIGHT)))
        count, rate = capture.get(cv2.CAP_PROP_FRAME_COUNT), capture.get(cv2.CAP_PROP_FPS)
        self.duration_ms = 1000 * count / rate if count > 0 and rate > 0 else 0.0  # 0 if the file does not say
        if self.duration_ms > MAX_VIDEO_MINUTES * 60_000 or self.size[0] * self.size[1] > MAX_VIDEO_PIXELS:
            capture.release()
            raise InputError(TOO_LARGE)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._capture.release()

    def frames(self, least_gap_ms: float = 0.0) -> Iterator[tuple[Array, float]]:
        """BGR pictures, each with its own time from the file, since phones film at a rate that varies."""
        t_ms, given_ms = 0.0, float("-inf")
        while self._capture.grab():
            t_ms = max(t_ms, self._capture.get(cv2.CAP_PROP_POS_MSEC))
            if t_ms > MAX_VIDEO_MINUTES * 60_000:
                raise InputError(TOO_LARGE)
            if t_ms > given_ms and t_ms - given_ms >= least_gap_ms:
                decoded, frame = self._capture.retrieve()
                if decoded:
                    given_ms = t_ms
                    yield frame, t_ms
        if given_ms < 0:
            raise InputError(NOT_A_VIDEO)
        if t_ms < 0.9 * self.duration_ms - MISSING_MS:
            raise InputError(
                f"the video breaks off after {t_ms / 1000:.0f} of its {self.duration_ms / 1000:.0f} seconds. "
                "Copy it from the camera again"
            )
