"""A game with one attempt a turn and passing, which waits until the board matches it."""

from itertools import takewhile
from typing import ClassVar, Literal

from msgspec.structs import replace

from companion.games.core.game import Game
from companion.games.core.moves import Move
from companion.games.core.setup import Setup, best
from companion.games.core.view import Answer, Question
from companion.games.core.words import wins
from hardware.base.board import Board


class TurnGame(Game):
    takes_turns = True
    pass_rounds: ClassVar[int] = 3  # so many rounds of passes end the game

    def __init__(self, board: Board, setup: Setup) -> None:
        super().__init__(board, setup)
        self.turn = 0
        self.passes = 0
        self._asking_to_end = False

    @property
    def mover(self) -> str:
        return self.players[self.turn]

    def on_turn(self) -> list[str]:
        return [self.mover]

    def is_out_of_turn(self, move: Move) -> bool:
        return move.player not in (None, self.mover)

    def next_turn(self) -> None:
        self.turn = (self.turn + 1) % len(self.players)

    def apply(self, index: int, move: Move) -> None:
        live, calls = self.accepts(move) and not move.void, len(self.calls)
        if live and move.action == "deny" and self._asking_to_end:  # the pass stands, and the count begins again
            self.passes, move = 0, replace(move, action="pass")
        super().apply(index, move)
        if live and move.action == "last-pass":
            self._asking_to_end = True
        elif len(self.calls) > calls and move.action != "restart":
            self._asking_to_end = False

    def must_ask_before_pass(self) -> bool:
        """Whether a pass now would end the game, so that the players must be asked first."""
        return self.passes + 1 >= self.pass_rounds * len(self.players) and not self._asking_to_end

    def question(self) -> Question | None:
        if not self._asking_to_end:
            return None
        answers = [Answer("End the game", Move(0, "pass")), Answer("Play on", Move(0, "deny"))]
        return Question(f"Everyone has passed {self.pass_rounds} times in a row. Is the game over?", answers)

    def play(self, move: Move) -> None:
        if move.action == "pass":
            self.say("turn", f"{self.mover} passes.")
            self.next_turn()
            self.count_pass()
        elif self.is_attempt(move):
            for _ in self.unseen_passes(move):
                self.say("turn", f"{self.mover} passes.")
                self.next_turn()
            self._attempt(move)

    def unseen_passes(self, move: Move) -> list[str]:
        """The players who must have missed, unseen by the sensors, since a later player's colour has gone in."""
        if not (move.by_colour and move.player and self.accepts(move)) or move.void or move.spot in self.counted:
            return []
        in_order = self.setup.players[self.turn :] + self.setup.players[: self.turn]
        before = list(takewhile(lambda player: player.name != move.player, in_order))
        return [] if any(player.computer for player in before) else [player.name for player in before]

    def _attempt(self, move: Move) -> None:
        mover, owner = self.mover, move.owner or self.mover
        self.passes = 0
        self.next_turn()
        if reason := self.pieces.obstacle(move, name_piece=True) or self.foul(move, owner):
            self.pajiggles[mover] += move.action == "pajiggle"
            self.say("bad", f"{mover} loses the turn: {reason}.")
        else:
            self.count(move, owner)
            self.say("good", f"{owner} seats {self.board.describe(move.spot.slot)}.")
            self.after_placement(move, owner)

    def count_pass(self) -> None:
        self.passes += 1
        if self.passes >= self.pass_rounds * len(self.players) and self.phase == "playing":
            self.end_as_it_stands("Everyone passed three times")

    def end_as_it_stands(self, reason: str) -> None:
        winners = self.leaders()
        self.finish(winners, f"{reason}. {wins(winners)}: {self.detail(winners[0])}.")

    def is_full(self) -> bool:
        return len(self.counted) == len(self.slots)

    def waits_for_board(self) -> bool:
        return self.phase == "playing" and self.board_differs()

    def button_action(self) -> Literal["pass", "call", "hint"]:
        return "pass"

    def headline(self) -> str:
        return f"{self.mover}'s turn"

    # The hooks.

    def leaders(self) -> list[str]:
        return best(self.scores(), self.lowest_wins)

    def foul(self, move: Move, owner: str) -> str | None:
        return None

    def after_placement(self, move: Move, owner: str) -> None:
        """Act on a piece that has just been counted."""
