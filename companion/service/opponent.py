"""Has the computer think about its move, or a hint, in a process of its own so that the timer never waits."""

import time
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Executor, Future
from itertools import count
from random import Random

from companion.games.core.moves import Move, Spot
from companion.games.core.strategy import StrategyGame
from companion.practice.position import Position, Search
from companion.service.table import Table
from companion.service.workers import MakeWorker

# Rounds of eight playouts. The top level stops at the time limit instead, on any but a fast machine.
EFFORT = {1: 2, 2: 25, 3: 2000}
TOP_LEVEL = 3
THINKING_SECONDS = 0.97
SHOWN_MS = 700  # before a tapped board takes the computer's move


def think(
    search: Search, position: Position, level: int, seed: int, now: Callable[[], float] = time.perf_counter
) -> str:
    rounds, until = count(1), now() + THINKING_SECONDS
    return position.sockets[search(position, lambda: next(rounds) < EFFORT[level] and now() < until, Random(seed))]


class Opponent:
    def __init__(self, table: Table, make_worker: MakeWorker, rng: Random) -> None:
        self._table, self._make_worker, self._rng = table, make_worker, rng
        self._worker: Executor | None = None
        self._thought: tuple[Position, Future[str]] | None = None

    def poll(self) -> bool:
        table, game = self._table, self._table.game
        if (
            not isinstance(game, StrategyGame)
            or not game.accepts(Move(table.now_ms, "suggest"))
            or game.waits_for_board()
        ):
            return False
        if game.suggested:
            if game.computer_level and not table.trays and table.now_ms - game.now_ms >= SHOWN_MS:
                table.tap(Spot(0, game.suggested), None)
        elif game.computer_level or game.hint_wanted:
            self._think_or_tell(game)
        return False

    def close(self) -> None:
        if self._worker:
            self._worker.shutdown(cancel_futures=True)

    def _think_or_tell(self, game: StrategyGame) -> None:
        if self._thought and not self._thought[1].done():
            return
        position, thought, self._thought = game.position(), self._thought, None
        try:
            if thought and thought[0] == position:  # or a correction came meanwhile
                socket = thought[1].result()
                slot = next(slot for slot in game.open_slots() if game.board.piece[slot].socket == socket)
                self._table.submit(Move(self._table.now_ms, "suggest", slot, player=game.mover))
            else:
                self._worker = self._worker or self._make_worker()
                level, seed = game.computer_level or TOP_LEVEL, self._rng.getrandbits(32)
                self._thought = (position, self._worker.submit(think, type(game).search, position, level, seed))
        except BrokenExecutor:
            self._worker = None
