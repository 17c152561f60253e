"""The drill of telling apart pieces that look alike."""

from math import hypot

from companion.games.core.setup import Setup
from companion.games.core.view import Comparison
from companion.games.pajaggle.drill import Drill
from hardware.base.board import Board, Piece


class LookAlikes(Drill):
    name = "look-alikes"
    title = "Look-alikes"
    short_name = "PAIr"
    menu_order = 23
    how_to_play = (
        "Drill the pairs that you mix up. The page shows both pieces and what sets them apart; seat the one that is "
        "asked for, then its twin."
    )

    def __init__(self, board: Board, setup: Setup) -> None:
        super().__init__(board, setup)
        self._pair: tuple[str, ...] = ()
        self._to_ask: list[str] = []

    def choose(self) -> str:
        self._to_ask = [slot for slot in self._to_ask if (0, slot) not in self.counted]
        if not self._to_ask:
            self._pair = self._next_pair()
            rings = [ring for ring in map(self.board.ring_of, self._pair) if ring and (0, ring) not in self.counted]
            self._to_ask = [*rings, *self.shuffled(list(self._pair))]
        return self._to_ask.pop(0)

    def _next_pair(self) -> tuple[str, ...]:
        """The unseated pair that the player mixes up most, or else a slow piece and its nearest look-alike."""
        free = [slot for slot in self.slots if (0, slot) not in self.counted]
        muddles = [pair for pair in self.memory.worst_muddles() if set(pair) <= set(free) and self._comparable(*pair)]
        if fresh := [pair for pair in muddles if set(pair) != set(self._pair)]:
            return fresh[0]
        twins = {slot: [other for other in self.board.look_alikes(slot) if other.id in free] for slot in free}
        slot = self.memory.next_piece(self.shuffled([slot for slot in free if twins[slot]] or self.pieces.open_slots()))
        nearest = sorted(twins[slot], key=lambda other: abs(tips(other) - tips(self.board.piece[slot])))
        return (slot, nearest[0].id) if nearest and self._comparable(slot, nearest[0].id) else (slot,)

    def _comparable(self, first: str, second: str) -> bool:
        return self.board.piece[first].socket != self.board.piece[second].socket

    def must_stay(self, slot: str) -> bool:
        return self.board.insert_of(slot) in self._to_ask

    def comparison(self) -> Comparison | None:
        if self.asked not in self._pair or len(self._pair) < 2:
            return None
        asked, (other,) = str(self.asked), set(self._pair) - {self.asked}
        return Comparison(other, difference(self.board.piece[asked], self.board.piece[other]))

    def request(self, slot: str) -> str:
        comparison = self.comparison()
        return super().request(slot) + (f" {comparison.text}" if comparison else "")


def tips(piece: Piece) -> int:
    """Counts where the outline crosses outwards, halfway between its smallest and its largest radius."""
    radii = [hypot(*point) for point in piece.outline]
    if not radii or max(radii) - min(radii) < 0.04 * max(radii):
        return 0
    outside = [radius > (min(radii) + max(radii)) / 2 for radius in radii]
    return sum(now and not before for before, now in zip([outside[-1], *outside], outside, strict=False))


def difference(asked: Piece, other: Piece) -> str:
    if not (asked.outline and other.outline):
        return "This board has no outlines to compare."
    facts = []
    if tips(asked) != tips(other):
        facts.append(f"has {tips(asked)} tips, the other {tips(other)}")
    wider = 2 * (max(hypot(*point) for point in asked.outline) - max(hypot(*point) for point in other.outline))
    if abs(wider) >= 0.3:
        facts.append(f"is {abs(wider):.1f} mm {'wider' if wider > 0 else 'narrower'}")
    return f"This one {', and '.join(facts)}." if facts else "They differ only in the shape of their tips."
