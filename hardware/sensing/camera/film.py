"""The events in a whole film."""

from collections.abc import Iterable

from msgspec.structs import replace

from hardware.base.board import Board
from hardware.base.errors import InputError
from hardware.base.events import SlotEvent
from hardware.sensing.camera.detector import CameraDetector
from hardware.vision.imaging.pixels import Array

FIND_WITHIN_MS = 30_000


def events_in(
    board: Board, frames: Iterable[tuple[Array, float]], detector: CameraDetector | None = None
) -> list[SlotEvent]:
    """In the order in which they were decided. Pass a `detector` to ask it about the film afterwards."""
    detector = detector or CameraDetector(board)
    events = []
    for frame, t_ms in frames:
        events += detector.see(frame, t_ms)
        if t_ms > FIND_WITHIN_MS and detector.corners is None:
            break
    if detector.corners is None:
        raise InputError(
            f"the board {board.name!r} was not found in the first {FIND_WITHIN_MS // 1000} seconds. Check that it is "
            "the board in the film, and film from above with the whole board in view, starting with it empty"
        )
    # A hand may hide a set's first piece until another set has been seen.
    first_seen = list(dict.fromkeys(event.set for event in sorted(events, key=lambda it: it.t_ms) if event.set))
    new = {old: number for number, old in enumerate(first_seen, 1)}
    detector.renumber_sets(first_seen)
    return [replace(event, set=new[event.set]) if event.set else event for event in events]
