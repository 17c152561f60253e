"""What the host of an open event wants of one table, and what it tells the table's player."""

from companion.event.event import Event
from companion.event.messages import HeatCall, Orders, Status
from companion.records.event_runs import EventRun
from companion.records.guests import is_ticket
from companion.records.runs import mark_of


def orders_for(event: Event, table: int, status: Status) -> Orders:
    call, heat, terms = None, event.heats.current, event.terms
    if heat and table in heat.tables and not event.run_at(heat, table):
        seat = heat.seats[table]
        name = event.entrants[seat.entrant].shown if seat.entrant else None
        call = HeatCall(heat.number, seat.title or f"Heat {heat.number}", name, heat.rules, heat.go_ms, heat.epoch)
    run = event.runs.at(table, status.result) if status.result else None
    player, namesake = event.player_at(table, status), event.namesake(status.player)
    # So that a table shows its player as the television does, after a rename or with names hidden.
    shown = player.shown if player else status.player
    if not player and (namesake.shown != namesake.name if namesake else terms.anonymous and not is_ticket(shown)):
        shown = "New player"
    return Orders(
        event=event.head.id,
        title=terms.title,
        rules=terms.rules,
        walk_up=terms.walk_up,
        call=call,
        aliases={status.player: shown} if status.player or player else {},
        standing=(run.report.id, _standing(event, run)) if run else None,
        runs=event.runs_from[table],
        demonstration=event.head.demonstration,
        outcome=run.outcome if run else None,
        name_in_use=namesake is not None and namesake != player,
    )


def _standing(event: Event, run: EventRun) -> str:
    kind, place = event.runs.kind_of(run), event.runs.place(run)
    corrected = "The host has corrected it. " * (run.seat.score is not None)
    if run.seat.struck:
        return "The host has struck this run out."
    if place and (mark := mark_of(kind.category)):
        return f"{corrected}This run was {mark}, so it is ranked apart unless the host admits it."
    among = "" if kind.category in ("clean", "stopwatch") else f" ({kind.category})"
    return corrected + (f"Place {place} of {len(event.runs.ranking(kind))}{among}." if place else "")
