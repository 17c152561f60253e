"""From readings of a socket to events: what has been seen often enough to be believed."""

from dataclasses import dataclass, field

from hardware.base.events import Occupant
from hardware.sensing.camera.reading import SeenPiece, SocketReading
from hardware.sensing.camera.sets import SAME_SET, PieceSets, colour_distance
from hardware.vision.imaging.pixels import Array

# How long a new reading must hold. A moving hand smears its colour over a picture or two.
CONFIRM_MS = 50.0
NEW_SET_MS = 110.0
SWAP_MS = 250.0  # one piece for another, with no sight of the empty slot
PART_HIDDEN_MS = 800.0  # longer than a hand rests
FAINT_MS = 250.0  # an empty slot that is hard to make out
STRANGE_MS = 1200.0  # and also unlike how it looked before, as a sleeve in passing can be
QUICKEST_MS = 250.0  # nobody takes a piece out faster


@dataclass
class SlotBelief:
    """What is believed of one slot, and any reading against it that is not yet believed."""

    occupant: Occupant | None = None
    colour: Array | None = None
    seen_ms: float | None = None  # when it was last seen to be so
    _doubt: tuple[bool, int] | None = field(default=None, init=False)
    _doubt_ms: float | None = field(default=None, init=False)

    def agrees(self, seen: SeenPiece | None, sets: PieceSets) -> bool:
        if seen is None or self.occupant is None or self.colour is None:
            return seen is None and self.occupant is None
        if seen.right != self.occupant.right:
            return False
        # Light alone can take a colour far from its set's, but hardly right to another set's.
        number, distance = sets.nearest(seen.colour)
        moved = colour_distance(seen.colour, self.colour)
        return number == self.occupant.set or moved < max(SAME_SET, 3 * min(distance, SAME_SET))

    def confirm(self, t_ms: float) -> None:
        self.seen_ms, self._doubt_ms = t_ms, None

    def is_convinced(
        self, seen: SeenPiece | None, reading: SocketReading, as_when_empty: bool | None, sets: PieceSets, t_ms: float
    ) -> bool:
        """Take a reading that does not agree. `as_when_empty` is None if there is no such picture to compare."""
        doubt, wait_ms = None, _empty_wait_ms(reading.certain, as_when_empty)
        if seen:
            number, distance = sets.nearest(seen.colour)
            doubt, wait_ms = (seen.right, number), CONFIRM_MS
            if not (seen.clean or reading.whole):
                # A hand's edge can give one piece the outline of another.
                if self.occupant:
                    return False
                wait_ms = PART_HIDDEN_MS
            elif self.occupant:
                wait_ms = SWAP_MS
            elif number not in sets.colours:
                wait_ms = NEW_SET_MS
            elif seen.clean and distance < 0.7 * SAME_SET:
                wait_ms = 0.0
        if self._doubt_ms is None or doubt != self._doubt:
            self._doubt, self._doubt_ms = doubt, t_ms
        too_soon = self.occupant and self.seen_ms is not None and t_ms - self.seen_ms < QUICKEST_MS
        return t_ms - self._doubt_ms >= wait_ms and not too_soon

    def believe(self, seen: SeenPiece | None, sets: PieceSets, t_ms: float) -> None:
        self.occupant = Occupant(seen.right, piece=seen.piece, set=sets.add(seen.colour)) if seen else None
        self.colour = seen.colour if seen else None
        self.confirm(t_ms)


def _empty_wait_ms(certain: bool, as_when_empty: bool | None) -> float:
    if as_when_empty is None:
        return CONFIRM_MS if certain else FAINT_MS
    if not as_when_empty:
        return FAINT_MS if certain else STRANGE_MS
    return 0.0 if certain else CONFIRM_MS
