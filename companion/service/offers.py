"""Choosing with two buttons: Select moves on to the next offer, and Go takes the one that is shown."""

import unicodedata

from msgspec.structs import replace

from companion.games.core.setup import COLOURS, Player, Setup
from companion.games.core.view import Question


class AnswerOffer:
    """The answer that Go would give to one question. A number is chosen digit by digit."""

    def __init__(self, question: Question) -> None:
        self.question, self.choice = question, 0
        self._digits = len(str(len(question.answers) - 1)) if question.numeric else 1
        self._digits_left = self._digits

    @property
    def colour(self) -> str | None:
        return self.question.answers[self.choice].colour

    @property
    def words(self) -> str:
        if self.question.numeric and not self.choice:
            return self.question.text
        return f"{self.question.text} {self.question.answers[self.choice].label}?"

    @property
    def readout(self) -> str:
        if self.question.numeric:
            later = self._digits_left - 1
            return f"{self.choice:0{self._digits}}"[: self._digits - later] + "-" * later
        return f"P{self.choice + 1}-" if self.colour else self.question.answers[self.choice].label[:4]

    def next(self) -> None:
        count, stride = len(self.question.answers), 10 ** (self._digits_left - 1)
        first = self.choice - self.choice % (10 * stride) if self.question.numeric else 0
        end = min(first + 10 * stride, count) if self.question.numeric else count
        self.choice = self.choice + stride if self.choice + stride < end else first

    def accept(self) -> int | None:
        """Take what is shown. Give the answer's number, or None while digits remain to be chosen."""
        if self._digits_left == 1:
            return self.choice
        self._digits_left -= 1
        return None


class SeatOffer:
    """The name that Go would give the next seat to."""

    def __init__(self, setup: Setup, known: list[Player]) -> None:
        self._setup, self._known = setup, known
        self._seated: list[Player] = []
        self._offer = 0

    @property
    def offers(self) -> list[Player]:
        usual = [self._setup.players[len(self._seated)], *self._known, *self._setup.players]
        taken = {player.name.casefold() for player in self._seated}
        by_name = {player.name.casefold(): player for player in reversed(usual)}
        return [
            by_name[name] for name in dict.fromkeys(player.name.casefold() for player in usual) if name not in taken
        ]

    @property
    def offered(self) -> Player:
        return self.offers[self._offer % len(self.offers)]

    @property
    def words(self) -> str:
        return f"Seat {len(self._seated) + 1}: {self.offered.name}?"

    @property
    def readout(self) -> str:
        plain = unicodedata.normalize("NFKD", self.offered.name).upper().replace("Z", "2")
        return "".join(letter for letter in plain if letter.isascii() and letter.isalnum())[:4] or "----"

    def next(self) -> None:
        self._offer += 1

    def accept(self) -> Setup | None:
        """Seat the player who is shown. Give the new set-up, or None while seats remain."""
        player, taken = self.offered, [other.colour for other in self._seated]
        player = replace(
            player, colour=next(colour for colour in (player.colour, *COLOURS.values()) if colour not in taken)
        )
        self._seated.append(player)
        self._offer = 0
        return (
            replace(self._setup, players=tuple(self._seated)) if len(self._seated) == len(self._setup.players) else None
        )
