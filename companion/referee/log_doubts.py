"""Queries a typed log whose names or times are probably not what its writer meant."""

import re
from itertools import groupby

from companion.games.core.game import Game
from companion.referee.log_rows import Row
from companion.referee.sheets import LONGEST_MS, POINT_FOR_COLON, QUICKEST_PIECE_MS, check_minutes_are_not_hours
from companion.referee.spellings import check_spellings
from hardware.base.errors import InputError

SEATING = ("join", "start", "deal", "side")  # nobody has such a row by a slip of the pen
FEW_PIECES = 5  # up to so many can go in as one handful
BRISK_PIECE_MS = 1000  # minutes written with a point always read as quicker than this
LONG_WAIT_MS = 600_000
MAX_NAMES = 20  # more are too many for any game, and each pair costs a pass through the rows


def check_names(rows: list[Row], game: type[Game]) -> None:
    first_rows: dict[str, int] = {}
    for row in rows:
        if row.player and len(first_rows) < MAX_NAMES:
            first_rows.setdefault(row.player, row.number)

    def seem_two(one: str, other: str) -> bool:
        if len(first_rows) <= game.player_limits[0]:
            return True
        if game.takes_turns:  # the referee goes on to check every turn
            turns = [name for name, _ in groupby(row.player for row in rows if row.player)]
            return min(turns.count(one), turns.count(other)) > 1 and abs(turns.count(one) - turns.count(other)) <= 1
        own, others = (
            {row.piece for row in rows if row.player == name and row.action == "place"} for name in (one, other)
        )
        return len(own & others) > max(1, min(len(own), len(others)) // 2)  # each has a set

    declared = {row.player for row in rows if row.player and row.action in SEATING}
    check_spellings(first_rows, declared, seem_two, "give each a row with the action join")


def check_times(rows: list[Row], game: Game) -> None:
    """Refuse times that were probably mistyped. The rows are those of play, in the order of their times."""
    check_minutes_are_not_hours((row.number, row.time) for row in rows)
    _check_waits(rows)
    began_ms, runs = 0.0, dict[str | None, list[Row]]()
    for row in rows:
        if row.action == "start":
            began_ms = (row.t_ms or 0) + game.lead_in_ms
        elif row.action == ("finish" if game.on_stopwatch else "place") and (row.t_ms or 0) >= began_ms:
            runs.setdefault(row.player, []).append(row._replace(t_ms=(row.t_ms or 0) - began_ms))
    share = len(game.slots) // (len(game.players) if game.boards == "one" else 1)
    for run in runs.values():
        _check_pace(max(run, key=lambda row: row.t_ms or 0), share if game.on_stopwatch else len(run), rows)


def _check_waits(rows: list[Row]) -> None:
    before_ms, paused = 0.0, False
    for place, row in enumerate(rows):
        t_ms = row.t_ms or 0
        longest_ms = LONGEST_MS if place <= FEW_PIECES else min(LONGEST_MS, max(LONG_WAIT_MS, 5 * before_ms))
        if t_ms - before_ms >= longest_ms and not paused and row.action != "start":
            raise InputError(
                f"row {row.number}: the time {row.time} comes after {(t_ms - before_ms) / 60_000:.0f} minutes in which "
                "nothing happened; times are seconds or minutes:seconds from the start, and a break needs a pause row"
            )
        before_ms, paused = t_ms, row.action == "pause" or (paused and row.action != "resume")


def _check_pace(last: Row, pieces: int, rows: list[Row]) -> None:
    run_ms = last.t_ms or 0
    if pieces > 2 and run_ms < BRISK_PIECE_MS * pieces and (typed := _point_for_colon(rows)):
        raise InputError(
            f"row {typed.number}: the time {typed.time} reads as seconds, which makes {pieces} pieces in "
            f"{run_ms / 1000:g} seconds; did you mean {re.sub('[.,]', ':', typed.time)}? "
            "Write minutes with a colon, or seconds with three decimals"
        )
    if pieces > FEW_PIECES and run_ms < QUICKEST_PIECE_MS * pieces:
        raise InputError(
            f"row {last.number}: nobody seats {pieces} pieces in {run_ms / 1000:g} seconds; "
            "write times as 6:12, 5:31.5 or seconds"
        )


def _point_for_colon(rows: list[Row]) -> Row | None:
    """The last time such as 5.05, if all could be minutes and seconds. A spreadsheet shortens 5.10 to 5.1."""
    if not all(re.fullmatch(r"(-?\d+([.,][0-5]\d?)?)?", row.time) for row in rows):
        return None
    points = ((row, POINT_FOR_COLON.fullmatch(row.time)) for row in reversed(rows))
    return next((row for row, parts in points if parts and parts[2] not in ("00", "50")), None)
