"""The Go and Select buttons, on the Pi's pins."""

from collections import deque
from collections.abc import Callable
from functools import partial
from typing import Any, Literal, NamedTuple

from hardware.drivers.pins import GO_BUTTON, SELECT_BUTTON

ButtonName = Literal["go", "select"]
PINS: dict[ButtonName, int] = {"go": GO_BUTTON, "select": SELECT_BUTTON}
HOLD_MS = 1200.0
BOTH_HOLD_MS = 3000.0
CHATTER_MS = 25.0


class Press(NamedTuple):
    """One press of a button, short or held."""

    button: ButtonName | Literal["both"]
    held: bool
    t_ms: float  # when it went down


class Buttons:
    """The two buttons, each with a short press and a long one."""

    def __init__(self, pin_factory: Any, now_ms: Callable[[], float]) -> None:
        from gpiozero import DigitalInputDevice

        self._now_ms = now_ms
        self._edges: deque[tuple[ButtonName, bool, float]] = deque()  # filled by gpiozero's thread
        self._down_ms: dict[ButtonName, float] = {}
        self._up_ms: dict[ButtonName, float] = {}
        self._spent: set[ButtonName] = set()
        self._both_ms: float | None = None
        self._inputs = [DigitalInputDevice(pin, pull_up=True, pin_factory=pin_factory) for pin in PINS.values()]
        for name, device in zip(PINS, self._inputs, strict=True):
            device.when_activated = partial(self._note_edge, name, True)
            device.when_deactivated = partial(self._note_edge, name, False)

    @property
    def busy(self) -> bool:
        return bool(self._down_ms)

    def poll(self) -> list[Press]:
        presses = []
        while self._edges:
            name, down, t_ms = self._edges.popleft()
            presses += self._settle(t_ms)
            if down:
                self._down_ms.setdefault(name, t_ms)
                self._up_ms.pop(name, None)
            elif name in self._down_ms:
                self._up_ms[name] = t_ms
        return presses + self._settle(self._now_ms())

    def _settle(self, now_ms: float) -> list[Press]:
        """Give the presses that are complete: a short one once the contact stays open, a hold while it is down."""
        presses = []
        if len(self._down_ms) == len(PINS):  # neither counts on its own now
            self._spent |= PINS.keys()
            together_ms = max(self._down_ms.values())
            if now_ms - together_ms >= BOTH_HOLD_MS and not self._up_ms and together_ms != self._both_ms:
                presses.append(Press("both", True, together_ms))
                self._both_ms = together_ms
        for name, down_ms in list(self._down_ms.items()):
            held = self._up_ms.get(name, now_ms) - down_ms >= HOLD_MS
            released = now_ms - self._up_ms.get(name, now_ms) >= CHATTER_MS
            if (held or released) and name not in self._spent:
                presses.append(Press(name, held, down_ms))
                self._spent.add(name)
            if released:
                del self._down_ms[name], self._up_ms[name]
                self._spent.remove(name)
        return presses

    def _note_edge(self, name: ButtonName, down: bool) -> None:
        self._edges.append((name, down, self._now_ms()))
