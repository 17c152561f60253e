"""Times exact Triad scoring when one player holds much of a board with many barriers."""

import time
from random import Random

from msgspec.structs import replace

from companion.games.core.moves import Move
from companion.games.pajaggle.triad import Triad, tally
from companion.referee.preparing import usual_setup
from hardware.base.pajaggle.builtin import builtin_board

POSITIONS = 1000


def main() -> None:
    board, rng = builtin_board(), Random(2)
    print("| Barriers | Pieces held | Median, ms | 99th percentile, ms | Worst, ms |\n" + "|---" * 5 + "|")
    for barriers, held in ((15, 21), (15, 45), (15, 61), (30, 61), (45, 45), (45, 61), (60, 61)):
        times = []
        for _ in range(POSITIONS):
            game = Triad(replace(board, barriers=tuple(rng.sample(board.links, barriers))), usual_setup("triad"))
            for slot in rng.sample(game.slots, held):
                game.count(Move(0, "place", slot), "Red")
            tally.cache_clear()
            began = time.perf_counter()
            game.scores()
            times.append(1000 * (time.perf_counter() - began))
        times.sort()
        median, rare = times[POSITIONS // 2], times[POSITIONS * 99 // 100]
        print(f"| {barriers} | {held} | {median:.1f} | {rare:.1f} | {times[-1]:.1f} |")


if __name__ == "__main__":
    main()
