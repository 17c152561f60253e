"""The interface of a guide, which leads people through a calibration at the page or with only LEDs and buttons."""

from abc import ABC, abstractmethod
from typing import Literal

from msgspec import Struct

from hardware.base.lights import Scene
from hardware.sensing.hall.calibration import Finding

Wants = Literal["solved", "empty", "piece"]


class GuideStep(Struct, frozen=True):
    """What a guide shows and asks for now."""

    title: str
    text: str
    readout: str
    scene: Scene
    wants: Wants | None = None  # how the board should be before Go
    piece: str | None = None
    go_label: str | None = None
    skip_label: str | None = None
    findings: tuple[Finding, ...] = ()
    done: bool = False


class Guide(ABC):
    """Leads people through a calibration or a check-up."""

    step: GuideStep
    set_name = ""  # of the pieces that it calibrates

    @abstractmethod
    def go(self) -> None:
        """Answer a press of the Go button."""

    def skip(self) -> None:  # noqa: B027
        """Answer a press of the Select button."""

    @abstractmethod
    def tick(self) -> None: ...

    def close(self) -> None:  # noqa: B027
        """Give the tray back to the games."""
