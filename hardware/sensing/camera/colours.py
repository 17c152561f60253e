"""Colours as a camera gives them, from 0 to 255, where shade scales all three parts alike."""

import numpy as np

from hardware.vision.imaging.pixels import Array

NOISE = 20.0  # added to a colour's size before dividing by it, so that noise in the dark counts for little
GAP_SHADE = 0.35  # the light that reaches the floor beside a piece
SHADE_WEIGHT = 0.35  # how much a change of brightness alone says about what a sample shows


def typical(colours: Array) -> Array:
    """The median, quickly."""
    return np.asarray(np.sort(colours, axis=0)[len(colours) // 2])


def size(colours: Array) -> Array:
    return np.asarray(np.sqrt(np.einsum("...i,...i", colours, colours)))


def unlike(colours: Array, colour: Array, darkest: float, brightest: float) -> Array:
    """How far each of `colours` is from `colour` in any shade between these two, as a share of its size."""
    square = float(colour @ colour)
    shade = np.minimum(np.maximum(colours @ colour / (square + 1), darkest), brightest)
    return np.asarray(size(colours - shade[..., None] * colour) / (np.maximum(shade, 0.7) * square**0.5 + 2 * NOISE))


def share_of(colours: Array, piece: Array, ground: Array) -> Array:
    """How much of each sample is piece rather than ground. Where their hues differ, shadows hardly count."""
    both = np.array([piece, ground], float)
    pull = (SHADE_WEIGHT * np.linalg.norm(both, axis=1).min()) ** 2 + 1  # towards shares that add up to one
    solve = np.linalg.inv(both @ both.T + pull + 1e-3 * np.eye(2))[0]
    shares = colours.reshape(-1, 3) @ (solve @ both).astype(np.float32) + np.float32(pull * solve.sum())
    return np.asarray(shares.reshape(colours.shape[:-1]))


def shadow_share(piece: Array, ground: Array) -> float:
    """How much like the piece the ground looks in deep shadow."""
    return min(max(float(share_of(GAP_SHADE * ground, piece, ground)), 0.0), 0.75)
