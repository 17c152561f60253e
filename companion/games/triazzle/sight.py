"""Compares what the sensors see with a position. They see frogs and heights, but no colours."""

from collections.abc import Mapping
from typing import Literal

from companion.games.core.moves import Spot
from companion.games.core.pieces import PlacedPiece
from companion.games.triazzle.rules import Stacks, Step
from hardware.base.events import UNSURE_HEIGHT
from hardware.base.triazzle.file import Frogs
from hardware.base.triazzle.geometry import Arrangement, turns


class SensedPosition:
    def __init__(self, physical: Mapping[Spot, PlacedPiece], sensed: bool) -> None:
        self._physical, self.sensed = physical, sensed

    @property
    def seen(self) -> Arrangement:
        return {spot.slot: piece.pose for spot, piece in self._physical.items() if piece.pose}

    def surplus(self, stacks: Stacks) -> list[str]:
        """Cells with a piece that the position does not have there, or not turned so."""
        return sorted(cell for cell in self.seen if self._change(stacks, cell) in ("gained", "other"))

    def lacking(self, stacks: Stacks) -> list[str]:
        return sorted(cell for cell in stacks if self.sensed and self._change(stacks, cell) in ("lost", "other"))

    def explanations(self, stacks: Stacks, changed: str | None) -> list[Step]:
        """The single moves that could give what is seen, and that concern the `changed` cell, if one is named."""
        targets = self.surplus(stacks) or ([changed] if changed and self._doubts_hop(stacks, changed) else [])
        if len(targets) != 1:
            return []
        target, piece = targets[0], self._physical[Spot(0, targets[0])]
        sources = self.lacking(stacks)
        if target in sources and (len(sources) > 1 or piece.height > len(stacks[target])):
            sources.remove(target)  # a piece on top hides the one below, which has not left
        # The sensors may not have been sure that a piece left a stack.
        sources = sources or [it for it in stacks if len(stacks[it]) > 1 and it != target and self._is_unsure(it)]
        steps = [Step(source, target, frogs) for source in sources for frogs in turns(stacks[source][-1].frogs)]
        # A magnet's strength can be misread but its pole hardly ever, so fall back on the poles alone.
        steps = [it for it in steps if it.frogs == piece.pose] or [
            it for it in steps if _poles(it.frogs) == _poles(self.seen[target])
        ]
        return steps if changed in (None, target, *sources) else []

    def is_sure_of(self, stacks: Stacks, step: Step) -> bool:
        return step.frogs == self.seen[step.target] and not self._doubts_hop(stacks, step.target)

    def _doubts_hop(self, stacks: Stacks, cell: str) -> bool:
        """Whether a twin may have landed here, though the sensors cannot say."""
        piece, stack = self._physical.get(Spot(0, cell)), stacks.get(cell, ())
        return bool(piece and len(stack) == 1 and (piece.pose, piece.height) == (stack[0].frogs, UNSURE_HEIGHT))

    def _is_unsure(self, cell: str) -> bool:
        return self._physical[Spot(0, cell)].height == UNSURE_HEIGHT

    def _change(self, stacks: Stacks, cell: str) -> Literal["gained", "lost", "other"] | None:
        piece, stack = self._physical.get(Spot(0, cell)), stacks.get(cell, ())
        if piece is None or not stack:
            return "lost" if stack else "gained" if piece else None
        if piece.pose != stack[-1].frogs:
            return "other"
        if piece.height in (len(stack), UNSURE_HEIGHT):
            return None
        return "gained" if piece.height > len(stack) else "lost"


def _poles(frogs: Frogs) -> list[bool]:
    return [half > 0 for half in frogs]
