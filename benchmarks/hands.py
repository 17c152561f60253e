"""Scores and times the detector on simulated games with tidy and with rough hands, each on another build."""

import os
import time

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import click
import numpy as np

from hardware.base.events import SlotEvent
from hardware.base.pajaggle.builtin import builtin_board
from hardware.sensing.hall.calibrate import calibrate
from hardware.sensing.hall.detector import Detector
from hardware.simulator.scenes import scans_of, script_game
from hardware.simulator.world import World
from tests.simulator.mishaps import RoughGame, script_clutter
from tests.simulator.scoring import Score, score, total


def play(seed: int, rough: bool, step_ms: float) -> tuple[Score, float, list[float]]:
    """The score, the detector's share of a core, and its time from each deciding scan to the event."""
    world = World(builtin_board(), seed)
    detector = Detector(world.board, calibrate(world.board, world.still_scans(False), world.still_scans(True)))
    world.put_back(-1000)
    end_ms = RoughGame(world).play() if rough else script_game(world)
    if rough:
        script_clutter(world, 1000, end_ms)
    scans = list(scans_of(world, 0, end_ms, step_ms))
    events: list[SlotEvent] = []
    deciding_ms: list[float] = []

    def tell(news: list[SlotEvent]) -> None:
        if news[-1].event == "placed":
            deciding_ms.append(1000 * (time.thread_time() - scan_began))
        events.extend(news)

    began = time.thread_time()
    for scan in scans:
        scan_began = time.thread_time()
        detector.follow(*scan, tell)
    return score(world.truth, events), 1000 * (time.thread_time() - began) / end_ms, deciding_ms


@click.command(help=__doc__)
@click.option("--games", default=10, show_default=True, help="For each row of the table.")
@click.option("--first-seed", default=2000, show_default=True)
@click.option("--scans-a-second", default=500, show_default=True)
def main(games: int, first_seed: int, scans_a_second: int) -> None:
    delays = "Placed, ms | Pajiggle, ms | Timestamp, ms"
    print(f"| Hands | Events | Errors | False Pajiggles | {delays} | Core | Deciding, ms |\n" + "|---" * 9 + "|")
    for name, rough in (("Tidy", False), ("Rough", True)):
        played = [play(first_seed + game, rough, 1000 / scans_a_second) for game in range(games)]
        scores, shares, deciding_ms = zip(*played, strict=True)
        all_ = total(scores)
        false_alarms = sum(event.event == "pajiggle" for event in all_.spurious)
        cells = [name, all_.events, all_.errors, false_alarms, *(f"{ms:.1f}" for ms in all_.slowest_ms())]
        cells += [f"{np.mean(shares):.1%}", f"{np.median(np.concatenate(deciding_ms)):.2f}"]
        print(f"| {' | '.join(map(str, cells))} |", flush=True)


if __name__ == "__main__":
    main()
