from itertools import count
from random import Random

import pytest
from msgspec.structs import replace

from companion.games.core.coach import HINT_STEP_MS, Find, remember
from companion.games.core.setup import players_named
from companion.games.pajaggle.look_alikes import difference, tips
from companion.service.opponent import think
from tests.boards import FULL, grid
from tests.cases import slow_except
from tests.games.story import Story

SINGLES = [piece.id for piece in FULL.pieces if piece.role == "single"]


def lit(story):
    return {socket for socket, light in story.view.scenes[0].lights.items() if light.point}


def test_find_it_hints_grow_from_a_region_to_the_look_alikes_to_the_socket():
    story = Story("find-it", FULL, bag=("D1", *FULL.piece.keys() - {"D1"}))
    shown = []
    for step in range(4):
        story.do("tick", at=step * HINT_STEP_MS)
        shown.append(lit(story))
    assert story.view.shown_piece == "D1"
    assert shown[0] == set() and "D1" in shown[1] and 5 < len(shown[1]) < 12
    assert shown[2:] == [{"D1", *(piece.socket for piece in FULL.look_alikes("D1"))}, {"D1"}]


def test_a_drill_goes_on_when_the_piece_was_taken_out_during_a_pause():
    story = Story("find-it")
    piece = story.game.asked
    story.do("hint")
    story.place(piece)
    assert story.game.asked is None
    story.do("pause")
    story.do("remove", piece)
    story.do("resume")
    assert story.game.asked is not None


def test_with_no_screen_a_socket_lights():
    story = Story("find-the-piece", FULL)
    assert (lit(story), story.view.shown_piece) == ({FULL.piece[story.game.asked].socket}, None)


def test_a_muddled_piece_comes_out_and_returns_within_the_session_and_a_quick_one_stays():
    story, asked = Story("find-it", FULL, bag=(*SINGLES, *FULL.piece.keys() - set(SINGLES))), []
    story.do("pajiggle", "D2", piece="A1")
    story.do("remove", "D2")
    while story.view.phase == "playing":
        asked.append(story.game.asked)
        story.place(asked[-1])
        for spot in story.game.to_take_out():
            story.do("remove", spot.slot)
    assert (asked.count("A1"), len(set(asked)), story.scores, story.result.marks) == (2, 19, [19], ["hinted"])


def test_slow_and_muddled_pieces_are_due_first_and_hints_fade_as_a_piece_is_learned():
    usual = [Find(slot, 0, 2000) for slot in SINGLES[:20]]
    for trouble in (Find("A5", 0, 6000), Find("A5", 0, 2000, ("D1",))):
        assert remember([*usual[:3], trouble, *usual[4:]]).next_piece(SINGLES[:20]) == "A5"
    assert remember(usual).next_piece(SINGLES[:20]) == "A1"
    assert [remember(usual * rounds).hint_step_ms("A1") / HINT_STEP_MS for rounds in (0, 1, 3)] == [1, 2, 4]


def test_the_look_alike_drill_is_built_from_the_players_own_muddles():
    story = Story("look-alikes", FULL, memory=remember([Find("D1", 0, 2000, ("E4",))]), bag=("D1", "E4"))
    assert (story.view.shown_piece, story.view.comparison.piece) == ("D1", "E4")
    assert story.view.comparison.text == "This one has 8 tips, the other 5."
    story.place("D1")
    assert (story.view.shown_piece, story.view.comparison.piece) == ("E4", "D1")


def test_differences_are_read_from_the_outlines():
    assert all(f"with {tips(piece)} tips" in piece.label for piece in FULL.pieces if piece.role != "center")
    star = FULL.piece["A1"]
    smaller = replace(star, outline=tuple((0.9 * x, 0.9 * y) for x, y in star.outline))
    assert difference(smaller, star) == "This one is 3.0 mm narrower."


@pytest.mark.parametrize("action", ["pajiggle", "rim"])
def test_free_play_lights_the_socket_where_a_piece_belongs(action):
    story = Story("free-play", FULL)
    story.do(action, "E4", piece="D1")
    assert "D1" in lit(story) and story.said == ("Try D1." if action == "pajiggle" else "Try one of the lit sockets.")
    story.do("tick", at=story.now + 5000)
    assert "D1" not in lit(story)


def choice(story, level, seed=0):
    """With a clock that allows at most 150 rounds of playouts."""
    ticks = count()
    position = story.game.position()
    return position.sockets[think(type(story.game), position, level, seed, lambda: next(ticks) / 150)]


@pytest.mark.parametrize("level", [1, 2, 3])
def test_at_block_n_bridge_every_level_takes_a_win_and_blocks_a_loss(level):
    story = Story("block-n-bridge", grid(*["oooo"] * 3))
    story.give(Red="A1 B1", Green="A3 C3")
    assert choice(story, level) == "C1"
    story.place("-")
    assert choice(story, level) == "B3"
    story = Story("block-n-bridge", grid(*["oooo"] * 3))
    story.give(Green="A3 C3")
    assert choice(story, level) == "B3"


@pytest.mark.parametrize("game", slow_except(["triad", "block-n-bridge"], "block-n-bridge"))
def test_the_middle_level_beats_random_play(game):
    wins, rng = 0, Random(0)
    for seed in range(10):
        story = Story(game, FULL, players=2)
        while story.view.phase == "playing":
            slots = story.game.pieces.open_slots()
            socket = choice(story, 2, seed) if story.game.turn == seed % 2 else FULL.piece[rng.choice(slots)].socket
            story.place(next(slot for slot in slots if FULL.piece[slot].socket == socket))
        wins += story.scores[seed % 2] > story.scores[1 - seed % 2]
    assert wins >= 9


def test_only_the_socket_that_the_computer_chose_counts_on_its_turn():
    person, computer = players_named(["Ann", "Pi"])
    story = Story("triad", players=(replace(computer, computer=1), person))
    story.do("suggest", "C1", player="Pi")
    assert lit(story) == {"C1"}
    story.place("C2")
    story.do("remove", "C2")
    story.place("C1")
    assert (story.game.seated_by("Pi"), story.mover, story.result.marks) == ([(0, "C1")], "Ann", [])
