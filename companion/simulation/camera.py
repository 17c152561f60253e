"""The camera of the simulator. This module needs the extra `camera`."""

from collections.abc import Callable

from companion.games.core.setup import COLOURS
from hardware.simulator.camera.camera import SimulatedWebcam
from hardware.simulator.camera.studio import Studio
from hardware.simulator.world import World

# A pale board, so that a set in each player's colour stands out on it.
STUDIO = Studio(
    board=(205, 205, 200),
    table=(120, 88, 60),
    sets=tuple((red, green, blue) for red, green, blue in (bytes.fromhex(it[1:]) for it in COLOURS.values())),
)


def webcam_over(world: World, now_ms: Callable[[], float], seed: int) -> SimulatedWebcam:
    return SimulatedWebcam(world, now_ms, STUDIO, seed)
