"""How hands move pieces: paths of timed poses (x, y, height above seated, turn)."""

from bisect import bisect_right
from math import pi
from typing import NamedTuple

import numpy as np

from hardware.base.board import Board, Point
from hardware.base.magnets import Floats

OUT_OF_REACH_MM = 45.0
LEAVING_MS = 60.0  # from the floor of a socket to its rim


class Manner(NamedTuple):
    """How untidily a piece finds its socket."""

    slide_from: Point | None = None
    twist_ms: float = 60.0
    rest_ms: float = 0.0  # left lying on the rim
    tilted_ms: float = 0.0  # it goes in edge first, and rests so for this long
    snug_ms: float = 0.0  # it does not fall, and takes this long to press home
    flex_mm: float = 0.0  # the finger that seats it bends the floor down


class Roughness(NamedTuple):
    """The shares of pieces that go in edge first, that are snug, and that are pressed until the floor bends."""

    tilted: float = 0.0
    snug: float = 0.0
    flexing: float = 0.0


TIDY = Roughness()


class Path:
    """The timed poses of one piece in a hand."""

    def __init__(self, t_ms: float, pose: Floats) -> None:
        self.times, self.poses = [t_ms], [pose]

    @property
    def end_ms(self) -> float:
        return self.times[-1]

    def then(self, duration_ms: float, pose: Floats) -> None:
        self.poses.append(pose)  # first, since a simulated camera may read the path from another thread
        self.times.append(self.end_ms + duration_ms)

    def at(self, t_ms: float) -> Floats:
        after = bisect_right(self.times, t_ms)
        if after in (0, len(self.times)):
            return self.poses[min(after, len(self.times) - 1)]
        if self.poses[after - 1] is self.poses[after]:
            return self.poses[after]
        share = (t_ms - self.times[after - 1]) / (self.times[after] - self.times[after - 1])
        return self.poses[after - 1] + share * (self.poses[after] - self.poses[after - 1])


def some_manner(board: Board, at: Point, rng: np.random.Generator, rough: Roughness = TIDY) -> Manner:
    """A random manner: often twisted on the rim, sometimes left lying there or slid over from nearby."""
    x, y = np.clip(at + rng.uniform(-70, 70, 2), 10, np.array(board.size_mm) - 10).tolist()
    manner = Manner(
        slide_from=(x, y) if rng.random() < 0.2 else None,
        twist_ms=rng.uniform(150, 700) if rng.random() < 0.45 else rng.uniform(20, 90),
        rest_ms=rng.uniform(300, 900) if rng.random() < 0.15 else 0,
    )
    if rough == TIDY:
        return manner
    return manner._replace(
        tilted_ms=rng.uniform(50, 400) * (rng.random() < rough.tilted),
        snug_ms=rng.uniform(80, 300) * (rng.random() < rough.snug),
        flex_mm=rng.uniform(0.1, 0.3) * (rng.random() < rough.flexing),
    )


def onto_rim(t_ms: float, at: Point, rim_mm: float, manner: Manner, rng: np.random.Generator) -> Path:
    turn = rng.uniform(0, 2 * pi)

    def on_rim(place: Point) -> Floats:
        return np.array([*(place + rng.normal(0, 0.7, 2)), rim_mm + abs(rng.normal(0, 0.15)), turn])

    landing = on_rim(manner.slide_from or at)
    path = Path(t_ms, landing + np.array([*rng.normal(0, 6, 2), OUT_OF_REACH_MM, 0]))
    path.then(rng.uniform(40, 120), landing + np.array([0, 0, 8, 0]))
    path.then(rng.uniform(40, 160), landing)
    if manner.slide_from:
        path.then(rng.uniform(200, 500), on_rim(at))
    for _ in range(wiggles := 1 + int(manner.twist_ms // 150)):
        turn += rng.normal(0, 0.5)
        path.then(manner.twist_ms / wiggles, on_rim(at))
    path.then(manner.rest_ms, path.poses[-1])
    return path


def drop_in(path: Path, at: Point, height_mm: float, manner: Manner, rng: np.random.Generator) -> None:
    rim = path.poses[-1]
    fall_ms, home = rng.uniform(15, 35), np.array([*(at + rng.normal(0, 0.12, 2)), height_mm, rim[3]])
    if manner.tilted_ms:
        tilted = np.array([*home[:2], height_mm + (rim[2] - height_mm) * rng.uniform(0.2, 0.5), rim[3]])
        path.then(rng.uniform(15, 35), tilted)
        path.then(manner.tilted_ms, tilted)
    path.then(manner.snug_ms or fall_ms, home)


def press(landed_ms: float, at: Point, depth_mm: float) -> Path:
    """The deepest point of the floor under a finger that follows a piece down and then lets go."""
    flat, bent = np.array([*at, 0, 0]), np.array([*at, -depth_mm, 0])
    path = Path(landed_ms - 20, flat)
    for duration_ms, pose in ((20, bent), (170, bent), (40, flat)):
        path.then(duration_ms, pose)
    return path


def take_away(path: Path, rim_mm: float, rng: np.random.Generator) -> None:
    pose = path.poses[-1]
    if pose[2] < rim_mm:
        path.then(LEAVING_MS, np.array([*pose[:2], rim_mm, pose[3]]))
    path.then(rng.uniform(250, 400), pose + np.array([*rng.normal(0, 6, 2), OUT_OF_REACH_MM, 0]))
