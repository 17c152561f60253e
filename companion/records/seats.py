"""A seat's run as it was played, and what people changed about it afterwards. Each change can be taken back."""

from collections.abc import Sequence
from typing import NamedTuple

import msgspec

from companion.games import all_games
from companion.games.core.setup import best
from companion.records.runs import UNMAPPED_SOURCES, PlayerRun, category_of, source_of, tie_unit

decode_run = msgspec.json.Decoder(PlayerRun).decode


class Seat(NamedTuple):
    """A row of the table `seats`."""

    game: int
    seat: int
    player: int | None
    given: int = 0  # the stamp of the last change of its player
    struck: bool = False
    score: int | None = None  # in place of the one that was measured
    admitted: bool = False  # it is ranked as if it had no marks
    amended: int = 0  # the stamp of the last change to the three above
    members: str = "[]"
    batch: str | None = None  # the import that brought it
    run: str | None = None  # None until the game is over

    @property
    def played(self) -> PlayerRun | None:
        return decode_run(self.run) if self.run else None


def amended(seats: Sequence[Seat]) -> dict[int, PlayerRun]:
    """The runs of one game as they stand now, by seat. Struck ones are among them."""
    runs = {seat.seat: with_changes(run, seat) for seat in seats if (run := seat.played)}
    corrected = len(runs) > 1 and any(seat.score is not None for seat in seats)
    if corrected and (game := all_games().get(next(iter(runs.values())).kind.game)):
        scores = {str(seat): run.score // tie_unit(game) for seat, run in runs.items() if run.score is not None}
        winners = best(scores, game.lowest_wins)
        return {seat: run._replace(won=str(seat) in winners) for seat, run in runs.items()}
    return runs


def with_changes(run: PlayerRun, seat: Seat) -> PlayerRun:
    """A run with its seat's changes. A correction drops the splits, and marks a run that sensors measured."""
    category = run.kind.category
    if seat.score is not None:
        run = run._replace(score=seat.score, finds=(), splits=())
        if source_of(category) not in UNMAPPED_SOURCES:
            category = category_of(source_of(category), [category.split(", ")[-1], "corrected"])
    if seat.admitted:
        category = category_of(source_of(category), [])
    return run if category == run.kind.category else run._replace(kind=run.kind._replace(category=category))
