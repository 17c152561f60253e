"""Finds the games: every named subclass of `Game` in this package, or in a module that an entry point names."""

import inspect
import logging
import pkgutil
from collections.abc import Sequence
from functools import cache
from importlib.metadata import entry_points
from numbers import Real

from companion.games.core.game import Game
from companion.games.core.setup import STOPWATCH, Setup
from hardware.base.errors import InputError

ENTRY_POINTS = "pajaggle.games"
REQUIRED: dict[str, type] = {
    "name": str,
    "title": str,
    "how_to_play": str,
    "score_unit": str,
    "player_limits": Sequence,
    "menu_order": Real,
}

log = logging.getLogger(__name__)


@cache
def _game_classes() -> list[type[Game]]:
    """Every subclass of `Game` that can be loaded, the built-in ones first."""
    inside = sorted(pkgutil.iter_modules(__path__, f"{__name__}."), key=lambda module: not module.ispkg)
    names = [f"{module.name}:" for module in inside]
    found = [game for name in names for game in _games_in(name)]
    for point in entry_points(group=ENTRY_POINTS):
        found += (own := _games_in(f"{point.module}:{point.attr or ''}"))
        if own and not any("name" in vars(game) for game in own):
            log.error("%s holds no game: a game's class needs a `name` of its own", point.module)
    return list(dict.fromkeys(found))


def _games_in(name: str) -> list[type[Game]]:
    try:
        found = pkgutil.resolve_name(name)
    except Exception:  # a house game may raise anything
        log.exception("The games in %s are left out, since it failed to load", name.rstrip(":"))
        return []
    values = vars(found).values() if inspect.ismodule(found) else [found]
    own = [value for value in values if isinstance(value, type) and issubclass(value, Game)]
    inner = pkgutil.iter_modules(getattr(found, "__path__", []), name.replace(":", "."))
    return own + [game for module in inner if "__main__" not in module.name for game in _games_in(f"{module.name}:")]


def _fault_of(game: type[Game]) -> str | None:
    if lacking := [*(key for key in REQUIRED if not hasattr(game, key)), *sorted(game.__abstractmethods__)]:
        return f"it lacks {', '.join(lacking)}"
    wrong = (key for key, kind in REQUIRED.items() if not isinstance(getattr(game, key), kind))
    return next((f"its {key} must be of type {REQUIRED[key].__name__}" for key in wrong), None)


@cache
def all_games() -> dict[str, type[Game]]:
    """The games by name, in the menu's order. A class with no `name` of its own is only a base for others."""
    games: dict[str, type[Game]] = {}
    for game in (game for game in _game_classes() if "name" in vars(game)):
        if fault := _fault_of(game) or (games.setdefault(game.name, game) is not game and "another game has that name"):
            log.error("The game %s in %s is left out: %s", game.name, game.__module__, fault)
    return dict(sorted(games.items(), key=lambda item: (item[1].menu_order, item[0])))


@cache
def stopwatch_games() -> dict[str, type[Game]]:
    """The games that can be played when only the time is known, each as it is played then."""
    return {game.name: game for game in _game_classes() if game.on_stopwatch and hasattr(game, "name")}


def game_for(setup: Setup) -> type[Game]:
    game = game_named(setup.game)
    if STOPWATCH in setup.inputs and game.name not in stopwatch_games():
        raise InputError(f"{game.title} cannot be played on a stopwatch")
    return stopwatch_games()[game.name] if STOPWATCH in setup.inputs else game


def game_named(name: str) -> type[Game]:
    if name not in all_games():
        raise InputError(f"there is no game named {name!r}; the games are {', '.join(all_games())}")
    return all_games()[name]
