"""Who plays which colour of a Triazzle board."""

from msgspec.structs import replace

from companion.games.core.setup import COLOURS, Player, Setup
from hardware.base.board import Board
from hardware.base.errors import InputError
from hardware.base.triazzle.board import geometry_of
from hardware.base.triazzle.geometry import TriazzleGeometry


def geometry_for(board: Board, setup: Setup) -> TriazzleGeometry:
    geometry = geometry_of(board)
    if len(setup.players) > len(geometry.file.colours):
        raise InputError(f"{board.name!r} has homes for {len(geometry.file.colours)} players")
    if setup.retired:
        raise InputError("Triazzle's cells cannot be retired")
    return geometry


def dealt_colours(geometry: TriazzleGeometry, setup: Setup) -> list[int]:
    """Each seat's colour. If a log deals no piles, a player who is named after a colour gets that one."""
    homes = {cell: index for index, colour in enumerate(geometry.file.colours) for cell in colour.home}
    names = {colour.name.casefold(): index for index, colour in enumerate(geometry.file.colours)}
    piles = [setup.piles.get(player.name) for player in setup.players]
    wanted = [
        homes.get(pile[0]) if pile else names.get(player.name.casefold())
        for player, pile in zip(setup.players, piles, strict=True)
    ]
    return _assign_colours(geometry, wanted)


def deal_homes(geometry: TriazzleGeometry, setup: Setup) -> Setup:
    """Give each player a home, of their own colour if the board has it, and seat them clockwise from the first."""
    colours = geometry.file.colours
    shown = [COLOURS.get(colour.name.title()) for colour in colours]
    assigned = _assign_colours(
        geometry, [shown.index(it.colour) if it.colour in shown else None for it in setup.players]
    )
    seated: list[tuple[Player, int]] = sorted(
        zip(setup.players, assigned, strict=True), key=lambda pair: (pair[1] - assigned[0]) % len(colours)
    )
    return replace(
        setup,
        players=tuple(replace(player, colour=shown[index] or player.colour) for player, index in seated),
        piles={player.name: colours[index].home for player, index in seated},
    )


def _assign_colours(geometry: TriazzleGeometry, wanted: list[int | None]) -> list[int]:
    """Each seat's colour. The first to wish for one gets it, and the others take what is left, in order."""
    spare = (index for index in range(len(geometry.file.colours)) if index not in wanted)
    return [next(spare) if colour is None or colour in wanted[:seat] else colour for seat, colour in enumerate(wanted)]
