"""Simulated trays and players, with the real service running on them."""

from collections.abc import Callable
from typing import Any, NamedTuple

from companion.program.running import Simulator
from companion.simulation.pajaggle.live import LiveSimulator
from companion.simulation.pajaggle.players import Players
from companion.simulation.rig import Rig, SimulatedPlayers
from companion.simulation.triazzle.live import LiveTriazzle
from companion.simulation.triazzle.players import TriazzlePlayers
from companion.simulation.triazzle.rig import TriazzleRig
from hardware.base.board import Board


class Simulation(NamedTuple):
    """One family's simulator. The players and the page's simulator each take that family's rig."""

    rig: type[Rig]
    players: Callable[[Any], SimulatedPlayers]
    live: Callable[[Any], Simulator]
    trays: tuple[str, ...]  # the kinds that it simulates, the usual one first


def simulation_of(board: Board) -> Simulation:
    if board.kind == "triazzle":
        return Simulation(TriazzleRig, TriazzlePlayers, LiveTriazzle, trays=("hall",))
    return Simulation(Rig, Players, LiveSimulator, trays=("hall", "reed", "camera"))
