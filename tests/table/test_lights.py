"""What the sockets' LEDs, the frame and the display show, as decoded from their buses."""

from itertools import groupby

import pytest

from companion.base.settings import LedSettings, load_settings
from companion.games.core.moves import Move
from companion.games.core.scenes import BELONGS_HERE, PAJIGGLE
from companion.service.commands import Tap
from companion.service.outputs.light_show import LightShow, beats_for
from companion.service.outputs.outputs import layout_for
from firmware_bridge.pico.frames import LONGEST_RECEIVED
from hardware.base.events import Occupant
from hardware.base.files import load_board
from hardware.base.lights import BLUE, GREEN, RED, WHITE, Light, Scene, ScoreBar, covered_sockets
from hardware.base.triazzle.board import tray_sections
from hardware.drivers.led_layouts import OFF, FrameLayout
from tests.boards import FULL, SMALL, grid
from tests.games.story import TINY
from tests.table.helpers import begin, frame, led, pointer, poke, seat

FRAME = FrameLayout(FULL, 13, 18)


def watch(rig, look, duration_ms):
    seen = []
    for _ in range(duration_ms // 100):
        seen.append(look())
        rig.run_for(100)
    return [it for it, _ in groupby(seen)]


@pytest.mark.parametrize("tray", ["hall", "reed"])
def test_a_piece_to_take_out_shows_on_the_frame_and_draws_no_current_under_itself(make_rig, tray):
    rig = make_rig(tray=tray)
    seat(rig, "D2")
    assert set(watch(rig, lambda: pointer(rig, "D2"), 1000)) == {(127, 83, 0), OFF}
    under = len(SMALL.sockets) * (tray == "hall")
    assert watch(rig, lambda: rig.pixels(0)[: -len(frame(rig))], 600) == [[OFF] * under]


def test_the_display_says_what_is_wrong_and_where_and_then_the_time(make_rig):
    rig = make_rig()
    begin(rig)
    seat(rig, "D1", "E4")
    texts = watch(rig, lambda: rig.buses.display.text, 1500)
    assert texts[:2] == ["ooPS", "E4"] and float(texts[2]) > 0
    poke(rig, "E4")
    assert all(float(text) > 0 for text in watch(rig, lambda: rig.buses.display.text, 1000))


def test_a_second_pajiggle_shows_at_once_and_the_two_then_take_turns_however_brisk_the_play(make_rig):
    rig = make_rig(tray="none")
    begin(rig)
    pointed = []
    for slot in ("E4", "D2"):
        rig.service.table.submit(Move(rig.service.table.now_ms, "pajiggle", slot))
        assert pointer(rig, slot)[0] > 100
    for slot in [piece.id for piece in SMALL.pieces if piece.role == "single" and piece.id not in ("E4", "D2")][:8]:
        Tap(slot).run(rig.service)
        pointed += watch(rig, lambda: [it for it in ("E4", "D2") if pointer(rig, it) != OFF], 500)
    assert [it for it, _ in groupby(filter(None, pointed))] == [["D2"], ["E4"], ["D2"]]


def test_a_hint_shows_in_its_empty_socket_all_the_while_that_a_pajiggle_has_the_frame(make_rig):
    rig = make_rig()
    begin(rig, practice=True)
    seat(rig, "D1", "E4")
    [hint] = watch(rig, lambda: led(rig, "D1"), 1000)
    assert max(hint) == hint[2] > 100 and led(rig, "E4") == OFF


@pytest.mark.parametrize(
    ("occupants", "hidden"),
    [
        ({}, False),
        ({"A2r": Occupant(True)}, False),
        ({"A2i": Occupant(True)}, True),
        ({"A2r": Occupant(True), "A2i": Occupant(True)}, True),
        ({"A2r": Occupant(False, piece="A1")}, True),
        ({"A2r": Occupant(False)}, True),
    ],
    ids=["empty", "ring", "insert", "both", "a single in the ring's place", "an unknown piece"],
)
def test_only_a_ring_leaves_its_sockets_led_in_view(occupants, hidden):
    assert covered_sockets(TINY, occupants, ["A1", "A2"]) == ({"A2"} if hidden else set())


def test_what_is_urgent_has_every_second_turn_among_many_hints():
    beats = beats_for(dict.fromkeys(["A1", "C3", "E5"], BELONGS_HERE) | {"G2": PAJIGGLE}, FRAME)
    assert [beat.sockets[0] for beat in beats if beat.number == 0] == ["G2", "A1", "G2", "C3", "G2", "E5"]


def test_an_area_is_shown_whole_scattered_sockets_by_the_row_and_a_path_in_its_order():
    def turns(sockets, light):
        return [" ".join(it.sockets) for it in beats_for(dict.fromkeys(sockets.split(), light), FRAME) if not it.number]

    assert turns("A1 A2 B1 B2 C1 C2", BELONGS_HERE) == ["A1 A2 B1 B2 C1 C2"]
    assert turns("A1 A3 C2 E1 E5", BELONGS_HERE) == ["A1 A3", "C2", "E1 E5"]
    assert turns("B2 A2 A1", Light((RED,), point=True, meaning="path")) == ["B2", "A2", "A1"]


@pytest.mark.parametrize(("scores", "lengths"), [((3, 0), [3, 0]), ((30, 29), [30, 29]), ((61, 60), [30, 29])])
def test_each_player_has_a_bar_on_a_frame_that_has_the_colour_of_the_turn(scores, lengths):
    pixels = FRAME.render(Scene(glow=GREEN, bars=tuple(map(ScoreBar, (RED, BLUE), scores))), (), 0)
    assert [pixels[:31].count((255, 26, 26)), pixels[31:].count((42, 123, 255))] == lengths
    assert all(max(pixel) == pixel[1] < 60 for pixel in pixels if 255 not in pixel)


def test_the_display_gives_the_score_of_the_player_on_turn(make_rig):
    rig = make_rig(grid("ooo", "oco", "ooo"), tray="none")
    begin(rig, "triad", players=2)
    assert rig.buses.display.text == "P1"
    rig.service.table.submit(*(Move(rig.service.table.now_ms, "place", it, owner="Red") for it in ("A1", "A2", "A3")))
    while rig.service.table.game.on_turn() != ["Red"]:
        rig.service.table.submit(Move(rig.service.table.now_ms, "pass"))
    rig.run_for(50)
    assert rig.buses.display.text == "P1. 1"


def test_a_ghost_is_a_white_dot_on_the_progress_bar():
    show = LightShow(layout_for(FULL, LedSettings(layout="frame", brightness=1)), 900)
    show.advance(Scene({"A1": Light((WHITE,), meaning="ghost")}, GREEN, 0.25, ghost=0.5), set, 0)
    assert [index for index, pixel in enumerate(show.pixels) if pixel == (255, 255, 255)] == [30]


@pytest.mark.parametrize(("layout", "count"), [("sockets", 49 + 40), ("snake", 49 + 40), ("frame", 40)])
def test_settings_from_before_the_frame_was_part_of_every_kit_keep_their_leds(data_folder, layout, count):
    (data_folder / "settings.toml").write_text(f'[leds]\ndriver = "spi"\nlayout = "{layout}"\nframe = [8, 12]\n')
    assert layout_for(FULL, load_settings(data_folder).leds).count == count


def test_triazzles_frame_hangs_on_its_northern_section_within_what_the_firmware_takes(make_rig):
    star = load_board(None, "triazzle")
    rig, (north, south) = make_rig(star, leds=LedSettings(frame=(13, 18))), map(len, tray_sections(star))
    assert [len(pico.pixels) for pico in rig.picos] == [north + 90, south]
    assert 3 * (north + 90) < LONGEST_RECEIVED
