"""All that a house game, a new input or a new output needs. These names stay put when the rest of the code moves."""

from companion.games.core.game import Game
from companion.games.core.moves import Move, Spot
from companion.games.core.setup import HouseRule, Setup
from companion.games.core.speed import SpeedGame
from companion.games.core.turns import TurnGame
from companion.games.core.words import listed, plural, spoken_time, wins
from companion.service.inputs.base import Abilities, Input, Needs, Problem
from hardware.base.board import Board
from hardware.base.errors import InputError
from hardware.base.events import Occupant, SlotEvent
from hardware.base.lights import Light
from hardware.drivers.buses import Buses
from hardware.drivers.outputs import Output

__all__ = [
    "Abilities", "Board", "Buses", "Game", "HouseRule", "Input", "InputError", "Light", "Move", "Needs", "Occupant",
    "Output", "Problem", "Setup", "SlotEvent", "SpeedGame", "Spot", "TurnGame", "listed", "plural", "spoken_time",
    "wins",
]  # fmt: skip
