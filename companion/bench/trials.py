"""The trials, and the figures that they give."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import nullcontext
from functools import partial
from itertools import pairwise
from statistics import median

from msgspec import Struct

from companion.base.computer import now_ms
from companion.bench import films
from companion.bench.browsers import watching
from companion.bench.films import Film
from companion.bench.frame_watcher import FrameWatcher
from companion.bench.harness import cpu_percent, percentile
from companion.bench.stage import Tray, staged
from companion.games.core.setup import MAX_BOARDS
from companion.referee.preparing import usual_setup
from companion.service.commands import Choose
from hardware.base.board import Board
from hardware.base.errors import InputError

FORMAT = 1
BROWSERS = 10
GAMES, STARTS, STILL_MS = 4, 5, 15_000
SOONER_MS, LOST_MS = 15, 500


class Delay(Struct, frozen=True):
    """How long the lights took to follow a piece, over some events."""

    events: int
    median_ms: float
    p99_ms: float


class Figures(Struct, frozen=True):
    """All that `pajaggle bench` measures."""

    format: int
    alone: Delay
    watched: Delay
    ready_s: float
    still_mib: float
    still_cpu_percent: float
    playing_cpu_percent: float
    eight_trays_mib: float
    eight_trays_cpu_percent: float
    eight_trays_pieces_per_s: float


def measure(board: Board, tell: Callable[[str], None]) -> Figures:
    tell("Making the serial frames")
    with ProcessPoolExecutor() as pool:
        brisk = pool.submit(films.shoot, board, 0, partial(films.brisk_games, GAMES))
        still = pool.submit(films.shoot, board, 0, partial(films.still_board, STILL_MS + 2 * films.SETTLE_MS))
        fumbled = [pool.submit(films.shoot, board, seed, films.fumbled_game) for seed in range(MAX_BOARDS)]
    tell("Starting, and a still board")
    ready_s = time_to_ready(board, still.result())
    still_mib, still_cpu_percent = rest(board, still.result())
    tell("One tray in full play")
    playing = full_play(board, fumbled[0].result())
    tell("Games with no browser")
    alone = delay(board, brisk.result(), browsers=0)
    tell(f"Games with {BROWSERS} browsers")
    watched = delay(board, brisk.result(), BROWSERS)
    tell("Eight trays")
    crowded = tournament(board, [film.result() for film in fumbled])
    return Figures(FORMAT, alone, watched, ready_s, still_mib, still_cpu_percent, playing, *crowded)


def time_to_ready(board: Board, film: Film) -> float:
    """The median time to start in seconds, after one start that fills the caches of bytecode and disk."""
    times_ms = []
    for _ in range(STARTS + 1):
        with staged(board, [film]) as stage:
            times_ms.append(stage.get_ready())
    return median(times_ms[1:]) / 1000


def rest(board: Board, film: Film) -> tuple[float, float]:
    """The memory and the share of a core that a still board takes."""
    with staged(board, [film]) as stage:
        stage.get_ready()
        stage.play_until(2 * films.SETTLE_MS)
        share = cpu_percent(stage.program, lambda: stage.play_until(film.frames[-1].t_ms))
        return stage.program.mib, share


def full_play(board: Board, film: Film) -> float:
    """The share of a core from Go until the board is full."""
    with staged(board, [film]) as stage:
        stage.get_ready()
        stage.start_games()
        stage.play_until(films.SETTLE_MS + films.LEAD_IN_MS)
        return cpu_percent(stage.program, stage.play_out)


def delay(board: Board, film: Film, browsers: int) -> Delay:
    with staged(board, [film]) as stage:
        stage.get_ready()
        with watching(stage.port, browsers) if browsers else nullcontext(list[int]) as states_seen:
            stage.start_games()
            stage.play_out()
            finished = [game["result"]["finished"] for game in stage.ask("/api/state")["recent"]]
            stage.program.process.terminate()
            watchers = sum(states >= len(board.pieces) for states in states_seen())
    if finished != [True] * len(film.starts_ms) or watchers != browsers:
        raise InputError(f"the trial went wrong: {sum(finished)} games were finished and {watchers} browsers watched")
    delays_ms = delays_to_light(board, stage.trays[0])
    return Delay(len(delays_ms), percentile(delays_ms, 0.5), percentile(delays_ms, 0.99))


def tournament(board: Board, fumbled: list[Film]) -> tuple[float, float, float]:
    """Memory, the share of a core and the pieces that count each second, from Go until the first board is full."""
    with staged(board, fumbled) as stage:
        stage.get_ready()
        stage.ask("/api/command", Choose("tournament", usual_setup("tournament", len(fumbled)).players))
        stage.start_games()
        stage.play_until(films.SETTLE_MS + films.LEAD_IN_MS)
        began_ms = now_ms()
        share = cpu_percent(stage.program, stage.play_out)
        pace = stage.ask("/api/state")["view"]["seated"] / (now_ms() - began_ms) * 1000
        return stage.program.mib, share, pace


def delays_to_light(board: Board, tray: Tray) -> list[float]:
    """For each piece, the time from the frame that decides it to the bytes that show it on the LED frame."""
    delays_ms, shown_ms = [], [shown.at_ms for shown in tray.shown]
    decided = [(number, event) for number, events in films.decisions(board, tray.film).items() for event in events]
    watcher = FrameWatcher(board)
    for number, event in decided:
        if watcher.expects(event.event, event.slot):
            sent_ms = tray.sent_ms[number]
            first, last = (bisect_left(shown_ms, sent_ms + offset_ms) for offset_ms in (-SOONER_MS, LOST_MS))
            changes = pairwise(tray.shown[max(first - 1, 0) : last])
            lit_ms = next((new.at_ms for old, new in changes if watcher.is_shown(old.pixels, new.pixels)), None)
            if lit_ms is None:
                raise InputError(f"the LED frame did not light for {board.describe(str(event.slot))}")
            # Should the live detector have decided a scan sooner, that scan is the deciding one.
            delays_ms.append(lit_ms - tray.sent_ms[min(number, bisect_right(tray.sent_ms, lit_ms) - 1)])
    return delays_ms
