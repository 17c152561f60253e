"""Footage as the detector would give it, without the work of reading a film."""

from companion.filmed.footage import Footage
from hardware.base.events import SlotEvent
from tests.boards import SMALL
from tests.simulator.scripts import solving_order

ORDER = solving_order(SMALL)
END_MS = 4000 + 1000 * (len(ORDER) - 1)


def event(t_ms, kind, slot, doubt_ms=200):
    return SlotEvent(t_ms, t_ms + 300, kind, slot, doubt_ms=doubt_ms)


def footage(order=ORDER, also=(), without=(), arrivals=(3000,), already_in=(), shift_ms=0):
    """A piece goes in each second, from the fourth on."""
    events = [event(4000 + shift_ms + 1000 * n, "placed", slot) for n, slot in enumerate(order) if slot not in without]
    return Footage(SMALL, 60_000, 0, [it + shift_ms for it in arrivals], list(already_in), [*events, *also])
