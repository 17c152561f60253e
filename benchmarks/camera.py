"""Measures the camera's detector on films from our own renderer: its errors, its speed and its memory."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import click
import cv2
import numpy as np
import psutil

from benchmarks.camera_films import BOARD, KNOBS, ROOMS, film_of, repeated
from hardware.base.errors import InputError
from hardware.drivers.video import Video
from hardware.sensing.camera.detector import CameraDetector, events_in
from hardware.sensing.camera.view_check import check_view
from tests.simulator.filming import score_film
from tests.simulator.scoring import Score, total

PARTS = ("ordinary", "worse", "speed", "hour")
LONG_FILM_RATE = 5.0  # frames a second, which keeps the hour to a few minutes of work
PIECES_IN_MS = 30_000  # by then there are pieces for the set-up to judge


def measure(video: Path) -> tuple[Score, set[str]]:
    """The score, and the faults that the set-up names: on the empty board, and with pieces in and no hand over it."""
    detector, events, faults = CameraDetector(BOARD), [], set()
    checks_due = [1500, PIECES_IN_MS]

    def frames(film: Video) -> Iterator:
        for frame, t_ms in film.frames(detector.tuning.least_gap_ms):
            yield frame, t_ms
            if (
                checks_due
                and t_ms >= checks_due[0]
                and (not detector.hidden or checks_due[1:] or t_ms > film.duration_ms - 200)
            ):
                faults.update(it.code for it in check_view(frame, BOARD, detector.corners))
                del checks_due[0]

    with suppress(InputError), Video(video) as film:  # where the board is not found, every event is missed
        events = events_in(BOARD, frames(film), detector)
    truth = map(json.loads, video.with_suffix(".truth.jsonl").read_text().splitlines())
    return score_film(truth, events), faults


def row(name: str, videos: list[Path], explain: bool) -> str:
    scores, faults = zip(*map(measure, videos), strict=True)
    all_ = total(scores)
    delay_ms, _, stamp_ms = all_.slowest_ms()
    placed = [(true, found) for true, found in all_.pairs if true.event == "placed"]
    covered = np.mean([abs(true.t_ms - found.t_ms) <= found.doubt_ms for true, found in placed] or [np.nan])
    cells = [name, all_.events, " + ".join(str(it.errors) for it in scores), f"{delay_ms:.0f}", f"{stamp_ms:.0f}"]
    cells += [f"{covered:.0%}", " / ".join(", ".join(sorted(it)) or "none" for it in faults)]
    for video, score in zip(videos, scores, strict=True) if explain else ():
        for kind, events in (("missed", score.missed), ("spurious", score.spurious)):
            for it in events:
                print(
                    f"{video.name} {kind} {it.event} {it.slot} set {it.set} {it.t_ms:.0f} {it.decided_ms:.0f}",
                    file=sys.stderr,
                )
    return f"| {' | '.join(map(str, cells))} |"


def time_replay(video: Path) -> tuple[float, list[float]]:
    """How many times faster than the film `replay` is, by its processor time; and its memory each tenth of a second."""
    before, mebibytes = os.times(), []
    command = [sys.executable, "-m", "companion", "replay", str(video), "--json"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as child:
        process = psutil.Process(child.pid)
        while child.poll() is None:
            with suppress(psutil.Error):
                mebibytes.append(process.memory_info().rss / 2**20)
            time.sleep(0.1)
    if child.returncode:
        raise RuntimeError("replay failed")
    seconds = sum(os.times()[2:4]) - sum(before[2:4])
    with Video(video) as film:
        return film.duration_ms / 1000 / seconds, mebibytes


def run(part: str, rooms: int, minutes: float, explain: bool, folder: Path) -> Iterator[str]:
    if part in ("ordinary", "worse"):
        yield "| Setting | Events | Errors, by room | Verdict, ms | Timestamp, ms | Within its ± | Set-up warns of |"
        yield "|---" * 7 + "|"
    if part == "ordinary":
        yield row("ordinary", [film_of(room, seed, folder) for seed, room in enumerate(ROOMS)], explain)
    elif part == "worse":
        for knob, value in ((knob, value) for knob, values in KNOBS.items() for value in values):
            films = [film_of(room._replace(**{knob: value}), seed, folder) for seed, room in enumerate(ROOMS[:rooms])]
            yield row(f"{knob} {value}", films, explain)
    elif part == "speed":
        speed, mebibytes = time_replay(film_of(ROOMS[0], 0, folder))
        yield f"replay: {speed:.1f} times faster than the film, in {max(mebibytes):.0f} MiB"
    else:
        long_film = repeated(film_of(ROOMS[0]._replace(frames_per_second=LONG_FILM_RATE), 0, folder), minutes)
        speed, mebibytes = time_replay(long_film)
        long_film.unlink()
        peaks = ", ".join(f"{max(part):.0f}" for part in np.array_split(mebibytes, 6))
        yield f"replay of {minutes:g} minutes: {speed:.1f} times faster; peak MiB in each sixth: {peaks}"


@click.command(help=__doc__)
@click.argument("parts", nargs=-1, type=click.Choice(PARTS))
@click.option("--rooms", default=1, show_default=True, type=click.IntRange(1, 4), help="For each worse setting.")
@click.option("--minutes", default=60.0, show_default=True, help="Of the long film.")
@click.option("--films", type=click.Path(file_okay=False, exists=True, path_type=Path), help="Keep the films here.")
@click.option("--explain", is_flag=True, help="List each error.")
def main(parts: tuple[str, ...], rooms: int, minutes: float, films: Path | None, explain: bool) -> None:
    cv2.setNumThreads(1)
    with tempfile.TemporaryDirectory() as scratch:
        for part in parts or PARTS:
            for line in run(part, rooms, minutes, explain, films or Path(scratch)):
                print(line, flush=True)


if __name__ == "__main__":
    main()
