"""The guide that learns how a reed tray is wired."""

from collections.abc import Callable

from companion.service.calibration.guide import Guide, GuideStep
from hardware.base.board import Board
from hardware.base.errors import InputError
from hardware.base.lights import AMBER, BLUE, GREEN, Light, Scene
from hardware.sensing.hall.calibration import Finding


class ReedGuide(Guide):
    """Learns a reed tray's wiring: asks for one piece after another, and notes which switch each closes."""

    def __init__(self, board: Board, closed: Callable[[], set[int]], keep: Callable[[dict[str, int]], None]) -> None:
        self._board, self._closed, self._keep = board, closed, keep
        self._to_ask = [piece.id for pieces in board.pieces_in.values() for piece in pieces]
        self._switches: dict[str, int] = {}
        self._ignored: set[int] | None = None  # closed before the first piece, so stuck
        scene = Scene(glow=AMBER, progress=1.0)
        self.step = GuideStep("Learn the wiring", "Empty the board.", "CLr", scene, "empty", go_label="It is empty")

    def go(self) -> None:
        if self._ignored is None:
            self._ignored = set(self._closed())
            self._ask("")

    def skip(self) -> None:
        if self._ignored is not None and self._to_ask:
            self._ignored |= self._newly_closed()
            self._to_ask.pop(0)
            self._ask("")

    def _newly_closed(self) -> set[int]:
        return self._closed() - set(self._switches.values()) - (self._ignored or set())

    def tick(self) -> None:
        if self._ignored is None or not self._to_ask:
            return
        closed = self._newly_closed()
        if len(closed) == 1:
            self._switches[self._to_ask.pop(0)] = closed.pop()
            self._ask("")
        elif closed and self.step.readout != "Err":
            self._ask("That closed more than one switch: move the reeds apart, or use a weaker magnet. ")

    def _ask(self, complaint: str) -> None:
        if not self._to_ask:
            self._conclude()
            return
        slot, total = self._to_ask[0], len(self._board.pieces)
        blinking = {self._board.piece[slot].socket: Light((BLUE,), blink=True, point=True)}
        scene = Scene(blinking, GREEN, 1 - len(self._to_ask) / total)
        title = f"Piece {total - len(self._to_ask) + 1} of {total}"
        text = f"{complaint}Seat {self._board.describe(slot)}."
        readout = "Err" if complaint else str(len(self._to_ask))
        self.step = GuideStep(title, text, readout, scene, "piece", slot, skip_label="It does not register")

    def _conclude(self) -> None:
        findings = []
        if skipped := tuple(slot for slot in self._board.piece if slot not in self._switches):
            problem = f"No switch answered for {', '.join(skipped)}; games will leave those sockets out."
            remedy = "Set the reed off to one side of the magnet, and check its diode's direction."
            findings.append(Finding("dead-switch", problem, remedy, skipped))
        if self._ignored:
            problem = f"{len(self._ignored)} switches were closed with no piece of their own over them."
            findings.append(Finding("stuck-switch", problem, "Look for a short circuit or a magnetised reed."))
        text = f"{len(self._switches)} of {len(self._board.pieces)} slots have a switch."
        try:
            if self._switches:
                self._keep(self._switches)
        except InputError as error:
            text = f"The wiring could not be saved: {error}."
        readout = f"E{len(findings):3}" if findings else "Good"
        silent = {self._board.piece[slot].socket: Light((AMBER,), blink=True, point=True) for slot in skipped}
        scene = Scene(silent, AMBER if findings else GREEN, 1.0)
        self.step = GuideStep(
            "Wiring learned", text, readout, scene, go_label="Done", findings=tuple(findings), done=True
        )
