"""Plays rounds of Block-N-Bridge between the top opponent and OpenSpiel's MCTS bot. Needs the extra `bench`.

Both get one second a move; the bot also gets at least 1,000 simulations. The real referee decides each round.
"""

import copy
import os
import time
from concurrent.futures import ProcessPoolExecutor
from statistics import median

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import click
import numpy as np
import pyspiel
from open_spiel.python.algorithms import mcts

from companion.games.core.moves import Move
from companion.games.pajaggle import bridge_search
from companion.games.pajaggle.strategy import members
from companion.referee.match import Match
from companion.referee.preparing import usual_setup
from companion.service.opponent import TOP_LEVEL, think
from hardware.base.pajaggle.builtin import builtin_board

BOARD = builtin_board()
SECONDS, LEAST_SIMULATIONS, EXPLORATION = 1.0, 1000, 2.0
GAME_TYPE = pyspiel.GameType(
    short_name="block_n_bridge",
    long_name="Block-N-Bridge",
    dynamics=pyspiel.GameType.Dynamics.SEQUENTIAL,
    chance_mode=pyspiel.GameType.ChanceMode.DETERMINISTIC,
    information=pyspiel.GameType.Information.PERFECT_INFORMATION,
    utility=pyspiel.GameType.Utility.ZERO_SUM,
    reward_model=pyspiel.GameType.RewardModel.TERMINAL,
    max_num_players=2,
    min_num_players=2,
    provides_information_state_string=False,
    provides_information_state_tensor=False,
    provides_observation_string=False,
    provides_observation_tensor=False,
)
GAME_INFO = pyspiel.GameInfo(len(BOARD.sockets), 0, 2, -1.0, 1.0, 0.0, len(BOARD.pieces))


class RoundState:
    """What the bot asks of a state, on the same fast bit masks as our own search, so that it is not slowed."""

    def __init__(self, position):
        self.round, self.winner = bridge_search.Round(position), None

    def clone(self):
        other = copy.copy(self)
        other.round = self.round.copy()
        return other

    def current_player(self):
        return self.round.turn

    def is_chance_node(self):
        return False

    def is_terminal(self):
        return self.winner is not None or not self.round.free

    def legal_actions(self, player=None):
        return list(members(self.round.free))

    def apply_action(self, action):
        state, mover, bit = self.round, self.round.turn, 1 << int(action)
        if bit & state.winning(mover):
            self.winner = mover
        elif bit & state.rings[1 - mover] & state.winning(1 - mover):
            self.winner = 1 - mover
        state.play(int(action))

    def returns(self):
        return [0.0, 0.0] if self.winner is None else [1.0 - 2 * self.winner, 2.0 * self.winner - 1]


class OneSecond:
    """Stands in for the bot's count of simulations: it has no clock of its own."""

    def __init__(self, seed):
        self.evaluator, self.simulations = mcts.RandomRolloutEvaluator(1, np.random.RandomState(seed)), []
        self.seed, self.per_second = seed, LEAST_SIMULATIONS

    def choose(self, position):
        simulations = max(LEAST_SIMULATIONS, round(self.per_second * SECONDS))
        game, rng = pyspiel.Game(GAME_TYPE, GAME_INFO, {}), np.random.RandomState(self.seed)
        bot = mcts.MCTSBot(game, EXPLORATION, simulations, self.evaluator, solve=True, random_state=rng)
        began = time.perf_counter()
        root = bot.mcts_search(RoundState(position))
        seconds = time.perf_counter() - began
        if root.explore_count == simulations:  # not cut short by a proof
            self.per_second = simulations / seconds
            self.simulations.append((simulations, seconds))
        return position.sockets[root.best_child().action]


def play_round(seed):
    """Even seeds let ours start. Gives 1 for our win, with the bot's simulations and seconds for each move."""
    match, ours, bot = Match(BOARD, usual_setup("block-n-bridge")), seed % 2, OneSecond(seed)
    match.record(Move(0, "start"))
    game = match.game
    bot.choose(game.position())  # measures its speed
    bot.simulations.clear()
    while game.phase == "playing":
        position = game.position()
        socket = (
            position.sockets[think(type(game), position, TOP_LEVEL, seed)]
            if game.turn == ours
            else bot.choose(position)
        )
        match.record(
            Move(0, "place", next(slot for slot in game.pieces.open_slots() if BOARD.piece[slot].socket == socket))
        )
    return int(game.points[game.players[ours]] > 0), bot.simulations


@click.command(help=__doc__)
@click.option("--rounds", default=100, show_default=True)
@click.option("--processes", default=2, show_default=True)
def main(rounds, processes):
    with ProcessPoolExecutor(processes) as pool:
        wins, moves = zip(*pool.map(play_round, range(rounds)), strict=True)
    simulations, seconds = zip(*(move for each in moves for move in each), strict=True)
    print(f"Won {sum(wins)} of {rounds}: {sum(wins[::2])} going first, {sum(wins[1::2])} going second.")
    print(f"The bot's median move: {median(simulations):.0f} simulations in {median(seconds):.2f} s.")


if __name__ == "__main__":
    main()
