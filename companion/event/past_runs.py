"""The runs that have left a table's screen. A name or a stop may still come for them."""

from msgspec.structs import replace

from companion.event.attempt import Attempt
from companion.event.memory import TableMemory, table_section
from companion.event.uplink import Outbox
from companion.records.record import Record
from companion.records.reports import RunReport, ticket_name
from companion.records.writer import RecordWriter
from companion.service.controls import late_finish
from companion.service.saving import SavedGame
from companion.service.table import Table
from hardware.base.errors import InputError

KEPT = 10
NAMED_ALREADY = "That run has a name already. The host can change it."


class PastRuns:
    """One table's last few runs."""

    def __init__(self, table: int, store: TableMemory, outbox: Outbox, writer: RecordWriter, at: Table) -> None:
        self._table, self._store, self._outbox, self._writer, self._at = table, store, outbox, writer, at
        self._section = table_section("past", table)
        self._attempts = {it.game_id: it for it in store.read(self._section, Attempt)}

    def add(self, attempt: Attempt) -> None:
        self._attempts[attempt.game_id] = attempt
        self._store.put(self._section, attempt.game_id, attempt)
        self.forget(keep=KEPT)

    def forget(self, keep: int = 0) -> None:
        for game_id in list(reversed(self._attempts))[keep:]:
            del self._attempts[game_id]
            self._store.put(self._section, game_id, None)

    def load(self, game_id: str) -> Record:
        return self._writer.ask(lambda store: store.load(game_id)).result()

    def sign(self, ticket: int, name: str, again: bool) -> None:
        for attempt in reversed(self._attempts.values()):
            if (result := attempt.reported) and result.ticket == ticket:
                if name and result.player not in (name, ticket_name(self._table, ticket)):
                    raise InputError(NAMED_ALREADY)
                return self._report(attempt, replace(result, player=name or result.player, again=again))
        raise InputError("That run was too long ago to be named here. The host can give it to you.")

    def finish(self, game_id: str, t_ms: int) -> bool:
        """Take a stop that was made before the run was given up on. False if there is no such run."""
        attempt = self._attempts.get(game_id)
        if attempt is None or attempt.reported is None:
            return False
        record = self.load(game_id)
        match = record.match()
        if not (match.game.on_stopwatch and match.game.stopped):
            return False
        for move in late_finish(match, t_ms):
            match.record(move)
        SavedGame(match, attempt.source, self._writer, self._at.timeline, self._at.station, record).hand_in_results()
        self._report(
            attempt, attempt.result(match, attempt.reported.player, attempt.reported.ticket, attempt.reported.again)
        )
        return True

    def _report(self, attempt: Attempt, result: RunReport) -> None:
        self.add(self._outbox.report(attempt, result))
