"""One board's scene as it plays out in time."""

from collections.abc import Callable, Container, Iterable

from companion.service.outputs.pointing import BEAT_MS, Beat, beats_for, newest_first
from hardware.base.lights import BLACK, Light, Scene
from hardware.drivers.led_layouts import BLINK_MS, LedChain, Pixel
from hardware.drivers.leds import within_budget

DARK = Scene(glow=BLACK)
Covered = Callable[[Iterable[str]], Container[str]]  # which of these sockets have a piece over their LED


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
        """Whether the scene is a new one."""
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
        """The turns start again only for other sockets, or brisk play would never let the second have its turn."""
        wanted = {socket: light for socket, light in scene.lights.items() if light.point}
        if wanted != self._pointed:
            self._pointed = newest_first(self._pointed, wanted)
            self._beats, self._began_ms = beats_for(self._pointed, self._layout.frame), now_ms
        elif not wanted:
            self._began_ms = now_ms  # so that a new blink begins lit
