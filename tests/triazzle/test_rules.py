"""Each numbered rule of the rulebook, by its section and number, and then the rulings."""

from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from companion.games.core.setup import COLOURS, Player, players_named
from companion.games.triazzle.rules import Step, Tile, legal_steps, outlook, refusal
from companion.referee.log_reader import score_log
from companion.referee.log_writer import write_log
from companion.referee.match import Match
from hardware.base.errors import InputError
from hardware.base.triazzle.geometry import TriazzleGeometry, layout_of, turns
from tests.triazzle.positions import (
    BESIDE,
    FAR,
    GEOMETRY,
    MATCHING,
    PLAIN,
    STAR,
    TRAIL,
    WITH_TWIN,
    Race,
    lying,
    one_move_short,
    pieces,
)

GREEN, BLUE, ORANGE = STAR.design.colours


def test_set_up_1_players_choose_a_colour_and_line_up_its_pieces_heads_to_tails_in_its_home():
    race = Race(players=(Player("Ada", COLOURS["Orange"]), Player("Ben", COLOURS["Pink"])))
    assert [player.colour for player in race.view.players] == [COLOURS["Orange"], COLOURS["Green"]]
    for seat, colour in enumerate((ORANGE, GREEN)):
        own = outlook(race.game.stacks, seat).own
        assert own.keys() == set(colour.home) and GEOMETRY.is_solved(colour.home, own)


def test_set_up_2_the_first_seat_begins_and_play_moves_clockwise():
    race, order = Race(players=players_named(["Blue", "Green", "Orange"])), []
    for _ in range(4):
        order.append(race.mover)
        race.do("pass")
    assert order == ["Blue", "Orange", "Green", "Blue"]  # north-west, north-east, south


def test_the_play_1_a_moved_piece_joins_its_own_trail_head_to_tail():
    race = Race(TRAIL, FAR)
    assert "must match at least one piece of its own" in race.refused("F4", "H6", MATCHING)
    assert "its top edge does not match F6" in race.refused("F4", "G6", lying("G6", -2, -2, -3))
    assert race.move("F4", "G6", PLAIN) == "Green moves F4 to G6."
    assert (race.owners("F4"), race.owners("G6")) == ([], ["Green"])


def test_the_play_2_a_piece_that_holds_the_trail_together_may_not_move():
    assert "lifting F5 breaks the trail" in Race(TRAIL, FAR).refused("F5", "G4", lying("G4", 3, 3, 2))


def test_the_play_3_one_piece_moves_in_a_turn():
    race = Race(TRAIL, FAR)
    race.move("F4", "G6", PLAIN)
    assert "it is Blue's turn" in race.refused("G6", "F4", TRAIL["F4"])


def test_the_play_4_each_races_to_the_puzzle_space_straight_across_from_home():
    for colour in STAR.design.colours:
        home, puzzle, star = (
            [sum(GEOMETRY.cell[cell].at[axis] for cell in cells) / len(cells) for axis in (0, 1)]
            for cells in (colour.home, colour.puzzle, GEOMETRY.cell)
        )
        assert [(near + far) / 2 for near, far in zip(home, puzzle, strict=True)] == pytest.approx(star, abs=0.1)
    race = Race(dict(GEOMETRY.solutions[1][0]), dict(GEOMETRY.solutions[0][0]))  # each in the other's space
    race.do("pass")
    assert min(race.scores) > 0 and not race.game.has_solved(0)


def test_the_play_5_a_player_may_pass():
    race = Race(TRAIL, FAR)
    race.do("pass")
    assert (race.said, race.mover) == ("Green passes.", "Blue")


def test_matching_1_matching_another_players_piece_earns_one_extra_turn():
    race = Race(TRAIL, BESIDE)
    assert race.move("F4", "G6", MATCHING) == "Green moves F4 to G6, matches a rival and may move again."
    race.move("F5", "G5", lying("G5", 3, 2, 3))
    assert (race.owners("G5"), race.mover) == (["Green"], "Blue")


def test_matching_2_each_further_match_earns_another_which_may_be_declined():
    for decline in (lambda race: race.do("pass"), lambda race: race.move(*race.game.steps(1)[0][:3])):
        race = Race(TRAIL, BESIDE, pieces(G4=(3, -3, -3)))
        race.move("F4", "G6", MATCHING)
        assert "may move again" in race.move("F5", "G5", lying("G5", 3, 2, 3))
        decline(race)
        assert race.mover != "Green" and not race.said.startswith("Refused")


def test_hopping_1_a_hop_lands_on_the_same_layout_and_stacks_are_two_high():
    assert "the same layout, frog upon frog" in Race(TRAIL, WITH_TWIN).refused("F4", "G6", PLAIN)
    race = Race(TRAIL, WITH_TWIN, pieces(H9=(-2, -3, -2), G8=(3, -1, -3)))
    race.move("F4", "G6", MATCHING)
    assert race.owners("G6") == ["Blue", "Green"]
    race.place("- -")
    assert "G6 is two high already" in race.refused("H9", "G6", MATCHING)


def test_hopping_2_a_hop_earns_an_extra_turn():
    race = Race(TRAIL, pieces(G6=(-2, -3, -2)))
    assert race.move("F4", "G6", MATCHING) == "Green hops from F4 to G6 and may move again."
    assert race.view.headline == "Green may move again"


def test_hopping_3_no_piece_hops_on_to_its_own_colour():
    assert "may not hop on to one of its own" in Race(TRAIL, FAR).refused("F4", "F6", TRAIL["F4"])


def test_hopping_4_the_piece_beneath_is_pinned_until_the_top_one_leaves():
    race = Race(TRAIL, pieces(G6=(-2, -3, -2)) | FAR)
    race.move("F4", "G6", MATCHING)
    race.do("pass")
    assert "Blue's piece on G6 is pinned" in race.refused("G6", "H6")
    race.do("pass")
    race.move("G6", "F4", TRAIL["F4"])
    assert race.owners("G6") == ["Blue"] and "G6" in {step.source for step in race.game.steps(1)}


@pytest.mark.parametrize(("source", "target", "edges"), [("G8", "G4", (3, -1, -3)), ("G5", "G9", (1, 2, -2))])
def test_hopping_5_either_part_of_a_trail_that_a_hop_broke_can_be_built_on(source, target, edges):
    race = Race(TRAIL, WITH_TWIN)
    race.move("F4", "G6", MATCHING)
    race.do("pass")
    assert race.move(source, target, lying(target, *edges)).startswith(f"Blue moves {source} to {target}")


NEAR_THE_TIP = pieces(B1=(-2, -3, -2), B2=(3, 3, 2))  # a striped head is printed to the right of A1


def test_board_frogs_1_a_piece_must_match_the_nine_frogs_on_the_board():
    assert len(STAR.design.printed) == 9
    said = Race(NEAR_THE_TIP, FAR).refused("B1", "A1", lying("A1", -2, -3, -2))
    assert "its right edge does not match the frog on the board" in said


def test_board_frogs_2_matching_one_earns_no_extra_turn():
    race = Race(NEAR_THE_TIP, FAR)
    assert (race.move("B1", "A1", lying("A1", -3, -2, -2)), race.mover) == ("Green moves B1 to A1.", "Blue")


@pytest.mark.parametrize("solution", GEOMETRY.solutions[0])
def test_puzzle_space_1_all_nine_must_connect_there_in_any_of_several_ways(solution):
    race, last_move = one_move_short(solution)
    assert not race.result.finished
    assert race.move(*last_move).endswith("Green solves the puzzle and wins.")


def test_puzzle_space_2_they_must_also_match_the_frogs_on_the_board():
    home = GEOMETRY.line_ups[0]
    across = dict(zip(GREEN.home, GREEN.puzzle, strict=True))
    # Half a turn of the star takes a home, where nothing is printed, on to its puzzle space.
    shifts = {cell: 1 if GEOMETRY.cell[cell].points == "up" else 2 for cell in home}
    filled = {across[cell]: frogs[shifts[cell] :] + frogs[: shifts[cell]] for cell, frogs in home.items()}
    unprinted = TriazzleGeometry(replace(STAR.design, printed=()))
    assert unprinted.is_solved(GREEN.puzzle, filled) and not Race(filled, FAR).game.has_solved(0)


def test_winning_the_first_to_assemble_their_puzzle_wins():
    race, last_move = one_move_short(GEOMETRY.solutions[0][0])
    race.move(*last_move)
    assert (race.result.finished, race.result.winners, race.scores[0]) == (True, ["Green"], 0)


def test_a_covered_puzzle_wins_only_when_the_rival_leaves_it():
    solution = GEOMETRY.solutions[0][0]
    race = Race(solution, {})
    race.game.set_position(race.game.stacks | {"C2": (Tile(0, solution["C2"]), Tile(1, solution["C2"]))})
    assert not race.game.has_solved(0)
    race.game.stacks["F6"] = (Tile(1, lying("F6", *(-half for half in solution["C2"]))),)
    race.do("pass")
    leaving = next(step for step in race.game.steps(1) if step.source == "C2")
    race.move(*leaving[:3])
    assert race.result.winners == ["Green"]


def test_an_edge_that_touches_a_rival_need_not_match_and_then_earns_nothing():
    race = Race(TRAIL, BESIDE)
    assert (race.move("F4", "G6", PLAIN), race.mover) == ("Green moves F4 to G6.", "Blue")


def test_a_position_may_not_come_back_within_a_turn():
    race = Race(TRAIL, BESIDE)
    race.move("F4", "G6", MATCHING)
    assert "may not come back" in race.refused("G6", "F4", TRAIL["F4"])


def test_the_game_is_drawn_when_all_pass_twice_in_a_row():
    race = Race(TRAIL, FAR)
    race.place("- -")
    race.move("F4", "G6", PLAIN)
    race.place("- - - -")
    assert race.view.question and not race.result.finished
    race.do("pass")
    assert (race.result.finished, race.result.winners) == (True, [])


def test_after_thirty_rounds_without_progress_the_game_may_be_ended_and_the_nearest_wins():
    race = Race(TRAIL, pieces(D3=(2, 3, 3)))
    for _ in range(15):
        race.do("call")
        assert "only after 30 rounds" in race.said
        for step in (("F4", "G6", PLAIN), ("G6", "F4", TRAIL["F4"])):
            race.move(*step)
            race.do("pass")
    race.do("call")
    assert race.scores[1] < race.scores[0] and race.result.winners == ["Blue"]


def test_too_many_players_and_retired_cells_are_refused():
    with pytest.raises(InputError, match="2 to 3 players"):
        Race(players=4)
    with pytest.raises(InputError, match="cannot be retired"):
        Race(retired=("F4",))


@settings(max_examples=6)
@given(st.integers(0, 5))
def test_in_random_play_the_list_of_moves_is_exactly_what_is_not_refused_and_undo_and_the_log_agree(seed):
    rng = Random(seed)
    race = Race(players=players_named(rng.sample(["Green", "Blue", "Orange"], 2 + seed % 2)))
    for number in range(70):
        game = race.game
        view, steps, stacks = outlook(game.stacks, game.turn), game.steps(game.turn), game.stacks
        if number % 10 == 9:
            tried = [Step(cell, to, it) for cell in view.own for to in GEOMETRY.cell for it in turns(view.own[cell])]
            allowed = {
                it for it in tried if not refusal(GEOMETRY, view, it) and it[1:3] != (it.source, view.own[it.source])
            }
            assert allowed == {step._replace(extra=False) for step in legal_steps(GEOMETRY, view)}
        middle = GEOMETRY.steps_to(["F7"])
        step = max(steps, key=lambda it: middle[it.source] - middle[it.target] + rng.uniform(0, 5), default=None)
        race.move(*step[:3]) if step else race.do("pass")
        if number % 7 == 0:
            race.do("undo", target=race.match.last_undoable())
            assert race.game.stacks == stacks
    tiles = [(tile.owner, layout_of(tile.frogs)) for stack in race.game.stacks.values() for tile in stack]
    assert len(set(tiles)) == len(tiles) == 9 * len(race.game.players)
    assert Match(STAR, race.match.setup, race.match.journal).view() == race.view
    assert score_log("triazzle", write_log(race.match), STAR).match.game.stacks == race.game.stacks
