"""How the light has changed since the board was first seen. The board's own face is the grey card."""

import numpy as np

from hardware.sensing.camera.colours import NOISE, size
from hardware.vision.imaging.pixels import Array

TINT_RATE = 0.05  # one socket may be tinted by a hand close by, so the light's colour is learnt from many
MOST_TINT = 0.13  # a hand close by, or its smear, tints the face by up to this
SHADES = (0.3, 2.5)


class BoardLight:
    """Undoes clouds, shadows, exposure and white balance, so that a set keeps its colour."""

    def __init__(self, sockets: int) -> None:
        self._first = np.full((sockets, 3), np.nan)  # the face around each socket, in the first light
        self._tint = np.zeros(3)
        self._level = 0.0

    def forget_places(self) -> None:
        """The board has been moved, so its sheen lies elsewhere."""
        self._first[:] = np.nan

    def could_be_face(self, colours: Array, sockets: slice = slice(None)) -> Array:
        """Which of these colours, by socket and sample, are the face's in some shade. All are, until it is known."""
        face = (self._first[sockets] * np.exp(self._level + self._tint))[:, None].astype(np.float32)
        shade = np.clip(np.einsum("...i,...i", colours, face) / (size(face) ** 2 + 1), *SHADES)
        return np.asarray(~(size(colours - shade[..., None] * face) > MOST_TINT * (shade * size(face) + 2 * NOISE)))

    def gain(self, number: int, face: Array) -> Array:
        """By how much each colour is now brighter at this socket."""
        if np.isnan(self._first[number, 0]):
            self._first[number] = face / np.exp(self._level + self._tint)
        first = self._first[number]
        level = float(np.log((face.sum() + NOISE) / (first.sum() + NOISE)))
        tint = np.log((face / np.exp(level) + NOISE) / (first + NOISE))
        self._tint += TINT_RATE * (tint - tint.mean() - self._tint)
        self._level += TINT_RATE * (level - self._level)
        return np.asarray(np.exp(level + self._tint))
