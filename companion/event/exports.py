"""An event's results as CSV or JSON. A hidden name stays hidden."""

from typing import Literal

import msgspec

from companion.event.event import Event, Head
from companion.event.public import PublicView
from companion.games.core.words import plural
from companion.records.documents import EVENTS
from companion.records.event_runs import EventRun
from companion.records.exports import as_csv
from companion.records.games import Games
from hardware.base.errors import InputError

FORMAT = 1
ExportFormat = Literal["csv", "json"]
COLUMNS = (
    *("played_at", "entrant", "name", "table", "heat", "round", "game", "seconds", "board", "category", "counts"),
    *("place", "pieces", "time_ms", "pajiggles", "reached_goal", "id", "finished", "score"),
)


def export(games: Games, kind: ExportFormat, earlier: int = 0, event_id: str | None = None) -> bytes:
    """Export the event that has this id. Without one, `earlier` counts back from the latest."""
    heads = sorted(games.documents.read(EVENTS, Head).values(), key=lambda head: head.opened_at)
    if not (heads := [head for head in heads if event_id in (None, head.id)]):
        raise InputError("there is no such event" if event_id else "no event has been held here")
    if earlier >= len(heads):
        raise InputError(f"this computer has hosted {plural(len(heads), 'event')}")
    view = PublicView(event := Event(games, heads[-1 - earlier]))
    rows = [_row(view, run) for run in event.runs.all()]
    if kind == "csv":
        return as_csv(COLUMNS, (row.values() for row in rows))
    return msgspec.json.encode({"format": FORMAT, "title": event.terms.title, "runs": rows, "bracket": view.bracket()})


def _row(view: PublicView, run: EventRun) -> dict[str, object]:
    facts = msgspec.structs.asdict(view.run(run)) | {
        "played_at": run.report.played_at,
        "round": view.event.seat_of(run).title,
        "game": run.report.rules.game,
        "seconds": run.report.rules.seconds,
        "board": view.event.runs.board_of(run.run.kind.layout),
        "counts": run.counts,
        "finished": run.run.score is not None,
        "score": run.run.score,
    }
    return {column: facts[column] for column in COLUMNS}
