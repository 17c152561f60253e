"""The records as CSV or JSON."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

import msgspec

from companion.records.games import Games
from companion.records.guests import Guests
from companion.records.livesplit import livesplit
from companion.records.roster import AT_HOME
from companion.records.statistics import decode_splits
from companion.records.store import reading
from companion.referee.log_rows import as_text
from hardware.base.errors import InputError

FORMAT = 1
LISTED_NAMES = 20
ExportFormat = Literal["csv", "json", "lss"]
COLUMNS = (
    *("played_at", "player", "game", "variant", "board", "category", "finished", "score", "won", "pajiggles"),
    *("splits_ms", "game_id", "race_ms"),
)


class Wanted(NamedTuple):
    """Which runs to export."""

    player: str | None = None
    category: str | None = None
    guests: bool = False  # the runs of events' guests too, and a column that names the event


def export(store: Games, kind: ExportFormat, wanted: Wanted = Wanted()) -> bytes:  # noqa: B008 - a tuple
    category = wanted.category and " ".join(wanted.category.casefold().split())
    _check_choice(store, wanted.player, category)
    player = store.roster.find(wanted.player) if wanted.player else None
    if kind == "lss":
        return livesplit(store, player, category)
    columns, rows = (*COLUMNS, "event") if wanted.guests else COLUMNS, _rows(store, player, category, wanted.guests)
    if kind == "json":
        return msgspec.json.encode({"format": FORMAT, "runs": [dict(zip(columns, row, strict=True)) for row in rows]})
    return as_csv(columns, rows)


def export_file(path: Path, kind: ExportFormat, wanted: Wanted) -> bytes:
    with reading(path) as games:
        return export(games, kind, wanted)


def as_csv(columns: Sequence[str], rows: Iterable[Iterable[object]]) -> bytes:
    """A file that a spreadsheet opens with its text as text."""

    def cell(value: object) -> object:
        if isinstance(value, tuple):
            return " ".join(map(str, value))
        return as_text(value) if isinstance(value, str) else value

    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(columns)
    writer.writerows(map(cell, row) for row in rows)
    return text.getvalue().encode("utf-8-sig")  # the mark tells spreadsheets the encoding


def _check_choice(store: Games, player: str | None, category: str | None) -> None:
    if player and store.roster.find(player) is None:
        names = [known.name for known in store.roster.players(LISTED_NAMES + 1)]
        listed = ", ".join(names[:LISTED_NAMES]) + (" and more" if len(names) > LISTED_NAMES else "")
        raise InputError(f"there is no player called {player}; the players are: {listed or 'none yet'}")
    query = "SELECT DISTINCT category FROM kinds WHERE EXISTS (SELECT 1 FROM runs WHERE kind = kinds.id) ORDER BY 1"
    if category is not None and category not in (categories := [found for (found,) in store.db.execute(query)]):
        listed = ", ".join(f'"{found}"' for found in categories)
        raise InputError(f"no run has the category {category!r}; the categories are: {listed or 'none yet'}")


def _rows(store: Games, player: int | None, category: str | None, guests: bool) -> Iterator[tuple[object, ...]]:
    boards, name_in = store.board_names(), cache(store.name_in)
    title = cache(lambda event: event and Guests(store.db, event).terms.title)
    rows = store.db.execute(
        "SELECT games.played_at, player, kinds.game, variant, layout, category, score, won, pajiggles, splits, "
        "games.id, race_ms, runs.event FROM games CROSS JOIN runs ON runs.game = games.number "
        "JOIN kinds ON kind = kinds.id LEFT JOIN players ON player = players.id WHERE ifnull(?1, player) IS player "
        f"AND ifnull(?2, category) = category AND (?3 OR players.{AT_HOME}) ORDER BY added, games.number, seat",
        (player, category, guests),
    )
    for played_at, who, game, variant, layout, found, score, won, pajiggles, splits, *more, event in rows:
        outcome = (score is not None or bool(won), score, bool(won), pajiggles, decode_splits(splits), *more)
        yield (played_at, name_in(event, who), game, variant, boards[layout], found, *outcome, *[title(event)] * guests)
