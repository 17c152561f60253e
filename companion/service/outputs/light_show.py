"""One board's scene as it plays out in time: its blinking, and the turns in which the frame points at sockets."""

from collections.abc import Callable, Container, Iterable, Mapping
from itertools import cycle, islice
from typing import NamedTuple

from hardware.base.lights import BLACK, URGENT, Light, Scene
from hardware.drivers.led_layouts import BLINK_MS, FrameLayout, LedChain, Pixel
from hardware.drivers.leds import within_budget

BEAT_MS, BEATS_A_TURN = 600, 3
SMALLEST_AREA = 5  # sockets
DARK = Scene(glow=BLACK)
Covered = Callable[[Iterable[str]], Container[str]]  # which of these sockets have a piece over their LED


class Beat(NamedTuple):
    """What the frame points at for a moment, and how many beats of that turn have gone before."""

    sockets: tuple[str, ...]
    number: int


class LightShow:
    """Keeps the pixels of one board up with its scene, its blinking and the frame's turns."""

    def __init__(self, layout: LedChain, max_milliamps: float) -> None:
        self._layout, self._max_milliamps = layout, max_milliamps
        self.scene: Scene | None = None
        self.pixels: list[Pixel] = []
        self.beat: Beat | None = None
        self._pointed: dict[str, Light] = {}
        self._beats: list[Beat] = []
        self._began_ms, self._step = 0.0, 0

    def advance(self, scene: Scene, covered: Covered, now_ms: float) -> bool:
        """Bring the pixels up to date, and say whether the scene is a new one."""
        is_new = scene is not self.scene and scene != self.scene
        if is_new:
            self._begin(scene, now_ms)
        self.scene, age_ms = scene, now_ms - self._began_ms
        step = int(age_ms // BLINK_MS)
        if is_new or (step != self._step and scene.lights):
            self.beat = self._beats[int(age_ms // BEAT_MS) % len(self._beats)] if self._beats else None
            hidden = covered(scene.lights) if scene.lights and self._layout.sockets else ()
            pixels = self._layout.render(scene, self.beat.sockets if self.beat else (), hidden, age_ms)
            self.pixels = within_budget(pixels, self._max_milliamps)
        self._step = step
        return is_new

    def _begin(self, scene: Scene, now_ms: float) -> None:
        """Take up a new scene. The turns restart only for other sockets, or in brisk play only the first would show."""
        wanted = {socket: light for socket, light in scene.lights.items() if light.point}
        if wanted != self._pointed:
            self._pointed = newest_first(self._pointed, wanted)
            self._beats, self._began_ms = beats_for(self._pointed, self._layout.frame), now_ms
        elif not wanted:
            self._began_ms = now_ms  # so that a new blink begins lit


def newest_first(before: Mapping[str, Light], wanted: Mapping[str, Light]) -> dict[str, Light]:
    """The wanted lights with the new ones first, so that what has just happened shows at once."""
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
    """Group sockets into turns: a path one by one, an area whole, and scattered sockets a row at a time."""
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
