"""Whether seated players can see every signal, traced through the files that the build writes."""

from functools import cache
from itertools import product
from math import dist
from statistics import fmean
from typing import get_args

import pytest

from companion import games
from companion.base.settings import LedSettings
from companion.service.outputs.light_show import LightShow
from companion.service.outputs.outputs import layout_for
from hardware.base.files import load_board
from hardware.base.lights import Meaning, covered_sockets
from hardware.base.triazzle.board import tray_sections
from hardware.drivers.led_layouts import BLINK_MS, OFF
from hardware.kit.assembly import read_solids
from tests.boards import FULL
from tests.kit.built_in import built_in_kit
from tests.kit.sight import Sight
from tests.kit.signals import signals_of
from tests.triazzle.positions import STAR

pytestmark = pytest.mark.slow

BOARDS = {"pajaggle": FULL, "triazzle": STAR}
# Each kit's family, its assembly, and its LED layout.
KITS = {
    "hall": ("pajaggle", "", "sockets"),
    "reed": ("pajaggle", "reed-tray", "frame"),
    "camera": ("pajaggle", "mast", "frame"),
    "triazzle": ("triazzle", "", "sockets"),
}
PLAYED = [(kit, name) for kit in KITS for name, game in games.all_games().items() if game.board_kind == KITS[kit][0]]


@cache
def solids_of(kit):
    family, folder, _ = KITS[kit]
    return read_solids(built_in_kit(family).folder / folder / "assembly.json")


@cache
def sight_of(kit):
    return spoilt(kit, lambda solid: solid)


def spoilt(kit, change):
    """The LEDs under the board are put in the order of their sockets, as the tray's driver does."""
    board = load_board(built_in_kit(KITS[kit][0]).folder / "board.json")
    sight = Sight([change(solid) for solid in solids_of(kit)], board.size_mm)
    if kit == "triazzle":
        chain = [cell.id for cells in tray_sections(board) for cell in cells]
        sight.socket_leds = [sight.socket_leds[chain.index(socket.id)] for socket in board.sockets]
    return sight


def faults(sight, board, layout, scene, lying):
    """What is lit and cannot be seen, or is wanted and not shown, over a whole round of the frame's turns."""
    settings = LedSettings(layout=layout)
    chain = layout_for(board, settings)
    show, under, unshown = LightShow(chain, settings.max_milliamps), len(chain.socket_places), set(scene.lights)
    assert (len(sight.socket_leds), len(sight.frame_leds)) == (under, chain.count - under)
    lit, found = set(), set()
    for now_ms in range(0, 3600 * max(len(scene.lights), 1), BLINK_MS):
        show.advance(scene, lambda among: covered_sockets(board, lying, among), now_ms)
        lit |= {index for index, pixel in enumerate(show.pixels) if pixel != OFF}
        if show.beat and not unshown.isdisjoint(show.beat.sockets):
            unshown -= pointed_at(sight, board, show.pixels[under:]) & set(show.beat.sockets)
    frame_lit = [sight.frame_leds[index - under] for index in lit if index >= under]
    for socket, light in scene.lights.items():
        # A light that does not point shows beside its socket, and the ghost as a place on the progress bar.
        nearest = min(sight.frame_leds, key=lambda lamp: dist(lamp[:2], board.socket[socket].at))
        if not light.point and nearest in frame_lit:
            unshown.discard(socket)
    found |= {f"the frame does not show {socket}" for socket in unshown}
    for eye in sight.eyes:
        found |= {f"frame LED at {lamp} is hidden" for lamp in frame_lit if not sight.sees_directly(eye, lamp)}
        for socket in (board.sockets[index].id for index in lit if index < under):
            if not sight.sees(eye, sight.socket_leds[chain.sockets.index[socket]], pieces_over(board, socket, lying)):
                found.add(f"the LED of {socket} is hidden")
    return found if frame_lit else found | {"the frame is dark"}


def pieces_over(board, socket, lying):
    """A wrong piece stands in for the socket's own ones, and so hides as much."""
    slots = [piece.id for piece in board.pieces_in[socket]]
    return tuple(slots if any(not lying[it].right for it in slots if it in lying) else filter(lying.get, slots))


def pointed_at(sight, board, pixels):
    """The sockets nearest to where lines between facing bright LEDs cross, by the strip's real places."""
    peak = max(map(max, pixels))
    bright = [lamp[:2] for lamp, pixel in zip(sight.frame_leds, pixels, strict=True) if max(pixel) == peak > 0]
    facing = [(one, other) for one in bright for other in bright if dist(one, other) > min(board.size_mm)]
    xs, ys = ({one[axis] for one, other in facing if abs(one[axis] - other[axis]) < 1} for axis in (0, 1))
    xs, ys = ({(one + other) / 2 for one in line for other in line if abs(one - other) < 17} for line in (xs, ys))
    nearest = {at: min(board.sockets, key=lambda socket: dist(socket.at, at)) for at in product(xs, ys)}
    return {socket.id for at, socket in nearest.items() if dist(socket.at, at) < 8}


@pytest.mark.parametrize(("kit", "game"), PLAYED)
def test_every_signal_of_every_game_is_seen_from_every_seat(kit, game):
    family, _, layout = KITS[kit]
    signals = signals_of(game, BOARDS[family])
    assert any(scene.lights for scene, _ in signals)
    for scene, lying in signals:
        assert not faults(sight_of(kit), BOARDS[family], layout, scene, lying)


def test_those_games_give_every_kind_of_signal():
    scenes = [it for name, game in games.all_games().items() for it, _ in signals_of(name, BOARDS[game.board_kind])]
    meanings = {light.meaning for scene in scenes for light in scene.lights.values()}
    assert meanings == {None, *get_args(Meaning)} - {"measuring"}  # which is for the sensors, and not for the eye
    assert any(bar.score for scene in scenes for bar in scene.bars)


@pytest.mark.parametrize("kit", ["hall", "triazzle"])
def test_every_empty_socket_shows_its_light_and_no_filled_one_does(kit):
    sight, board = sight_of(kit), BOARDS[KITS[kit][0]]
    made = {solid.name for solid in solids_of(kit) if solid.kind == "piece"}
    for (socket, pieces), lamp in zip(board.pieces_in.items(), sight.socket_leds, strict=True):
        above, (outer, *insert) = (*lamp[:2], 500.0), (piece.id for piece in pieces)
        assert all(sight.sees(eye, lamp) for eye in sight.eyes), socket
        if insert:
            assert all(sight.sees(eye, lamp, (outer,)) for eye in sight.eyes), socket
        if (cover := (insert or [outer])[0]) in made:
            assert not any(sight.sees(eye, lamp, (cover,)) for eye in (*sight.eyes, above)), socket


def without_windows(solid):
    return solid._replace(body=solid.body.hull()) if solid.name == "deck" else solid


def off_its_hole(solid):
    return solid._replace(body=solid.body.translate((0, -8, 0))) if solid.kind == "led" else solid


def sunk_in_its_rail(solid):
    return solid._replace(body=solid.body.translate((0, 0, -4))) if solid.kind == "frame_led" else solid


@pytest.mark.parametrize("kit", ["hall", "triazzle"])
@pytest.mark.parametrize(
    ("change", "fault"),
    [(without_windows, "the LED of"), (off_its_hole, "the LED of"), (sunk_in_its_rail, "frame LED")],
)
def test_the_trace_finds_a_build_that_hides_its_lights(kit, change, fault):
    family, _, layout = KITS[kit]
    sight, game = spoilt(kit, change), "locate" if kit == "hall" else "triazzle"
    scene, lying = signals_of(game, BOARDS[family])[0]
    assert any(it.startswith(fault) for it in faults(sight, BOARDS[family], layout, scene, lying))


def test_the_trace_finds_a_strip_that_runs_the_wrong_way():
    sight = spoilt("reed", lambda solid: solid)
    sight.frame_leds.reverse()
    scene, lying = next(it for it in signals_of("time", FULL) if it[0].lights)
    assert any(it.startswith("the frame does not show") for it in faults(sight, FULL, "frame", scene, lying))


@pytest.mark.parametrize("kit", KITS)
def test_the_real_strip_points_at_each_socket_and_at_no_other(kit):
    sight, board = sight_of(kit), BOARDS[KITS[kit][0]]
    frame = layout_for(board, LedSettings()).frame
    for socket in board.sockets:
        ends = [sight.frame_leds[led] for led in frame.pointers[socket.id]]
        column, row = ends[: 2 * len(frame.columns[socket.id])], ends[2 * len(frame.columns[socket.id]) :]
        crossing = fmean(lamp[0] for lamp in column), fmean(lamp[1] for lamp in row)
        assert dist(crossing, socket.at) < 7, socket.id
