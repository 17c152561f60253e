"""A simulated reed tray."""

from hardware.base.errors import InputError
from hardware.drivers.reed_matrix import SWITCHES
from hardware.simulator.world import World

CHATTER_MS = 6.0


class SimulatedReeds:
    """Reed switches under a board: wired in a random order, and chattering as they close."""

    def __init__(self, world: World) -> None:
        if len(world.board.pieces) > SWITCHES:
            raise InputError(f"a reed tray has {SWITCHES} switches, and this board has more pieces")
        self._world = world
        self.switch_under = dict(zip(world.board.piece, world.rng.permutation(SWITCHES).tolist(), strict=False))
        self.closed: frozenset[int] = frozenset()

    def step(self, t_ms: float) -> None:
        self.closed = frozenset(
            self.switch_under[slot]
            for slot, age_ms in self._world.seated_slots(t_ms).items()
            if age_ms > CHATTER_MS or self._world.rng.random() < 0.7
        )
