"""Prints the detector's errors with the discs that the build plans, for thinner and smaller pieces. All simulated."""

import os

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import click

from hardware.base.board import Board
from hardware.base.pajaggle.builtin import builtin_board
from hardware.kit.pajaggle.magnet_plan import plan_board
from tests.kit.played import played, resized
from tests.simulator.scoring import total

PIECES = ((3.4, 1.0), (3.0, 1.0), (2.9, 1.0), (2.5, 1.0), (3.0, 0.85), (2.9, 0.85), (2.5, 0.85))  # thickness, size


def discs_of(board: Board, rings: bool) -> str:
    return ", ".join(sorted({str(piece.magnet) for piece in board.pieces if (piece.role == "ring") == rings}))


@click.command(help=__doc__)
@click.option("--games", default=4, show_default=True, help="For each row; each is on another build.")
@click.option("--first-seed", default=2000, show_default=True)
def main(games: int, first_seed: int) -> None:
    print("| Thickness, mm | Outlines | Discs | In rings | Events | Errors | Pajiggles found |\n" + "|---" * 7 + "|")
    for thickness, share in PIECES:
        board = plan_board(resized(builtin_board(), share, thickness)).board
        score = total(played(board, seed) for seed in range(first_seed, first_seed + games))
        found = len(score.delays_ms("pajiggle"))
        wrong = found + sum(event.event == "pajiggle" for event in score.missed)
        cells = (thickness, f"{share:.0%}", discs_of(board, False), discs_of(board, True), score.events, score.errors)
        print("|", " | ".join(map(str, cells)), f"| {found} of {wrong} |", flush=True)


if __name__ == "__main__":
    main()
