import numpy as np

from hardware.base.magnets import Floats
from hardware.sensing.hall.templates import GRID

DOCK_PLAY_MM = 1.0
# No piece may rule a place out for good: it may have been misread, or the board may creep.
DOUBT = 0.02
KNOCK_ERROR_MM, KNOCK_DOUBT = 0.25, 0.15


class Slip:
    """Where the board lies in its dock, learned from the pieces that are seated."""

    def __init__(self, drilling_mm: float) -> None:
        apart = ((GRID[:, None] - GRID[None]) ** 2).sum(axis=2)
        self._scatter = (1 + apart / (14 * max(drilling_mm, 0.3) ** 2)) ** -8  # a Gaussian with heavier tails
        self._scatter /= self._scatter.sum(axis=0)
        self._unknown = 1 / (1 + (np.hypot(*GRID.T) / (0.9 * DOCK_PLAY_MM)) ** 8)
        self._unknown /= self._unknown.sum()
        self.reset()

    def reset(self) -> None:
        self._believe(self._unknown)

    def learn(self, places: Floats) -> None:
        """Take in one piece: the posterior over the grid of where its magnet is."""
        belief = self._belief * ((places / self._magnet_places) @ self._scatter)
        self._believe((1 - DOUBT) * belief / belief.sum() + DOUBT * self._unknown)

    def move(self, shift_mm: Floats) -> None:
        """The board was knocked by about this much."""
        apart = ((GRID[:, None] - GRID[None] - shift_mm) ** 2).sum(axis=2)
        belief = np.exp(-apart / (2 * KNOCK_ERROR_MM**2)) @ self._belief + 1e-12
        self._believe((1 - KNOCK_DOUBT) * belief / belief.sum() + KNOCK_DOUBT * self._unknown)

    def _believe(self, belief: Floats) -> None:
        self._belief = belief
        self._magnet_places = self._scatter @ belief
        self.prior = np.append(self._magnet_places, 1.0).astype(np.float32)  # the last is for templates off the grid
