"""Counts the placements that simulated learners need to reach a target time, with the coach and without.

The learners follow the activation model of Pavlik and Anderson (Cognitive Science 29, 2005), which the coach does not
share: each practice leaves a trace that decays by a power law, faster if the item was fresh in mind at the time.
"""

from itertools import cycle
from math import exp, log
from random import Random
from statistics import fmean, median

import click

from companion.games.core.coach import CoachMemory, Find
from hardware.base.pajaggle.builtin import builtin_board

BOARD = builtin_board()
DECAY_SCALE, DECAY_FLOOR, THRESHOLD, NOISE = 0.217, 0.177, -0.704, 0.255  # the model's c, a, tau and s
# Ours: how recall turns into seconds at a board, and how much pieces differ.
HANDLING_S, RECALL_S, SEARCH_S, PAJIGGLE_S, PAJIGGLE_CHANCE, PIECE_SPREAD = 1.0, 1.0, 7.0, 4.0, 0.2, 0.5
TARGET_S, CHECK_EVERY, GIVE_UP = 200.0, 10, 4000


class Learner:
    def __init__(self, seed):
        self.rng, self.now = Random(seed), 0.0
        self.ease = {slot: self.rng.gauss(0, PIECE_SPREAD) for slot in BOARD.piece}
        self.traces = {slot: [] for slot in BOARD.piece}

    def activation(self, slot, delay=0.0):
        strength = sum((self.now + delay - then + 1) ** -decay for then, decay in self.traces[slot])
        return log(strength) + self.ease[slot] if strength else -9.0

    def recall(self, slot, delay=0.0):
        activation = self.activation(slot, delay)
        return 1 / (1 + exp((THRESHOLD - activation) / NOISE)), HANDLING_S + min(RECALL_S * exp(-activation), SEARCH_S)

    def board_time(self):
        """Expected, for a whole board two minutes from now."""
        searching = HANDLING_S + SEARCH_S + PAJIGGLE_CHANCE * PAJIGGLE_S
        recalls = (self.recall(slot, delay=120) for slot in BOARD.piece)
        return sum(chance * seconds + (1 - chance) * searching for chance, seconds in recalls)

    def seat(self, slot):
        (chance, seconds), tried = self.recall(slot), ()
        if self.rng.random() > chance:
            seconds = HANDLING_S + SEARCH_S
            if (alikes := BOARD.look_alikes(slot)) and self.rng.random() < PAJIGGLE_CHANCE:
                seconds, tried = seconds + PAJIGGLE_S, (self.rng.choice(alikes).id,)
        seconds *= self.rng.lognormvariate(0, 0.25)
        decay = DECAY_SCALE * exp(self.activation(slot)) + DECAY_FLOOR
        self.now += seconds
        self.traces[slot].append((self.now, decay))
        return Find(slot, round(1000 * self.now), round(1000 * seconds), tried)


def placements_needed(seed, method):
    learner, memory, rng = Learner(seed), CoachMemory(), Random(-seed - 1)
    slots = rng.sample(list(BOARD.piece), len(BOARD.pieces))
    in_turn = cycle(slots)
    choose = {
        "coach": lambda: memory.next_piece(slots),
        "random": lambda: rng.choice(slots),
        "in turn": in_turn.__next__,
    }
    for count in range(1, GIVE_UP):
        memory.learn(learner.seat(choose[method]()))
        if count % CHECK_EVERY == 0 and learner.board_time() <= TARGET_S:
            return count
    return GIVE_UP


@click.command(help=__doc__)
@click.option("--learners", default=100, show_default=True)
@click.option("--first-seed", default=1000, show_default=True)
def main(learners, first_seed):
    seeds = range(first_seed, first_seed + learners)
    counts = {method: [placements_needed(seed, method) for seed in seeds] for method in ("coach", "random", "in turn")}
    print(f"From {Learner(0).board_time():.0f} s to {TARGET_S:.0f} s.")
    print("| Drilling | Mean placements | Median | Against random |")
    for method, found in counts.items():
        print(f"| {method} | {fmean(found):.0f} | {median(found):.0f} | {fmean(found) / fmean(counts['random']):.2f} |")


if __name__ == "__main__":
    main()
