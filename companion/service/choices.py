"""Remembers how each game was last set up."""

from msgspec.structs import replace

from companion.games import all_games, game_named, stopwatch_games
from companion.games.core.setup import STOPWATCH, TAP, Setup
from companion.records.roster import name_key
from companion.referee.preparing import usual_setup


class Choices:
    """The set-up that was last asked for, of each game. It outlives a change of board."""

    def __init__(self, first_game: str, sensed: bool) -> None:
        self._sensed = sensed
        self._by_game: dict[str, Setup] = {}
        self._retired: dict[str, tuple[str, ...]] = {}  # by kind of board
        self.current = self.usual(first_game)

    def usual_inputs(self, game: str) -> tuple[str, ...]:
        """The inputs that a game starts with. A table with no sensors takes a stopwatch wherever that will do."""
        return (STOPWATCH if not self._sensed and game in stopwatch_games() else TAP,)

    def usual(self, game: str) -> Setup:
        return replace(usual_setup(game), inputs=self.usual_inputs(game))

    def last(self, game: str) -> Setup:
        return self._by_game.get(game) or self.usual(game)

    def remember(self, setup: Setup) -> None:
        self.current = self._by_game[setup.game] = setup
        self._retired[game_named(setup.game).board_kind] = setup.retired

    def retired_for(self, game: str) -> tuple[str, ...]:
        """The retired sockets of a game's board. A piece that is lost stays lost, whichever game is played."""
        return self._retired.get(game_named(game).board_kind, ())

    def take_over(self, earlier: "Choices", same_game: bool) -> None:
        """Copy the choices of a table on another board. If only one of them has sensors, inputs are chosen afresh."""
        self._retired |= earlier._retired
        for game, setup in earlier._by_game.items():
            same_sensing = earlier.usual_inputs(game) == self.usual_inputs(game)
            self._by_game[game] = setup if same_sensing else replace(setup, inputs=self.usual_inputs(game))
        if same_game:
            self.current = self.last(earlier.current.game)

    def next_game(self) -> Setup:
        names, current = list(all_games()), self.current
        setup = self.last(names[(names.index(current.game) + 1) % len(names)])
        if len(setup.players) == len(current.players) == 1:  # the same person plays on
            setup = replace(setup, players=current.players)
        return replace(setup, retired=self.retired_for(setup.game))

    def rename_player(self, name: str, new_name: str | None) -> None:
        """Rename a player in every remembered set-up, or remove the name if the new one is None."""

        def renamed(old: str) -> str:
            return new_name or "" if name_key(old) == name_key(name) else old

        for game, setup in self._by_game.items():
            players = tuple(
                replace(it, name=renamed(it.name), members=tuple(filter(None, map(renamed, it.members))))
                for it in setup.players
            )
            if len({name_key(it.name) for it in players if it.name}) < len(players):
                players = usual_setup(game).players
            self._by_game[game] = replace(setup, players=players, ghost=renamed(setup.ghost or "") or None)
