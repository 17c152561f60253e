"""Where the LEDs are, and so how a scene becomes pixels."""

from collections.abc import Collection, Container, Sequence
from functools import lru_cache
from itertools import groupby
from math import ceil, dist, floor

from hardware.base.board import Board, Point
from hardware.base.lights import WHITE, Light, Scene

Pixel = tuple[int, int, int]
OFF: Pixel = (0, 0, 0)

LED_PITCH_MM = 1000 / 60
BLINK_MS = 200  # 2.5 flashes a second, under the 3 that photosensitivity guidelines allow
ALTERNATE_MS = 600
DONE_LEVEL, TO_DO_LEVEL, TURN_LEVEL, BESIDE_LEVEL = 0.6, 0.08, 0.2, 0.6
FAINT = 0.12  # progress and scores fade to this while a socket is shown


def frame_leds(board: Board) -> tuple[int, int]:
    """How many LEDs fit across and down a board, on a strip with 60 a metre."""
    across, down = (max(round(side / LED_PITCH_MM), 1) for side in board.size_mm)
    return across, down


class UnderSockets:
    """One LED a socket, chained in the board file's order; `snake` runs every second row backwards."""

    def __init__(self, board: Board, snake: bool = False) -> None:
        rows = [list(row) for _, row in groupby(board.sockets, key=lambda socket: round(socket.at[1] / 10))]
        chain = [socket for index, row in enumerate(rows) for socket in (row[::-1] if snake and index % 2 else row)]
        self.places = [socket.at for socket in chain]
        self.index = {socket.id: index for index, socket in enumerate(chain)}

    def render(self, scene: Scene, covered: Container[str], age_ms: float, brightness: float = 1.0) -> list[Pixel]:
        """The sockets' pixels. One under a piece stays dark, except while calibration measures its current."""
        pixels = [OFF] * len(self.places)
        for socket, light in scene.lights.items():
            if socket not in covered or light.meaning == "measuring":
                pixels[self.index[socket]] = _shade(light, age_ms, brightness)
        return pixels


class FrameLayout:
    """A strip around the board, clockwise from the north-west corner.

    It fills with progress or scores, and points at a socket by lighting both ends of its row and column.
    """

    def __init__(self, board: Board, across: int, down: int) -> None:
        width, height = board.size_mm
        xs, ys = _along(width, across), _along(height, down)
        self.places: list[Point] = [
            *((x, 0.0) for x in xs),
            *((width, y) for y in ys),
            *((x, height) for x in reversed(xs)),
            *((0.0, y) for y in reversed(ys)),
        ]
        self._sockets = board.socket
        self._beside: dict[str, int] = {}
        self.columns = {socket.id: _in_line(socket.at[0], xs) for socket in board.sockets}
        self.rows = {socket.id: _in_line(socket.at[1], ys) for socket in board.sockets}
        self.pointers = {
            socket: [
                *(index for column in self.columns[socket] for index in (column, 2 * across + down - 1 - column)),
                *(index for row in self.rows[socket] for index in (across + row, len(self.places) - 1 - row)),
            ]
            for socket in board.socket
        }

    def points_only_at(self, sockets: Collection[str]) -> bool:
        """Whether no other socket lies where the rows and the columns of these cross."""
        columns, rows = ({led for it in sockets for led in lines[it]} for lines in (self.columns, self.rows))
        crossed = (
            it for it in self._sockets if columns.issuperset(self.columns[it]) and rows.issuperset(self.rows[it])
        )
        return all(socket in sockets for socket in crossed)

    def render(self, scene: Scene, pointed: Sequence[str], age_ms: float, brightness: float = 1.0) -> list[Pixel]:
        beside = [it for it, light in scene.lights.items() if not light.point and light.meaning != "ghost"]
        pixels = self._background(scene, brightness * FAINT if pointed or beside else brightness)
        count = len(pixels)
        for socket in beside:
            nearest, pixel = self._nearest(socket), _shade(scene.lights[socket], age_ms, brightness, BESIDE_LEVEL)
            pixels[nearest - 1] = pixels[nearest] = pixels[(nearest + 1) % count] = pixel
        if pointed:
            leds, pixel = (
                [led for it in pointed for led in self.pointers[it]],
                _shade(scene.lights[pointed[0]], age_ms, brightness),
            )
            for led in leds:  # a dark LED on either side sets a pointer off from whatever else is shown
                pixels[led - 1] = pixels[(led + 1) % count] = OFF
            for led in leds:
                pixels[led] = pixel
        return pixels

    def _background(self, scene: Scene, level: float) -> list[Pixel]:
        count = len(self.places)
        if scene.bars:
            return self._scores(scene, level)
        done = min(round(scene.progress * count), count)
        pixels = [_pixel(scene.glow, DONE_LEVEL * level)] * done
        pixels += [_pixel(scene.glow, TO_DO_LEVEL * level)] * (count - done)
        if scene.ghost:
            pixels[min(ceil(scene.ghost * count), count) - 1] = _pixel(WHITE, level)
        return pixels

    def _scores(self, scene: Scene, level: float) -> list[Pixel]:
        """The pixels of the score bars: one LED a point while the best score fits, and in proportion after that."""
        count, pixels = len(self.places), []
        stretch = count // len(scene.bars)
        room, best = max(stretch - 1, 0), max(bar.score for bar in scene.bars)
        for bar in scene.bars:
            lit = max(bar.score * room // best if best > room else bar.score, 0)
            rest = _pixel(bar.colour if scene.glow == WHITE else scene.glow, TURN_LEVEL * level)
            pixels += [_pixel(bar.colour, level)] * lit + [rest] * (room - lit) + [OFF] * (stretch - room)
        return pixels + [OFF] * (count - len(pixels))

    def _nearest(self, socket: str) -> int:
        if socket not in self._beside:
            at = self._sockets[socket].at
            self._beside[socket] = min(range(len(self.places)), key=lambda led: dist(self.places[led], at))
        return self._beside[socket]


class LedChain:
    """All of one board's LEDs on one data line: those under the sockets, if it has any, and then the frame."""

    def __init__(self, sockets: UnderSockets | None, frame: FrameLayout, brightness: float) -> None:
        self.sockets, self.frame, self._brightness = sockets, frame, brightness
        self.socket_places = sockets.places if sockets else []
        self.count = len(self.socket_places) + len(frame.places)

    def render(self, scene: Scene, pointed: Sequence[str], covered: Container[str], age_ms: float) -> list[Pixel]:
        frame = self.frame.render(scene, pointed, age_ms, self._brightness)
        return self.sockets.render(scene, covered, age_ms, self._brightness) + frame if self.sockets else frame


def _along(side_mm: float, leds: int) -> list[float]:
    """Where the LEDs lie along a side. The usual strip is centred, and one with another count is spread evenly."""
    pitch = LED_PITCH_MM if leds == round(side_mm / LED_PITCH_MM) else side_mm / leds
    return [side_mm / 2 + (step - (leds - 1) / 2) * pitch for step in range(leds)]


def _in_line(at_mm: float, leds_mm: Sequence[float]) -> tuple[int, ...]:
    """The LED that is level with a place along one side, or the two that it lies between."""
    steps = (at_mm - leds_mm[0]) / (leds_mm[1] - leds_mm[0]) if len(leds_mm) > 1 else 0
    place = min(max(round(2 * steps) / 2, 0), len(leds_mm) - 1)
    return tuple(sorted({floor(place), ceil(place)}))


def _shade(light: Light, age_ms: float, brightness: float, least_level: float = 0.0) -> Pixel:
    if light.blink and age_ms // BLINK_MS % 2:
        return OFF
    return _pixel(
        light.colours[int(age_ms // ALTERNATE_MS) % len(light.colours)], brightness * max(light.level, least_level)
    )


@lru_cache(maxsize=512)
def _pixel(colour: str, level: float) -> Pixel:
    red, green, blue = bytes.fromhex(colour[1:])
    return int(red * level), int(green * level), int(blue * level)
