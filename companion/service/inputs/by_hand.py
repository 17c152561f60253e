"""The sources for a board with no sensors. What people enter reaches the table through `Controls`."""

from companion.games.core.setup import STOPWATCH, TAP
from companion.service.inputs.base import Abilities, Input, Needs
from hardware.base.events import Occupant


class Stopwatch(Input):
    """A board of which only the start and the stop are known."""

    abilities = Abilities(STOPWATCH, "stopwatch", senses=False, delay_ms=0)


class Tapping(Input):
    """A board whose players tap each socket on the page. It is taken to be set up as the game asks."""

    abilities = Abilities(TAP, "tapped", senses=False, delay_ms=0)

    def __init__(self) -> None:
        super().__init__()
        self._preset: tuple[str, ...] = ()

    @property
    def occupants(self) -> dict[str, Occupant]:
        return dict.fromkeys(self._preset, Occupant(right=True))

    def expect(self, needs: Needs) -> None:
        self._preset = needs.preset
