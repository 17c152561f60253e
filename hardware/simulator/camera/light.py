"""The room's light and the camera's sensor: clouds, shadows, glare, automatic exposure, blur and noise."""

import cv2
import numpy as np

from hardware.simulator.camera.studio import Bitmap, Shade, Studio

COARSE = 8  # light changes slowly across a picture, so it is worked out this many times smaller
CLOUD_EVERY_MS, CLOUD_FIRST_MS, CLOUD_LASTS_MS, CLOUD_EDGE_MS = 31_000, 9_000, 9_000, 1_500
CLOUD_TINT = np.array([0.8, 1.0, 1.15], np.float32)  # a cloud takes more red than blue
EXPOSURE_LAG_MS = 700.0
UNIT_GAIN = 128
NOISE_ROWS = 64


class Lighting:
    """Turns an evenly lit scene into what the sensor gives."""

    def __init__(self, studio: Studio, pixels_per_mm: float, rng: np.random.Generator) -> None:
        self._studio, self._rng, self._blur = studio, rng, studio.blur_mm * pixels_per_mm
        width, height = studio.size
        self.coarse_size = max(width // COARSE, 1), max(height // COARSE, 1)
        x, y = np.meshgrid(*(np.linspace(-1, 1, count, dtype=np.float32) for count in self.coarse_size))
        self._across, self._falloff = x, (1 - 0.07 * (x * x + y * y) + 0.06 * x)[..., None]
        spot = np.exp(-np.square(np.hypot((x - 0.2) * width, (y + 0.2) * height) / (110 * pixels_per_mm)))
        self._glare = self._enlarged(np.dstack([np.minimum(studio.glare * spot, 1) * 255] * 3))
        noise = rng.standard_normal((height + NOISE_ROWS, width, 3), np.float32) * studio.noise
        self._noise = np.rint(noise).astype(np.int8)
        self._gain, self._wanted = 1.0, 0.0

    def with_glare(self, board: Bitmap) -> Bitmap:
        return np.asarray(cv2.add(board, cv2.multiply(~board, self._glare, scale=1 / 255)), np.uint8)

    def shaded(self, scene: Bitmap, shadow: Bitmap, softness: float) -> Bitmap:
        """The scene with a soft shadow on it, which is given as a coarse mask."""
        soft = cv2.GaussianBlur(shadow, (0, 0), softness / COARSE).astype(np.float32) / 255
        return self._scaled(scene, np.dstack([1 - self._studio.shadows * soft] * 3))

    def exposed(self, scene: Bitmap, t_ms: float, elapsed_ms: float) -> Bitmap:
        light = self._falloff * (1 - self._studio.clouds * self._cloud(t_ms)[..., None] * CLOUD_TINT)
        seen = float((cv2.resize(scene, self.coarse_size, interpolation=cv2.INTER_NEAREST) * light).mean()) + 1
        self._wanted = self._wanted or seen
        # Like most webcams, it makes up for only a part of a change.
        self._gain += ((self._wanted / seen) ** 0.7 - self._gain) * (1 - np.exp(-elapsed_ms / EXPOSURE_LAG_MS))
        picture = self._scaled(scene, light * np.float32(self._gain * self._studio.brightness))
        if self._blur > 0.3:
            cv2.GaussianBlur(picture, (0, 0), self._blur, picture)
        row = self._rng.integers(NOISE_ROWS)
        return np.asarray(cv2.add(picture, self._noise[row : row + len(picture)], dtype=cv2.CV_8U), np.uint8)

    def _cloud(self, t_ms: float) -> Shade:
        """How much of a passing cloud lies over each part of the picture, from 0 to 1."""
        since_ms = (t_ms - CLOUD_FIRST_MS) % CLOUD_EVERY_MS - 500 * (self._across + 1)
        return np.asarray(np.clip(np.minimum(since_ms, CLOUD_LASTS_MS - since_ms) / CLOUD_EDGE_MS, 0, 1), np.float32)

    def _scaled(self, scene: Bitmap, gain: Shade) -> Bitmap:
        return np.asarray(cv2.multiply(scene, self._enlarged(gain * UNIT_GAIN), scale=1 / UNIT_GAIN), np.uint8)

    def _enlarged(self, coarse: Shade) -> Bitmap:
        return np.asarray(cv2.resize(cv2.convertScaleAbs(coarse), self._studio.size), np.uint8)
