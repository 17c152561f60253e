"""All that a house game or a new source of events needs. These names stay put when the rest of the code moves."""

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

__all__ = [
    "Abilities", "Board", "Game", "HouseRule", "Input", "InputError", "Light", "Move", "Needs", "Occupant", "Problem",
    "Setup", "SlotEvent", "SpeedGame", "Spot", "TurnGame", "listed", "plural", "spoken_time", "wins",
]  # fmt: skip
