"""Adds typed and imported results to the records, each only once."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import NamedTuple, get_args

from msgspec.structs import replace

from companion.games import game_named
from companion.games.core.setup import MAX_NAME, Player, Setup
from companion.games.core.view import Result
from companion.games.core.words import plural
from companion.records.games import Games
from companion.records.record import Record, Summary
from companion.records.roster import name_key
from companion.records.runs import ANY_BOARD, NAMED_BOARD, UNMAPPED_SOURCES, PlayerRun, RunKind, any_layout
from companion.settings import load_settings
from hardware.files import load_board
from hardware.model.board import Board, BoardKind

GAMES_AT_ONCE = 500  # a running table saves its own games in between


class IncomingRun(NamedTuple):
    """One player's result, on its way into the records."""

    player: Player
    score: int | None
    category: str = "typed"
    won: bool = False
    pajiggles: int = 0
    splits: tuple[int, ...] = ()


class IncomingGame(NamedTuple):
    """A game on its way into the records. Its id is the same whenever the same file is read."""

    id: str
    game: str
    played_at: datetime
    runs: list[IncomingRun]
    variant: str = ""
    board: str | None = None  # its name, in an export


def boards_in_use(folder: Path) -> dict[BoardKind, Board]:
    settings = load_settings(folder)
    return {kind: load_board(settings.board_path(folder, kind), kind) for kind in get_args(BoardKind)}


def batches(games: Sequence[IncomingGame]) -> Iterator[Sequence[IncomingGame]]:
    return (games[first : first + GAMES_AT_ONCE] for first in range(0, len(games), GAMES_AT_ONCE))


def outcome(added: int, games: Sequence[IncomingGame]) -> str:
    known = sum(len(game.runs) for game in games) - added
    return f"Added {plural(added, 'run')}." + (f" The records had {known} already." if known else "")


def known_runs(store: Games, games: Sequence[IncomingGame]) -> int:
    """How many of these runs the records have already."""
    stored = (game for game in games if store.db.execute("SELECT 1 FROM games WHERE id = ?", (game.id,)).fetchone())
    return sum(len(game.runs) for game in stored)


def add_games(store: Games, games: Sequence[IncomingGame], boards: Mapping[BoardKind, Board]) -> int:
    """In one transaction. Gives the number of runs that were new."""
    added = 0
    with store.db:
        for game in games:
            board = boards[game_named(game.game).board_kind]
            record, runs = _what_is_missing(store, game, board)
            if record and runs:
                for run in runs:
                    kind = RunKind(game.game, _layout(store, game, run, board), game.variant, run.category)
                    record = _with_run(record, run, kind)
                store.add(record)
                added += len(runs)
    return added


def _what_is_missing(store: Games, game: IncomingGame, board: Board) -> tuple[Record | None, list[IncomingRun]]:
    """A game that was played here is whole. One that came from one player's export may lack the others' runs."""
    query = "SELECT json_extract(summary, '$.source'), json_extract(summary, '$.setup.players') FROM games WHERE id = ?"
    stored = store.db.execute(query, (game.id,)).fetchone()
    if stored is None:
        played_at = game.played_at if game.played_at.tzinfo else game.played_at.astimezone()
        result = Result(True, {}, [], 0, 0, 0, [])
        summary = Summary(game.id, played_at.isoformat(timespec="seconds"), "typed", Setup(game.game, ()), result)
        return Record(summary, board, (), True), game.runs
    if stored[0] != "typed" or game.board is None:
        return None, []
    record = store.load(game.id)
    names = [name_key(player.name) for player in record.summary.setup.players]
    # Once a seat has changed its name, a run under another name may be that same run.
    changed = (
        record.amendments or record.shared_seats or names != [name_key(it["name"]) for it in json.loads(stored[1])]
    )
    return record, [] if changed else [run for run in game.runs if name_key(run.player.name) not in names]


def _layout(store: Games, game: IncomingGame, run: IncomingRun, board: Board) -> str:
    if game.board is None:
        return any_layout(board)
    if run.category.split(", ")[0] in UNMAPPED_SOURCES and (size := re.search(r"\d+", game.board)):
        return f"{ANY_BOARD}{board.kind}:{size[0]}"
    if game.board == board.name:
        return board.layout_key
    row = store.db.execute("SELECT layout FROM boards WHERE name = ? ORDER BY rowid DESC", (game.board,)).fetchone()
    return str(row[0]) if row else NAMED_BOARD + game.board


def _with_run(record: Record, run: IncomingRun, kind: RunKind) -> Record:
    setup, result, player = record.summary.setup, record.summary.result, run.player
    seat, shared, names = len(setup.players), dict(record.shared_seats), [name_key(it.name) for it in setup.players]
    if name_key(player.name) in names:  # two players of this game were merged
        shared[seat] = names.index(name_key(player.name))
        player = replace(player, name=f"{player.name[: MAX_NAME - 4]} ({seat + 1})")
    result = replace(
        result,
        finished=result.finished and run.score is not None,
        scores=result.scores | {player.name: run.score},
        winners=result.winners + [player.name] * run.won,
        pajiggles=result.pajiggles + run.pajiggles,
    )
    summary = replace(record.summary, setup=replace(setup, players=(*setup.players, player)), result=result)
    runs = (*record.runs, PlayerRun(kind, seat, run.score, run.won, run.pajiggles, (), run.splits))
    return replace(record, summary=summary, runs=runs, shared_seats=shared)
