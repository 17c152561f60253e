"""What spectators and listeners see of an event."""

from collections.abc import Mapping
from typing import Literal

from msgspec import Struct

from companion.event.bracket import Bout, BoutState
from companion.event.event import Event
from companion.event.heats import EventHeat
from companion.event.messages import Activity, Status
from companion.records.event_runs import EventRun, LeaderboardKind
from companion.records.guests import Entrant
from companion.records.reports import Rules, table_label

LEADERS, LEADERBOARDS = 100, 12


class PublicRun(Struct, frozen=True):
    """One run, and its place."""

    entrant: int
    name: str
    id: str
    table: int
    heat: int | None
    place: int | None
    pieces: int
    time_ms: int
    pajiggles: int
    reached_goal: bool
    category: str
    timed: bool  # False where there is only a count
    gave_up: bool


class PublicEvent(Struct, frozen=True):
    """The event's title, its rules and who waits to play."""

    id: str
    title: str
    open: bool
    rules: Rules
    walk_up: bool
    runs: int
    queue: list[str]


class PublicLeaderboard(Struct, frozen=True):
    """The best runs of one kind."""

    game: str
    seconds: int
    board: str | None  # None where all kinds are ranked together
    category: str
    entrants: int
    leaders: list[PublicRun]


class PublicTable(Struct, frozen=True):
    """What is going on at one table."""

    table: int
    label: str
    activity: Literal[Activity, "offline"]
    heat: int | None
    pieces: int
    entrant: int | None
    name: str | None
    on_stopwatch: bool  # so its pieces are not known during the run


class PublicSeat(Struct, frozen=True):
    """One table of a heat, and its run once that is in."""

    table: int
    label: str
    round: str | None
    entrant: int | None
    name: str | None
    run: PublicRun | None
    match: str | None


class PublicHeat(Struct, frozen=True):
    """The latest heat."""

    number: int
    state: Literal["called", "started", "ended"]
    rules: Rules
    seats: list[PublicSeat]


class PublicSide(Struct, frozen=True):
    """One of a match's two players."""

    entrant: int | None
    name: str | None
    run: PublicRun | None


class PublicMatch(Struct, frozen=True):
    """One match of the knockout."""

    id: str
    state: BoutState
    winner: int | None
    sides: list[PublicSide]


class PublicRound(Struct, frozen=True):
    """One round of the knockout."""

    title: str
    matches: list[PublicMatch]


class PublicBracket(Struct, frozen=True):
    """The knockout."""

    champion: str | None
    rounds: list[PublicRound]


class PublicTopics(Struct, frozen=True):
    """All that changes only with the event. Each field is a topic."""

    event: PublicEvent | None = None
    leaderboards: list[PublicLeaderboard] = []
    heat: PublicHeat | None = None
    bracket: PublicBracket | None = None


class PublicView:
    """Puts an event into those forms. Every name goes through `name`, so a hidden one stays hidden."""

    def __init__(self, event: Event, for_host: bool = False) -> None:
        self.event, self._for_host = event, for_host

    def name(self, entrant: Entrant) -> str:
        """The name to show. Only the host sees who is behind a number."""
        return (
            f"{entrant.name} ({entrant.shown})" if self._for_host and entrant.name != entrant.shown else entrant.shown
        )

    def topics(self) -> PublicTopics:
        event = self.event
        head, terms, heat, queue = event.head, event.terms, event.heats.last, event.queue[:LEADERS]
        about = (head.id, terms.title, head.open, terms.rules, terms.walk_up, event.runs_from.total())
        leaderboards = [self._leaderboard(kind) for kind in list(event.runs.kinds)[:LEADERBOARDS]]
        shown = PublicEvent(*about, [self.name(entrant) for entrant in queue])
        return PublicTopics(shown, leaderboards, self._heat(heat) if heat else None, self.bracket())

    def run(self, run: EventRun) -> PublicRun:
        entrant, outcome = self.event.entrants.of(run.player), run.outcome
        return PublicRun(
            entrant=entrant.number,
            name=self.name(entrant),
            id=run.key,
            table=run.table,
            heat=run.report.heat,
            place=self.event.runs.place(run),
            pajiggles=run.report.pajiggles,
            reached_goal=0 < run.report.rules.goal <= outcome.pieces,
            category=run.run.kind.category,
            **outcome._asdict(),
        )

    def bracket(self) -> PublicBracket | None:
        if not (rounds := self.event.rounds()):
            return None
        shown = [PublicRound(bouts[0].title, [self._match(bout) for bout in bouts]) for bouts in rounds]
        return PublicBracket(self._name_of(rounds[-1][0].winner), shown)

    def player_at(self, table: int, status: Status) -> tuple[int | None, str | None]:
        """The number and the name of whoever plays at a table, or has been called to it."""
        begun = self.event.player_at(table, status) if status.activity in ("playing", "finished") else None
        entrant = begun.number if begun else self.event.heats.seat(status.heat, table).entrant
        return entrant, self._name_of(entrant)

    def _name_of(self, entrant: int | None) -> str | None:
        return self.name(self.event.entrants[entrant]) if entrant else None

    def _leaderboard(self, kind: LeaderboardKind) -> PublicLeaderboard:
        runs = self.event.runs
        board, leaders = runs.board_of(kind.layout) or None, [self.run(run) for run in runs.leaders(kind, LEADERS)]
        return PublicLeaderboard(kind.game, kind.seconds, board, kind.category, len(runs.ranking(kind)), leaders)

    def _heat(self, heat: EventHeat) -> PublicHeat:
        seats = []
        for table, seat in sorted(heat.seats.items()):
            run = self.event.run_at(heat, table)
            entrant = self.event.entrants.of(run.player).number if run else seat.entrant
            shown = self.run(run) if run and run.counts else None
            if run or not seat.excused:
                who = (entrant, self._name_of(entrant))
                seats.append(PublicSeat(table, table_label(table), seat.title, *who, shown, seat.bout))
        return PublicHeat(
            heat.number, "ended" if heat.ended else "called" if heat.go_ms is None else "started", heat.rules, seats
        )

    def _match(self, bout: Bout) -> PublicMatch:
        sides = [
            PublicSide(side or None, self._name_of(side), self.run(run) if run else None)
            for side, run in zip(bout.sides, bout.runs, strict=True)
        ]
        return PublicMatch(bout.key, bout.state, bout.winner or None, sides)


def tables(view: PublicView | None, statuses: Mapping[int, Status | None]) -> list[PublicTable]:
    """What each table is doing. A status of None is a table that is out of touch."""

    def shown(table: int, status: Status | None) -> PublicTable:
        if status is None:
            return PublicTable(table, table_label(table), "offline", None, 0, None, None, False)
        who = view.player_at(table, status) if view else (None, None)
        return PublicTable(
            table, table_label(table), status.activity, status.heat, status.pieces, *who, status.on_stopwatch
        )

    return [shown(*it) for it in statuses.items()]
