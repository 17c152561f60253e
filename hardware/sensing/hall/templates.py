"""The readings that a piece can give in a socket, as a mixture of Gaussians over its poses.

A template leaves the magnet's strength free, so that all slots of one geometry share the same templates.
"""

from collections.abc import Sequence
from enum import IntEnum
from functools import lru_cache
from itertools import combinations_with_replacement, product
from math import ceil
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hardware.base.magnets import Floats, disc_fields, piece_field
from hardware.sensing.hall.tuning import Tuning

NUDGES = np.array([0.05, 0.05, 0.05, 0.005, 0.005, 0.005])  # small changes of pose, to find a field's slopes
POSES_AT_ONCE = 64  # a ring's thousands of poses would need 40 MB of working arrays, which the process then keeps

# Single precision, because weighing a reading takes as long as fetching its templates from memory.
Singles = NDArray[np.float32]


def _disc_of_points(step: float, radius: float) -> Floats:
    line = np.arange(-round(radius / step), round(radius / step) + 1) * step
    return np.array([point for point in product(line, line) if np.hypot(*point) <= radius])


@lru_cache(maxsize=4)
def seated_grid(tuning: Tuning) -> Floats:
    """Where a seated magnet may be, around its calibrated place."""
    return _disc_of_points(tuning.grid_step_mm, tuning.grid_reach_mm)


def falloff(offsets_mm: Floats, spread_mm: float, tail: float) -> Floats:
    """How likely each offset in x and y is, against none: a Gaussian with heavier tails."""
    likelihoods: Floats = (1 + (offsets_mm**2).sum(axis=-1) / (tail * spread_mm**2)) ** (-(tail + 2) / 2)
    return likelihoods


class Stance(IntEnum):
    """The ways in which a piece can rest in or on a socket."""

    SEATED = 0
    LOOSE = 1  # on the rim, or on the board beside the socket
    STUCK = 2  # seated, with a second piece clinging to its top
    TILTED = 3  # one edge on the floor, and the other not yet pressed down


class Geometry(NamedTuple):
    """The sensors and magnets of one slot, and the distances between them."""

    sensors: tuple[tuple[float, float], ...]  # around the piece's calibrated place
    circle: tuple[int, float]
    magnets: tuple[str, ...]
    gap_mm: float
    thickness_mm: float
    depth_error_mm: float
    tuning: Tuning


class Block(NamedTuple):
    """The templates of one magnet in one stance, one a column."""

    poses: Singles
    cells: NDArray[np.intp]  # where each lies on the grid; one past its end for those that are not in the socket
    strength_filter: Singles  # a reading times this: the strength that fits best
    misfit_filter: Singles  # its `products` times this: the misfit left at that strength, over the tail
    information: Singles  # the inverse variance of that strength
    log_weights: Singles


class Templates:
    """The expected readings of one slot's piece, for each way in which it can rest."""

    def __init__(self, geometry: Geometry, noise: tuple[float, ...], own_magnet: str) -> None:
        self.blocks = list(product(Stance, geometry.magnets))
        if geometry.circle[0] > 1:  # a ring has many more poses, so its rare stances are left out
            self.blocks = [*product((Stance.SEATED, Stance.LOOSE), geometry.magnets), (Stance.TILTED, own_magnet)]
        blocks = [
            _block(geometry, noise, stance, magnet, wedged=stance == Stance.SEATED and magnet != own_magnet)
            for stance, magnet in self.blocks
        ]
        self.sizes = [len(block.cells) for block in blocks]
        self.starts = np.cumsum([0, *self.sizes[:-1]])
        self.columns = Block(*(np.concatenate(part, axis=-1) for part in zip(*blocks, strict=True)))


templates_for = lru_cache(maxsize=64)(Templates)


def free_field_tables() -> None:
    """Clear the cached field tables once all templates are built."""
    _block.cache_clear()
    _cloud.cache_clear()


def products(codes: Sequence[float]) -> list[float]:
    """Each code times itself and every later one."""
    return [first * second for first, second in combinations_with_replacement(codes, 2)]


class Cloud(NamedTuple):
    """Poses with the mean and the scatter of their readings, before sensor noise."""

    poses: Floats
    means: Floats
    covariances: Floats
    priors: Floats
    cells: NDArray[np.intp] | None = None


@lru_cache(maxsize=32)  # enough for one doubler, whose classifiers share them
def _cloud(geometry: Geometry, stance: Stance, magnet: str, wedged: bool) -> Cloud:
    if stance == Stance.SEATED:
        return _seated(geometry, magnet, wedged)
    return {Stance.LOOSE: _loose, Stance.STUCK: _stuck, Stance.TILTED: _tilted}[stance](geometry, magnet)


def _seated(geometry: Geometry, magnet: str, wedged: bool) -> Cloud:
    tuning, grid = geometry.tuning, seated_grid(geometry.tuning)
    height, error = geometry.gap_mm + wedged * tuning.wedged_mm, wedged * tuning.wedged_error_mm
    poses, errors = _poses(geometry, grid, height, tuning.ring_turns, tuning.grid_step_mm, error)
    turns = len(poses) // len(grid)
    cells = np.repeat(np.arange(len(grid)), turns)
    return Cloud(poses, *_spread(geometry, magnet, poses, errors), np.full(len(poses), 1 / turns), cells)


def _tilted(geometry: Geometry, magnet: str) -> Cloud:
    """A piece that went in edge first. Which edge is down matters only to a ring's magnets."""
    tuning, grid = geometry.tuning, seated_grid(geometry.tuning)
    ring, thickness = geometry.circle[0] > 1, geometry.thickness_mm
    near = np.flatnonzero(np.hypot(*grid.T) <= tuning.tilted_reaches_mm[ring])
    flat, errors = _poses(geometry, grid[near], geometry.gap_mm, tuning.ring_turns, tuning.grid_step_mm, 0.0)
    flat, errors = np.pad(flat, ((0, 0), (0, 2))), np.pad(errors, (0, 2))
    lifts = thickness * np.array(tuning.tilted_lift_shares)
    errors[2] = tuning.tilted_ring_error_mm if ring else tuning.tilted_lift_error_share * thickness
    errors[4:] = tuning.tilted_slope_shares[ring] * lifts.mean() / tuning.edge_mm
    if ring:
        angles = np.arange(tuning.tilted_ring_directions) * 2 * np.pi / tuning.tilted_ring_directions
        slopes = np.array([np.cos(angles), np.sin(angles)]).T / tuning.edge_mm
        moves = lifts.mean() * np.array([(0, 0, 1, 0, *slope) for slope in slopes])
    else:
        moves = np.outer(lifts, [0, 0, 1, 0, 0, 0])
    poses = (flat[:, None] + moves).reshape(-1, 6)
    means, covariances = _spread(geometry, magnet, poses, errors)
    if ring:
        higher = flat[:, None] + tuning.tilted_ring_higher_times * moves
        rise = piece_field(magnet, geometry.circle, np.array(geometry.sensors), higher).reshape(means.shape) - means
        covariances += rise[:, :, None] * rise[:, None]
    each = len(poses) // len(near)
    return Cloud(poses[:, :4], means, covariances, np.full(len(poses), 1 / each), np.repeat(near, each))


def _loose(geometry: Geometry, magnet: str) -> Cloud:
    tuning = geometry.tuning
    step = tuning.rim_steps_mm[geometry.circle[0] > 1]
    places, height = _disc_of_points(step, tuning.rim_reach_mm), geometry.gap_mm + geometry.thickness_mm
    poses, errors = _poses(geometry, places, height, tuning.rim_ring_turns, step, tuning.rim_height_error_mm)
    nearness = falloff(poses[:, :2], tuning.rim_spread_mm, tuning.rim_tail)
    return Cloud(poses, *_spread(geometry, magnet, poses, errors), nearness / nearness.sum())


def _stuck(geometry: Geometry, magnet: str) -> Cloud:
    step, reach = geometry.tuning.stuck_step_mm, geometry.tuning.stuck_reach_mm
    poses, errors = _poses(geometry, _disc_of_points(step, reach), geometry.gap_mm, 1, step, 0.0)
    means, covariances = _spread(geometry, magnet, poses, errors)
    above = poses + np.array([0, 0, geometry.thickness_mm, 0])
    sensors, copies = np.array(geometry.sensors), len(geometry.magnets)
    means = np.concatenate([means + piece_field(top, geometry.circle, sensors, above) for top in geometry.magnets])
    priors = np.full(len(means), 1 / len(means))
    return Cloud(np.tile(poses, (copies, 1)), means, np.tile(covariances, (copies, 1, 1)), priors)


@lru_cache(maxsize=128)
def _block(geometry: Geometry, noise: tuple[float, ...], stance: Stance, magnet: str, wedged: bool) -> Block:
    cloud = _cloud(geometry, stance, magnet, wedged)
    means, tuning = cloud.means, geometry.tuning
    variances = np.square(noise) + (tuning.gain_share * means) ** 2
    covariances = cloud.covariances + variances[:, :, None] * np.eye(len(noise)) + tuning.nearby_codes**2
    precisions = np.linalg.inv(covariances)
    weighted = np.einsum("kij,kj->ki", precisions, means)
    information = np.einsum("ki,ki->k", weighted, means)
    strength_filter = weighted / information[:, None]
    first, second = np.array(list(combinations_with_replacement(range(len(noise)), 2))).T
    misfit_filter = precisions[:, first, second] - weighted[:, first] * strength_filter[:, second]
    misfit_filter *= np.where(first == second, 1, 2) / tuning.reading_tail
    volume = np.linalg.slogdet(2 * np.pi * covariances)[1] + np.log(information)
    cells = np.full(len(means), len(seated_grid(tuning))) if cloud.cells is None else cloud.cells
    parts = cloud.poses, strength_filter, misfit_filter, information, np.log(cloud.priors) - volume / 2
    poses, *filters = (np.ascontiguousarray(part.T, np.float32) for part in parts)
    return Block(poses, cells, *filters)


def _poses(
    geometry: Geometry, places: Floats, height: float, ring_turns: int, step_mm: float, height_error_mm: float
) -> tuple[Floats, Floats]:
    """Poses on a grid, and how far each must spread to meet the next."""
    count, spread = geometry.circle[0], geometry.tuning.step_spread_share
    turns = ring_turns if count > 1 else 1
    turn_step = 2 * np.pi / count / turns
    poses = np.full((len(places), turns, 4), height)
    poses[..., :2], poses[..., 3] = places[:, None], np.arange(turns) * turn_step
    return poses.reshape(-1, 4), np.array([spread * step_mm, spread * step_mm, height_error_mm, spread * turn_step])


def _spread(geometry: Geometry, magnet: str, poses: Floats, errors: Floats) -> tuple[Floats, Floats]:
    """The mean reading of each pose, and its covariance under the pose's `errors` and those of the build."""
    batches = np.array_split(poses, ceil(len(poses) / POSES_AT_ONCE))
    means, covariances = zip(*(_spread_batch(geometry, magnet, batch, errors) for batch in batches), strict=True)
    return np.concatenate(means), np.concatenate(covariances)


def _spread_batch(geometry: Geometry, magnet: str, poses: Floats, errors: Floats) -> tuple[Floats, Floats]:
    tuning, steps = geometry.tuning, NUDGES[: len(errors)]
    nudges = np.vstack([np.zeros(len(steps)), np.diag(steps)])
    sensors = np.array(geometry.sensors)
    fields = disc_fields(magnet, geometry.circle, sensors, poses[:, None] + nudges)  # magnet, pose, nudge, sensor
    fields[:, :, 1:] = (fields[:, :, 1:] - fields[:, :, :1]) / steps[:, None]
    whole = fields.sum(axis=0)
    means, slopes = whole[:, 0], whole[:, 1:]
    # A magnet's depth mostly acts like strength, which calibration measured; only its change of shape is left.
    depth = slopes[:, 2] - means * ((slopes[:, 2] * means).sum(axis=1) / (means**2).sum(axis=1))[:, None]
    causes = [slopes * errors[:, None], geometry.depth_error_mm * depth[:, None]]
    if len(fields) > 1:
        causes += list(fields[:, :, :4] * np.array([tuning.ring_strength_share, *tuning.ring_places_mm])[:, None])
    scatter = np.concatenate(causes, axis=1)
    misplaced = tuning.sensor_place_mm**2 * (slopes[:, :2] ** 2).sum(axis=1)
    misplaced += (tuning.model_share * np.abs(means).max(axis=1, keepdims=True)) ** 2
    return means, scatter.transpose(0, 2, 1) @ scatter + misplaced[:, :, None] * np.eye(len(sensors))
