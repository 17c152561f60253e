"""Decides at each look whether a still socket's verdict is sure enough.

A piece that rests tilted can read much like one that lies flat. Only time settles that, since a finger soon presses it
home, so a doubtful reading waits and a clear one does not.
"""

from typing import NamedTuple

from hardware.sensing.hall.classifier import Verdict
from hardware.sensing.hall.tuning import Look, Stage, Tuning


class Ruling(NamedTuple):
    """What one look makes of a verdict."""

    seated: bool
    hopeless: bool  # nothing like a seated piece
    final: bool  # waiting longer would not help
    stuck: bool
    tilted: bool


class Judge:
    """Rules on verdicts, and learns how often these hands put a piece in edge first."""

    def __init__(self, tuning: Tuning) -> None:
        self._tuning, self._tilt_share = tuning, tuning.first_tilt_share

    def learn(self, edge_first: bool) -> None:
        least, most = self._tuning.tilt_shares
        self._tilt_share += self._tuning.tilt_learning_share * ((most if edge_first else least) - self._tilt_share)

    def rule(self, verdict: Verdict, loose: float, look: Look) -> Ruling:
        """Rule on a verdict. `loose` is the weight of there being no piece in the socket at all."""
        tuning, last = self._tuning, look.stage is Stage.FINAL
        flat = verdict.seated + verdict.stuck + loose
        odds = look.unpressed_share * (1 if last else self._tilt_share / (1 - self._tilt_share))
        tilted = odds * verdict.tilted
        total = flat + tilted
        # A wrong piece is a Pajiggle whether or not it lies flat yet.
        others = flat + tuning.false_alarm_odds * odds * verdict.right_tilted
        if last:
            share = verdict.seated / (total if verdict.right >= verdict.wrong else others)
            seated = share > (look.right_share if verdict.right >= verdict.wrong else look.wrong_share)
        else:
            wrong = verdict.wrong > max(look.wrong_share * others, tilted)
            seated = wrong or verdict.right > look.right_share * total
        hopeless = verdict.seated + tilted < tuning.hopeless_share * total
        final = last or (look.stage >= Stage.AT_REST and hopeless)
        leaning = look.stage >= Stage.STILL and verdict.tilted > flat
        return Ruling(seated, hopeless, final, verdict.stuck > tuning.stuck_share * total, leaning)
