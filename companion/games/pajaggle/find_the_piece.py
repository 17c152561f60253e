"""The drill of finding the piece for a lit socket."""

from companion.games.pajaggle.drill import Drill
from hardware.base.lights import BLUE, Light


class FindThePiece(Drill):
    name = "find-the-piece"
    title = "Find the Piece"
    short_name = "SoC"
    menu_order = 22
    how_to_play = "A socket lights up: find its piece and seat it. This needs no screen."
    hints_grow = False

    def request(self, slot: str) -> str:
        return f"Fill {self.board.describe(slot)}."

    def time_up(self) -> None:
        self.hint += 1
        self.say("note", f"Hint: look for the {self.board.piece[str(self.asked)].label or 'piece shown'}.")

    def shown_piece(self) -> str | None:
        return self.asked if self.hint else None

    def lights(self, board: int) -> dict[str, Light]:
        return {self.board.piece[self.asked].socket: Light((BLUE,), blink=True, point=True)} if self.asked else {}
