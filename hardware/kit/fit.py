"""The allowances that let a disc into its pocket and a piece into its socket, and keep the disc's cover.

The errors are guesses. They are what is left once the test strip has corrected the cutter or printer.
"""

from typing import NamedTuple

COVER_MM = 0.5  # the least plastic over a disc, on every side, at the worst
DISC_ERROR_MM = 0.1  # of a bought disc's diameter and thickness
MAKING_ERROR_MM = 0.05  # of each cut or printed edge, and of each layer's thickness
SPARE_MM = 0.05  # of cover, with every error at its worst
CLEARANCE_MM = 0.15  # a piece is this much smaller than its outline, all round

POCKET_PLAY_MM = DISC_ERROR_MM + 2 * MAKING_ERROR_MM  # a pocket is this much wider and deeper than its disc
FACE_MM = COVER_MM + MAKING_ERROR_MM + SPARE_MM  # as drawn, above and below a pocket
WALL_MM = COVER_MM + 2 * MAKING_ERROR_MM + SPARE_MM  # as drawn, beside a pocket

SAMPLES = range(1, 8)  # the numbers on the test strip
EXACT = 3  # what a machine that cuts exactly gives
STEP_MM = 0.05  # on each edge, from one number to the next


class StripResult(NamedTuple):
    """What the test strip showed: the lowest pocket that took the disc, and the lowest plug that entered."""

    pocket: int = EXACT
    plug: int = EXACT

    @property
    def hole_mm(self) -> float:
        """How far each edge of a hole is drawn outwards."""
        return (self.pocket - EXACT) * STEP_MM

    @property
    def clearance_mm(self) -> float:
        """How far a piece's edge is drawn inside its outline."""
        return CLEARANCE_MM + (self.plug - EXACT) * STEP_MM

    def pocket_mm(self, disc_mm: float) -> float:
        return disc_mm + POCKET_PLAY_MM + 2 * self.hole_mm

    def covered_mm(self, disc_mm: float) -> float:
        """The diameter of a pocket with its wall, which holds both as drawn and as made."""
        return max(self.pocket_mm(disc_mm), disc_mm + POCKET_PLAY_MM) + 2 * WALL_MM

    def room_mm(self, disc_mm: float) -> float:
        """What a disc needs from its middle to the piece's outline."""
        return self.covered_mm(disc_mm) / 2 + max(self.clearance_mm, CLEARANCE_MM, self.hole_mm)


AS_DRAWN = StripResult()
