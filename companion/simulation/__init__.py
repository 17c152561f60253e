"""Simulated trays and players, with the real service running on them."""

from collections.abc import Callable
from pkgutil import resolve_name
from typing import Any, NamedTuple, Protocol

from companion.program.families import family_of
from companion.program.running import Simulator
from companion.simulation.rig import Rig
from hardware.base.board import Board


class SimulatedPlayers(Protocol):
    """Players who play the game on a rig's table to its end."""

    @property
    def done(self) -> bool: ...

    def truth(self) -> dict[str, object]:
        """Figures from what the simulated hands did, not from anything sensed."""


class Simulation(NamedTuple):
    """One family's simulator. The players and the page's simulator each take that family's rig."""

    rig: type[Rig]
    players: Callable[[Any], SimulatedPlayers]
    live: Callable[[Any], Simulator]
    trays: tuple[str, ...]  # the kinds that it simulates, the usual one first


def simulation_of(board: Board) -> Simulation:
    simulation: Simulation = resolve_name(family_of(board.kind).simulation)
    return simulation
