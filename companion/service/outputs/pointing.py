"""The order in which the frame points at sockets, when several are wanted at once."""

from collections.abc import Iterable, Mapping
from itertools import cycle, islice
from typing import NamedTuple

from hardware.base.lights import URGENT, Light
from hardware.drivers.led_layouts import FrameLayout

BEAT_MS, BEATS_A_TURN = 600, 3
SMALLEST_AREA = 5  # sockets


class Beat(NamedTuple):
    """What the frame points at for a moment, and how many beats of that turn have gone before."""

    sockets: tuple[str, ...]
    number: int


def newest_first(before: Mapping[str, Light], wanted: Mapping[str, Light]) -> dict[str, Light]:
    """So that what has just happened shows at once."""
    kept = {socket: light for socket, light in before.items() if wanted.get(socket) == light}
    return {socket: light for socket, light in wanted.items() if socket not in kept} | kept


def beats_for(lights: Mapping[str, Light], frame: FrameLayout) -> list[Beat]:
    """One round of turns, which then repeats. What is urgent has every second turn, however many hints there are."""
    urgent = [(socket,) for socket, light in lights.items() if light.meaning in URGENT]
    alike: dict[Light, list[str]] = {}
    for socket, light in lights.items():
        if light.meaning not in URGENT:
            alike.setdefault(light, []).append(socket)
    hints = [turn for light, sockets in alike.items() for turn in _turns(light, sockets, frame)]
    turns = urgent + hints
    if urgent and hints:
        pairs = islice(zip(cycle(urgent), cycle(hints)), max(len(urgent), len(hints)))
        turns = [turn for pair in pairs for turn in pair]
    return [
        Beat(turn, number)
        for turn in turns
        for number in range(1 if lights[turn[0]].meaning == "path" else BEATS_A_TURN)
    ]


def _turns(light: Light, sockets: list[str], frame: FrameLayout) -> Iterable[tuple[str, ...]]:
    """A path is walked. An area is shown whole, and scattered sockets a row at a time."""
    if light.meaning == "path":
        return [(socket,) for socket in sockets]
    if len(sockets) >= SMALLEST_AREA and frame.points_only_at(sockets):
        return [tuple(sockets)]
    rows: dict[object, list[tuple[str, ...]]] = {}
    for socket in sockets:
        row = rows.setdefault(frame.rows[socket], [])
        if row and frame.points_only_at((*row[-1], socket)):
            row[-1] += (socket,)
        else:
            row.append((socket,))
    return [turn for row in rows.values() for turn in row]
