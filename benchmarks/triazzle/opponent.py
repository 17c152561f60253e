"""Plays the Triazzle opponent against a greedy player, who always takes the turn that most shortens its distance."""

import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from random import Random
from statistics import median
from typing import NamedTuple

import click
from msgspec.structs import replace

from companion.games.core.moves import Move
from companion.games.core.setup import Setup, players_named
from companion.games.triazzle.rules import after, legal_steps, outlook
from companion.referee.match import Match
from companion.service.opponent import TOP_LEVEL, think
from hardware.base.triazzle.board import builtin_triazzle_board

LONGEST_CHAIN = 4  # of extra moves that the greedy player looks through before each of its moves
MOST_MOVES = 600


class Outcome(NamedTuple):
    won: bool
    solved: bool
    turns: int
    slowest_s: float
    greedy_left: int


def greedy_step(game, rng):
    """None to end the turn, which it does only when an extra move would gain nothing."""
    distance, seat = game.geometry.distances[game.colours[game.turn]], game.turn

    def gain(stacks, step, chain):
        own = distance[step.source] - distance[step.target]
        if not (step.extra and chain):
            return own
        stacks = after(stacks, step)
        return own + max(
            [0, *(gain(stacks, it, chain - 1) for it in legal_steps(game.geometry, outlook(stacks, seat)))]
        )

    rated = [(gain(game.stacks, step, LONGEST_CHAIN), rng.random(), step) for step in game.steps(seat)]
    best, _, step = max(rated, default=(0, 0, None))
    return None if game.extra and best <= 0 else step


def play(seed, level=TOP_LEVEL, now=time.perf_counter):
    """The seed also picks who starts, and the two colours."""
    rng, board, ours = Random(seed), builtin_triazzle_board(), seed % 2
    players = list(players_named(rng.sample([colour.name for colour in board.design.colours], 2)))
    players[ours] = replace(players[ours], computer=level)
    match = Match(board, Setup("triazzle", tuple(players)), [Move(0, "start")])
    game, found, turns, slowest_s = match.game, None, 0, 0.0
    while game.phase == "playing" and game.moves < MOST_MOVES:
        if game.turn != ours:
            step = greedy_step(game, rng)
            match.record(Move(0, "move", step.target, piece=step.source, pose=step.frogs) if step else Move(0, "pass"))
            continue
        began, turns = time.perf_counter(), turns + (not game.extra)
        found = think(type(game), game.position(found), level, rng.getrandbits(32), now)
        slowest_s = max(slowest_s, time.perf_counter() - began)
        match.record(replace(game.suggestion(found), player=game.mover))
        if game.suggested:
            match.record(game.carry_out(game.suggested))
    won = game.winners == [game.players[ours]]
    return Outcome(won, game.has_solved(ours), turns, slowest_s, game.distances()[1 - ours])


@click.command(help=__doc__)
@click.option("--games", default=50, show_default=True)
@click.option("--first-seed", default=0, show_default=True)
@click.option("--level", default=TOP_LEVEL, show_default=True)
@click.option("--processes", default=2, show_default=True)
def main(games, first_seed, level, processes):
    with ProcessPoolExecutor(processes) as pool:
        outcomes = list(pool.map(partial(play, level=level), range(first_seed, first_seed + games)))
    solved = [outcome for outcome in outcomes if outcome.solved]
    print(f"Won {sum(outcome.won for outcome in outcomes)} of {games}, {len(solved)} by solving the puzzle.")
    print(f"Turns to solve it: median {median(it.turns for it in solved)}, most {max(it.turns for it in solved)}.")
    print(f"The greedy player had a median of {median(it.greedy_left for it in outcomes)} steps left.")
    print(f"The slowest move took {max(outcome.slowest_s for outcome in outcomes):.3f} s.")


if __name__ == "__main__":
    main()
