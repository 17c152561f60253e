"""The computer player, which also gives hints."""

import logging
import time
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Executor, Future
from itertools import count
from random import Random
from typing import Any

from msgspec.structs import replace

from companion.base.workers import MakeWorker
from companion.games.core.advised import AdvisedGame
from companion.service.table import Table

TOP_LEVEL = 3
THINKING_SECONDS = 0.95

log = logging.getLogger(__name__)


def think(
    game: type[AdvisedGame], position: object, level: int, seed: int, now: Callable[[], float] = time.perf_counter
) -> Any:
    rounds, until = count(1), now() + THINKING_SECONDS
    return game.search(position, lambda: next(rounds) < game.efforts[level] and now() < until, Random(seed))


class Opponent:
    """Thinks about the computer's move, or a hint, in a process of its own so that the timer never waits."""

    def __init__(self, table: Table, make_worker: MakeWorker, rng: Random) -> None:
        self._table, self._make_worker, self._rng = table, make_worker, rng
        self._worker: Executor | None = None
        self._thought: tuple[object, Future[Any]] | None = None
        self._earlier: dict[tuple[str, int], Any] = {}  # by game and seat

    def poll(self) -> bool:
        game = self._table.game
        if isinstance(game, AdvisedGame) and game.wants_advice():
            self._think_or_tell(game)
        return False

    def close(self) -> None:
        if self._worker:
            self._worker.shutdown(cancel_futures=True)

    def _think_or_tell(self, game: AdvisedGame) -> None:
        if self._thought and not self._thought[1].done():
            return
        thought, self._thought, seat = self._thought, None, (game.name, game.turn)
        try:
            if thought and thought[0] == game.position():  # or a correction came meanwhile
                self._earlier[seat] = found = thought[1].result()
                self._table.submit(replace(game.suggestion(found), t_ms=self._table.now_ms, player=game.mover))
            else:
                self._worker = self._worker or self._make_worker()
                level, seed = game.computer_level or TOP_LEVEL, self._rng.getrandbits(32)
                thinking = self._worker.submit(think, type(game), game.position(self._earlier.get(seat)), level, seed)
                self._thought = (game.position(), thinking)
        except BrokenExecutor as error:
            log.warning("The computer player's process ended, and is started again: %s", error)
            self._worker = None
