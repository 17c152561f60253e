"""What a tray reports."""

from typing import Literal

from msgspec import Struct

Face = Literal["up", "down"]
EventKind = Literal["placed", "pajiggle", "removed", "stuck", "unstuck", "lifted", "docked", "rim"]


class SlotEvent(Struct, frozen=True, omit_defaults=True):
    t_ms: float
    decided_ms: float
    event: EventKind
    slot: str | None = None
    face: Face | None = None
    piece: str | None = None  # of a Pajiggle, where family and strength tell which piece it is


class Occupant(Struct, frozen=True):
    """What sits in a slot."""

    right: bool
    face: Face | None = None
    piece: str | None = None
