"""The heats of an event: who sits at which table, and when they start."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from companion.records.documents import Documents
from companion.records.reports import Rules
from hardware.base.errors import InputError


class HeatSeat(Struct, frozen=True):
    """One table's place in a heat."""

    entrant: int | None = None  # None: whoever is at the table
    bout: str | None = None
    title: str | None = None
    excused: bool = False  # the heat does not wait for it


class EventHeat(Struct, frozen=True):
    """Tables that start together."""

    number: int
    seats: dict[int, HeatSeat]  # by table
    rules: Rules
    go_ms: float | None = None
    epoch: str | None = None
    ended: bool = False

    @property
    def tables(self) -> list[int]:
        """The tables that the heat waits for."""
        return [table for table, seat in self.seats.items() if not seat.excused]


class HeatList:
    """Every heat so far. Only the last can be on."""

    def __init__(self, documents: Documents, event: str) -> None:
        self._documents, self._section = documents, f"{event}/heats"
        self._heats = {it.number: it for it in documents.read(self._section, EventHeat).values()}

    def __len__(self) -> int:
        return len(self._heats)

    @property
    def last(self) -> EventHeat | None:
        return self._heats.get(len(self._heats))

    @property
    def current(self) -> EventHeat | None:
        """The heat that is called or running."""
        heat = self.last
        return heat if heat and not heat.ended else None

    def seat(self, heat: int | None, table: int) -> HeatSeat:
        return self._heats[heat].seats.get(table, HeatSeat()) if heat and heat in self._heats else HeatSeat()

    def check_none_is_on(self) -> None:
        if self.current:
            raise InputError("End the heat that is on first.")

    def call(self, tables: Sequence[int], seats: Sequence[HeatSeat], rules: Rules) -> EventHeat:
        self._put(heat := EventHeat(len(self) + 1, dict(zip(tables, seats, strict=False)), rules))
        return heat

    def called(self) -> EventHeat:
        if self.current is None or self.current.go_ms is not None:
            raise InputError("The heat has started already." if self.current else "Call a heat first.")
        return self.current

    def start(self, go_ms: float, epoch: str) -> None:
        self._put(replace(self.called(), go_ms=go_ms, epoch=epoch))

    def end(self) -> EventHeat:
        if (heat := self.current) is None:
            raise InputError("No heat is on.")
        self._put(replace(heat, ended=True))
        return heat

    def excuse(self, tables: Sequence[int]) -> None:
        if heat := self.current:
            excused = {table: replace(seat, excused=True) for table, seat in heat.seats.items() if table in tables}
            self._put(replace(heat, seats=heat.seats | excused))

    def _put(self, heat: EventHeat) -> None:
        self._heats[heat.number] = heat
        self._documents.put(self._section, heat.number, heat)
