"""Hands a running game to the records."""

from concurrent.futures import Future
from uuid import uuid4

from companion.records.record import Record, Source, Summary
from companion.records.runs import runs_of
from companion.records.writer import RecordWriter
from companion.referee.match import Match
from companion.service.timeline import Timeline

DISK_PATIENCE_MS = 2000  # then a result is shown after all, with a warning
CLOCK_NOTE_MS = 800


class SavedGame:
    """A game that has started, and so is stored. A result is held back from the players until it is on the disk."""

    def __init__(
        self,
        match: Match,
        source: Source,
        writer: RecordWriter,
        timeline: Timeline,
        station: int,
        earlier: Record | None = None,
        event: str | None = None,
    ) -> None:
        self._match, self._source, self._writer, self._timeline = match, source, writer, timeline
        self._station, self.event = station, earlier.event if earlier else event
        self.id = earlier.summary.id if earlier else uuid4().hex
        self.played_at = earlier.summary.played_at if earlier else timeline.date()
        self._kept: tuple[Record, object] | None = None  # as last handed in whole, and the results it held
        self._withheld: tuple[Future[None], float] | None = None  # a result's write, and when patience ends
        self._noting: Future[None] | None = None
        self._noted_ms = timeline.now_ms

    @property
    def withholding(self) -> bool:
        return self._withheld is not None

    def record(self) -> Record:
        match = self._match
        summary = Summary(self.id, self.played_at, self._source, match.setup, match.result())
        over = match.game.phase == "finished"
        runs = runs_of(match.game, summary.result, self._source) if over else ()
        return Record(summary, match.board, tuple(match.journal), over, runs, self.event)

    def hand_in_results(self) -> bool:
        """Save the whole game if a result in it is new or has changed, and say whether that was so."""
        results = self._results()
        if self._kept and self._kept[1] == results:
            return False
        record = self.record()
        self._writer.save(record, self._match.journal, self._station)
        if self._kept:
            until_ms = self._withheld[1] if self._withheld else self._timeline.host_ms() + DISK_PATIENCE_MS
            self._withheld = (self._writer.written, until_ms)
            self._release()
        self._kept = (record, results)
        return True

    def hand_in_moves(self) -> None:
        if self._kept:
            self._writer.save(self._kept[0], self._match.journal, self._station)

    def tick(self) -> bool:
        """Whether a result that was held back can now be shown."""
        game, now_ms = self._match.game, self._timeline.now_ms
        running = game.phase == "playing" and not game.time.paused and game.clock() is not None
        if running and now_ms - self._noted_ms >= CLOCK_NOTE_MS and (not self._noting or self._noting.done()):
            self._noted_ms, self._noting = now_ms, self._writer.ask(lambda store: store.note_clock(self.id, now_ms))
        return self._release()

    def _results(self) -> object:
        """A value that changes when a game, a round or a player's own run ends, or is corrected."""
        game = self._match.game
        if game.phase == "finished":
            return len(self._match.journal)
        done = [player for player in game.players if game.has_result(player)]
        scores = game.scores() if done or game.phase == "between" else {}
        return game.round, [scores[player] for player in done], game.phase == "between" and scores

    def _release(self) -> bool:
        if self._withheld is None:
            return False
        write, until_ms = self._withheld
        if not write.done():
            if self._timeline.host_ms() < until_ms:
                return False
            self._writer.note_overdue(write)
        self._withheld = None
        return True
