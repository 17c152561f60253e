"""Times the commands on usual input and on ten times as much history, event, recording, log and board.

Seconds are the processor's, start-up included; memory is the peak. The inputs are made in a process of their own, since
a child's peak starts from its parent's size.
"""

import os
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import click

GAMES, RESULTS, RECORDING_SECONDS, LOG_ROWS = 1000, 5000, 60, 2000
COMMANDS = {
    f"History, {GAMES:,} games": (
        "export --format csv --output out.csv",
        "export --format json --output out.json",
        "export --format lss --output out.lss",
        "backup --output backup.zip",
        "restore backup.zip",
    ),
    f"Event, {RESULTS:,} results": ("event export --output event.csv",),
    f"Recording, {RECORDING_SECONDS} s": (
        "record --sim game --seconds {seconds} --output out.csv.gz",
        "replay long.csv.gz --calibration long.json",
        "replay long.csv.gz --calibration long.json --through-link",
    ),
    f"Log, {LOG_ROWS:,} rows": ("referee time long-log.csv",),
    "Board, 61 pieces": (
        "board --board board.json",
        "calibrate --board board.json --empty empty.csv --solved solved.csv --output board-calibration.json",
        "replay --board board.json game.csv --calibration board-calibration.json",
        "simulate time --board board.json --tray none --log time.csv",
        "referee time --board board.json time.csv",
        "simulate triad --board board.json --tray none --log triad.csv",
        "referee triad --board board.json triad.csv",
    ),
}


class Cost(NamedTuple):
    seconds: float
    mib: float


def tiled(board, copies):
    """Copies of a board side by side, with one centerpiece."""
    from msgspec.structs import replace

    (width, height), sockets, pieces, pairs = board.size_mm, [], [], ([], [])
    for copy in range(copies):

        def moved(thing, copy=copy, **changes):
            return replace(thing, at=(thing.at[0] + copy * width, thing.at[1]), **changes)

        tag, inner = f"T{copy}", {"west"} if copy else set()
        inner |= {"east"} if copy < copies - 1 else set()
        sockets += [moved(it, id=tag + it.id, sides=tuple(sorted({*it.sides} - inner))) for it in board.sockets]
        for piece in board.pieces:
            sensors = tuple(moved(it, channel=it.channel + copy * board.channel_count) for it in piece.sensors)
            role = "single" if copy and piece.role == "center" else piece.role
            names = {"id": tag + piece.id, "socket": tag + piece.socket, "family": f"{piece.family} {copy}"}
            pieces.append(replace(piece, sensors=sensors, role=role, **names))
        for found, own in zip(pairs, (board.links, board.barriers), strict=True):
            found += [(tag + first, tag + second) for first, second in own]
        pairs[0].extend((f"T{copy - 1}{row}6", f"{tag}{row}1") for row in "BDFH" * bool(copy))
    parts = dict(zip(("sockets", "pieces", "links", "barriers"), map(tuple, (sockets, pieces, *pairs)), strict=True))
    return replace(board, size_mm=(width * copies, height), **parts)


def make_inputs(folder, scale):
    from benchmarks.history import fill, fill_event
    from hardware.base.files import write_board, write_json
    from hardware.base.pajaggle.builtin import builtin_board
    from hardware.base.recording import write_scans
    from hardware.sensing.hall.calibrate import calibrate
    from hardware.simulator.scenes import record_scene, scans_of, script_game
    from hardware.simulator.world import World

    usual, large = builtin_board(), tiled(builtin_board(), scale)
    fill(folder, GAMES * scale, players=1, journals=GAMES * scale)
    fill_event(folder, RESULTS * scale)
    world = World(usual, 1)
    write_json(folder / "long.json", calibrate(usual, world.still_scans(False), world.still_scans(True)))

    def games():
        for began_ms in range(0, scale * RECORDING_SECONDS * 1000, RECORDING_SECONDS * 1000):
            script_game(world, world.dump(began_ms) + 500)
            yield from scans_of(world, began_ms, began_ms + RECORDING_SECONDS * 1000)

    write_scans(folder / "long.csv.gz", usual.channel_count, games())
    slots = [piece.id for piece in usual.pieces if piece.role == "single"]
    rows = [
        f"{row},Ann,{slots[row % len(slots)]},{slots[row % len(slots)]},{('place', 'remove')[row // len(slots) % 2]}\n"
        for row in range(LOG_ROWS * scale)
    ]
    (folder / "long-log.csv").write_text("".join(["time,player,piece,socket,action\n", *rows]))
    write_board(folder / "board.json", large)
    for scene, seconds in (("empty", 1), ("solved", 1), ("game", 20)):
        write_scans(folder / f"{scene}.csv", large.channel_count, record_scene(large, 2, scene, seconds))


def cost_of(words, folder):
    command, variables = [sys.executable, "-m", "companion", *words.split()], {"PAJAGGLE_DATA": str(folder)}
    process = subprocess.Popen(command, cwd=folder, env=os.environ | variables, stdout=subprocess.DEVNULL)
    _, status, used = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise click.ClickException(f"`pajaggle {words}` failed")
    return Cost(used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)


def measure():
    """What grows, the command, and its cost at the usual size and at ten times that."""
    with TemporaryDirectory() as usual, TemporaryDirectory() as large:
        folders = {1: Path(usual), 10: Path(large)}
        with ProcessPoolExecutor() as pool:
            list(pool.map(make_inputs, folders.values(), folders))
        for grows, commands in COMMANDS.items():
            for words in commands:
                costs = [cost_of(words.format(seconds=RECORDING_SECONDS * scale), folders[scale]) for scale in folders]
                yield grows, words, *costs


@click.command(help=__doc__)
def main():
    print("| Usual size | Command | Seconds | At ten times | MiB | At ten times |\n" + "|---" * 6 + "|")
    for grows, words, usual, large in measure():
        times, memory = f"{usual.seconds:.2f} | {large.seconds:.2f}", f"{usual.mib:.0f} | {large.mib:.0f}"
        print(f"| {grows} | `{words}` | {times} | {memory} |", flush=True)


if __name__ == "__main__":
    main()
