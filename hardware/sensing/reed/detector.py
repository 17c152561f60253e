"""Turns the scans of a reed matrix into the same events as the hall tray gives."""

from collections.abc import Set

from msgspec import Struct

from hardware.base.board import Board
from hardware.base.errors import InputError
from hardware.base.events import Occupant, SlotEvent

FORMAT = 1
# Longer than a contact's chatter, and than a piece sliding past holds it shut.
STEADY_MS = 90.0
CHATTER_MS = 12.0


class ReedMap(Struct, frozen=True):
    """Which switch of the matrix lies under which slot."""

    format: int
    board_key: str
    switches: dict[str, int]

    def check_for(self, board: Board) -> None:
        if self.board_key != board.layout_key or not self.switches.keys() <= board.piece.keys():
            raise InputError(f"this reed wiring was learned for another board than {board.name!r}; learn it again")


class Debouncer:
    """Reports a switch's change once it has stopped chattering."""

    def __init__(self) -> None:
        self.closed: set[int] = set()
        self._raw: Set[int] = frozenset()
        self._edges: dict[int, tuple[float, float]] = {}  # the first and last edge of each switch's latest burst

    def feed(self, t_ms: float, raw: Set[int]) -> list[tuple[float, int]]:
        """The switches that have settled in a new state, each with the time of its first touch."""
        for switch in raw ^ self._raw:
            first, last = self._edges.get(switch, (t_ms, t_ms))
            self._edges[switch] = (first if t_ms - last <= CHATTER_MS else t_ms, t_ms)
        self._raw = raw
        changes = []
        for switch, (first, last) in list(self._edges.items()):
            if t_ms - last >= STEADY_MS:
                del self._edges[switch]
                if (switch in raw) != (switch in self.closed):
                    self.closed ^= {switch}
                    changes.append((first, switch))
        return changes


class ReedDetector:
    """Follows the reed matrix, and reports which slots fill and empty."""

    def __init__(self, board: Board, wiring: ReedMap | None) -> None:
        self.debouncer = Debouncer()
        self._board = board
        self.rewire(wiring)

    def rewire(self, wiring: ReedMap | None) -> None:
        self._slot_over = {switch: slot for slot, switch in wiring.switches.items()} if wiring else {}

    @property
    def occupants(self) -> dict[str, Occupant]:
        return {
            slot: Occupant(right=True) for switch, slot in self._slot_over.items() if switch in self.debouncer.closed
        }

    def feed(self, t_ms: float, raw: Set[int]) -> list[SlotEvent]:
        events = [
            SlotEvent(first, t_ms, "placed" if switch in raw else "removed", self._slot_over[switch])
            for first, switch in self.debouncer.feed(t_ms, raw)
            if switch in self._slot_over
        ]
        return sorted(events, key=lambda event: (event.t_ms, self._board.piece[str(event.slot)].role == "insert"))
