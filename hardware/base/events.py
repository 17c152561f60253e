"""What a tray reports."""

from typing import Literal

from msgspec import Struct, field

# How a piece lies, in a family of games where it can lie in several ways. The family gives the numbers their meaning.
Pose = tuple[int, ...]
FAMILY_KEY = "frogs"  # format 1's name for a pose, and for the family's own part of a board
UNSURE_HEIGHT = 0

Face = Literal["up", "down"]
EventKind = Literal["placed", "pajiggle", "removed", "stuck", "unstuck", "lifted", "docked", "rim"]


class SlotEvent(Struct, frozen=True, omit_defaults=True):
    """A change that a source saw: when it happened, and when the source was sure of it."""

    t_ms: float
    decided_ms: float
    event: EventKind
    slot: str | None = None
    face: Face | None = None
    piece: str | None = None  # of a Pajiggle, where family and strength tell which piece it is
    pose: Pose | None = field(default=None, name=FAMILY_KEY)  # of the top piece
    height: int = 1  # how many pieces lie there
    set: int | None = None  # the piece's colour, numbered from 1, where a camera sees it
    doubt_ms: float = 0.0  # it happened within this of `t_ms`


class Occupant(Struct, frozen=True):
    """What sits in a slot."""

    right: bool
    face: Face | None = None
    piece: str | None = None
    pose: Pose | None = None
    height: int = 1
    set: int | None = None
