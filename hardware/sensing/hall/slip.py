"""Learns where the board lies in its dock."""

import numpy as np

from hardware.base.magnets import Floats
from hardware.sensing.hall.templates import falloff, seated_grid
from hardware.sensing.hall.tuning import Tuning


class Slip:
    """Where the board lies in its dock, learned from the pieces that are seated."""

    def __init__(self, drilling_mm: float, tuning: Tuning) -> None:
        self._tuning, grid = tuning, seated_grid(tuning)
        self._scatter = falloff(grid[:, None] - grid, max(drilling_mm, tuning.least_drilling_mm), tuning.drilling_tail)
        self._scatter /= self._scatter.sum(axis=0)
        self._unknown = 1 / (1 + (np.hypot(*grid.T) / tuning.dock_play_mm) ** tuning.dock_edge_power)
        self._unknown /= self._unknown.sum()
        self.reset()

    def reset(self) -> None:
        self._believe(self._unknown)

    def learn(self, places: Floats) -> None:
        """Take in one piece: the posterior over the grid of where its magnet is."""
        belief = self._belief * ((places / self._magnet_places) @ self._scatter)
        self._believe(self._doubted(belief, self._tuning.place_doubt_share))

    def move(self, shift_mm: Floats) -> None:
        """Follow a knock that moved the board by about this much."""
        grid = seated_grid(self._tuning)
        apart = ((grid[:, None] - grid - shift_mm) ** 2).sum(axis=2)
        belief = np.exp(-apart / (2 * self._tuning.knock_error_mm**2)) @ self._belief + 1e-12
        self._believe(self._doubted(belief, self._tuning.knock_doubt_share))

    def _doubted(self, belief: Floats, doubt: float) -> Floats:
        doubted: Floats = (1 - doubt) * belief / belief.sum() + doubt * self._unknown
        return doubted

    def _believe(self, belief: Floats) -> None:
        self._belief = belief
        self._magnet_places = self._scatter @ belief
        self.prior = np.append(self._magnet_places, 1.0).astype(np.float32)  # the last is for templates off the grid
