"""Chooses what to practise: slow and muddled pieces come back soon, and learned ones ever later.

Time is counted in placements, not by the clock, so the coach is a fold over what the player has done.
"""

from collections import Counter
from collections.abc import Iterable
from statistics import median

from msgspec import Struct

LEVEL_RESTS = (1.0, 1.3, 1.5, 1.7, 1.9, 2.1)  # how much longer a piece rests at each level
TOP_LEVEL = len(LEVEL_RESTS) - 1
NEW_PIECE_NEED = 12.0
LATEST_WEIGHT = 0.5  # the weight of the latest search in a piece's pace
SLOW = 1.3  # times the player's usual search
HINT_STEP_MS = 4000.0


class Find(Struct, frozen=True, array_like=True):
    """One piece seated."""

    slot: str
    clock_ms: int
    search_ms: int
    tried: tuple[str, ...] = ()  # the wrong slots that it went into first


class Card(Struct, array_like=True):
    """What the coach knows of one player with one piece."""

    seen_at: int
    pace_ms: float
    level: int = 0


class CoachMemory(Struct):
    """What the coach knows of one player on one board."""

    placements: int = 0
    cards: dict[str, Card] = {}
    muddles: dict[str, dict[str, float]] = {}  # piece: wrong slot: how much, fading with each clean find
    # A stored drill is folded by the rules that it was played under. Version 1 brought no piece back on purpose.
    drill_rules: int = 1

    @property
    def usual_ms(self) -> float:
        return median(card.pace_ms for card in self.cards.values()) if self.cards else 2 * HINT_STEP_MS

    def learn(self, find: Find) -> bool:
        """Take in a find, and say whether it went well."""
        card = self.cards.get(find.slot)
        well = not find.tried and find.search_ms <= SLOW * self.usual_ms
        self.placements += 1
        pace_ms = card.pace_ms + LATEST_WEIGHT * (find.search_ms - card.pace_ms) if card else find.search_ms
        level = card.level if card else 0
        self.cards[find.slot] = Card(self.placements, pace_ms, min(level + 1, TOP_LEVEL) if well else max(level - 2, 0))
        muddles = {slot: weight / 2 for slot, weight in self.muddles.pop(find.slot, {}).items() if weight > 0.2}
        for slot in find.tried:
            muddles[slot] = muddles.get(slot, 0) + 1
        if muddles:
            self.muddles[find.slot] = muddles
        return well

    def next_piece(self, slots: Iterable[str]) -> str:
        usual_ms = self.usual_ms
        return max(slots, key=lambda slot: self._need(slot, usual_ms))

    def hint_step_ms(self, slot: str) -> float:
        """How long a search goes on before each further hint. The better a piece is known, the longer."""
        return HINT_STEP_MS * (1 + self.cards[slot].level if slot in self.cards else 1)

    def worst_muddles(self) -> list[tuple[str, str]]:
        pairs = Counter[tuple[str, str]]()
        for piece, slots in self.muddles.items():
            for slot, weight in slots.items():
                pairs[min(piece, slot), max(piece, slot)] += round(100 * weight)
        return [pair for pair, _ in pairs.most_common()]

    def _need(self, slot: str, usual_ms: float) -> float:
        """Placements since a piece was seen, weighed up by its slowness and muddles and down by its level."""
        if (card := self.cards.get(slot)) is None:
            return NEW_PIECE_NEED + self.placements
        trouble = card.pace_ms / max(usual_ms, 1) * (1 + sum(self.muddles.get(slot, {}).values()))
        return (self.placements - card.seen_at) * trouble / LEVEL_RESTS[card.level]


def remember(finds: Iterable[Find]) -> CoachMemory:
    memory = CoachMemory(drill_rules=2)
    for find in finds:
        memory.learn(find)
    return memory
