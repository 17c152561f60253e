"""An event's tables, a run as one of them reports it, and what that amounts to after the host's changes."""

import re
from typing import Annotated, Literal, NamedTuple
from zlib import crc32

import msgspec
from msgspec import Meta, Struct

from companion.games import game_named
from companion.games.core.setup import MAX_NAME, STOPWATCH, Setup
from companion.records.record import OWN_TABLE, Source
from companion.records.runs import ANY_BOARD, TIE_MS, PlayerRun, RunKind, category_of, variant_of

USUAL_PIECES = 61
MAX_TABLES = 100  # that have a broker account
PHONE_TABLES = range(MAX_TABLES + 1, MAX_TABLES + 101)
Id = Annotated[str, Meta(pattern=r"^[0-9a-f]{1,64}\Z")]
Name = Annotated[str, Meta(max_length=MAX_NAME)]
Count = Annotated[int, Meta(ge=0, le=10**9)]


class Rules(Struct, frozen=True, forbid_unknown_fields=True):
    """The event's game."""

    game: Literal["countdown", "time"] = "countdown"
    seconds: Annotated[int, Meta(ge=1, le=3600)] = 120
    goal: Annotated[int, Meta(ge=0, le=1000)] = 30  # 0 for none

    def setup(self) -> Setup:
        return Setup(self.game, (), {"seconds": self.seconds} if self.game == "countdown" else {})


class Outcome(NamedTuple):
    """How far a run got within the time that the event allows."""

    pieces: int
    time_ms: int  # when the last of those pieces went in
    timed: bool  # False where there is only a count
    gave_up: bool  # it was stopped with nothing to show, by a person or by the time limit

    @property
    def merit(self) -> int:
        """A number by which runs are ranked, lowest first: the most pieces, and then the earlier last piece."""
        return self.time_ms // TIE_MS - self.pieces * 10**9


class RunReport(Struct, frozen=True, tag="result"):
    """A run at an event. A correction at the table is the same id with a higher revision."""

    id: Id
    revision: Count
    event: Id
    heat: Count | None
    player: Name
    rules: Rules
    over: bool  # False once a correction has reopened the game, or shown that it was no run
    pieces: Count
    time_ms: Count
    pajiggles: Count
    source: Annotated[Source, Meta(max_length=30)]
    marks: Annotated[tuple[Annotated[str, Meta(max_length=30)], ...], Meta(max_length=12)]
    layout: Id
    board: Name  # on a stopwatch, its size
    played_at: Annotated[str, Meta(max_length=40)]
    ticket: Count | None = None  # None if the host named the player
    again: bool = False  # the player says that they have played under this name before
    full: Count = 0  # how many pieces fill the board, if the table has said

    @property
    def board_pieces(self) -> int:
        size = re.fullmatch(r"(\d{1,4}) pieces", self.board) if self.source == STOPWATCH else None
        return int(size[1]) if size else self.full or max(self.pieces, USUAL_PIECES)

    def run(self) -> PlayerRun:
        """The ordinary run, for a host that has not seen the game itself."""
        rules, stopped = self.rules, "stopped" in self.marks
        score = self.pieces if rules.game == "countdown" else self.time_ms
        finished = not stopped and (rules.game == "countdown" or self.pieces >= max(self.full, 1))
        layout = f"{ANY_BOARD}pajaggle:{self.board_pieces}" if self.source == STOPWATCH else self.layout
        variant = variant_of(game_named(rules.game), rules.setup())
        kind = RunKind(rules.game, layout, variant, category_of(self.source, list(self.marks)))
        return PlayerRun(kind, 0, score if finished else None, False, self.pajiggles, (), ())

    def outcome(self, corrected: int | None) -> Outcome:
        """How far the run got, with the score that somebody has put in place of the measured one, if any."""
        allowed_ms, is_time = 1000 * self.rules.seconds, self.rules.game == "time"
        if corrected is None:
            gave_up = self.pieces == 0 and (is_time or "stopped" in self.marks)
            return Outcome(self.pieces, self.time_ms, is_time or self.source != STOPWATCH, gave_up)
        if not is_time:
            return Outcome(corrected, allowed_ms, False, False)
        in_time = corrected <= allowed_ms
        return Outcome(self.full or self.board_pieces, corrected, True, False) if in_time else Outcome(0, 0, True, True)


def signature(name: str, again: bool) -> int:
    """A number for a name that was typed at a table, so that the host can tell a change without keeping the name."""
    return 1 + crc32(f"{again} {name}".encode()) % 2**20


decode_report = msgspec.json.Decoder(RunReport).decode


def is_phone(table: int) -> bool:
    return table in PHONE_TABLES


def table_label(table: int) -> str:
    if is_phone(table):
        return f"Phone {table - MAX_TABLES}"
    return "Host's table" if table == OWN_TABLE else f"Table {table}"


def ticket_name(table: int, ticket: int) -> str:
    mark = "H" if table == OWN_TABLE else f"P{table - MAX_TABLES}" if is_phone(table) else table
    return f"Ticket {mark}-{ticket}"
