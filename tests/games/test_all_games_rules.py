"""What holds in every game. A test's name says whether it is the rulebook's rule or our ruling."""

import pytest

from companion.games.core.moves import Spot
from hardware.base.errors import InputError
from hardware.base.lights import AMBER, BLUE, RED
from tests.boards import grid
from tests.games.story import ALL_BUT_CENTER, Story


def test_rule_a_pajiggle_is_a_piece_in_the_wrong_socket_and_ruling_it_counts_for_nobody_and_blocks_until_poked_out():
    story = Story("time")
    story.do("pajiggle", "A1", piece="A3")
    assert (story.result.pieces, story.result.pajiggles, story.view.instruction) == (0, 1, "Take out A1.")
    assert story.light("A1").colours == (RED,) and story.light("A1").blink
    story.do("miss", "A1", piece="A1")
    assert "A1 is blocked" in story.said
    story.do("remove", "A1")
    story.place("A1")
    assert story.result.pieces == 1


@pytest.mark.parametrize("practice", [False, True])
def test_only_practice_shows_where_a_pajiggled_piece_belongs(practice):
    story = Story("time", rules={"practice": practice})
    story.do("pajiggle", "A1", piece="C3")
    assert (story.light("C3") is not None, "hinted" in story.result.marks) == (practice, practice)
    assert "C3" not in story.said


def test_ruling_an_insert_counts_only_after_its_ring():
    story = Story("time")
    story.place("A2i")
    assert (story.result.pieces, story.said) == (0, "It does not count: the ring of A2 is not in yet.")


def test_rule_a_barrier_blocks_play_and_ruling_sockets_are_joined_if_linked_with_no_barrier():
    assert grid("ooo", "ooo", barriers="A2-A1").joined["A2"] == ("A3", "B2")


@pytest.mark.parametrize("game", ["time", "countdown", "tournament", "hand-wars", "chaos"])
def test_rule_the_centerpiece_goes_last_and_ruling_early_it_counts_only_once_lifted_and_seated_last(game):
    story = Story(game)
    story.place(f"B2 {ALL_BUT_CENTER}", face="up")
    assert (story.result.finished, story.result.pieces) == (False, 9)
    assert story.view.instruction.startswith("Take out the centerpiece")
    story.do("remove", "B2")
    story.place("B2", face="up")
    assert story.result.finished


@pytest.mark.parametrize("game", ["reverse-chaos", "stepping-stones", "triad", "block-n-bridge"])
def test_ruling_in_the_other_games_the_centerpiece_is_an_ordinary_piece(game):
    story = Story(game)
    story.place("C2 B2", face="up")
    assert story.result.pieces == 2


def test_ruling_timestamps_decide_a_race_never_the_order_of_arrival():
    story = Story("tournament")
    for board in (0, 1):
        story.place(ALL_BUT_CENTER, board=board)
    story.do("place", "B2", at=30_004, board=0)
    story.do("place", "B2", at=30_001, board=1)
    assert story.result.winners == ["Green"]


def test_ruling_timestamps_decide_a_deadline_never_the_order_of_arrival():
    story = Story("countdown")
    story.do("tick", at=60_000)
    story.do("place", "A1", at=59_999)
    story.do("place", "A3", at=60_001)
    assert (story.result.finished, story.scores) == (True, [1])


def test_ruling_in_turn_games_a_placement_belongs_to_the_player_on_turn():
    story = Story("triad")
    story.place("A1 A3 B1 C1", face="down")
    assert [seat.owner for seat in story.game.counted.values()] == ["Red", "Green", "Blue", "Red"]


@pytest.mark.parametrize("game", ["triad", "block-n-bridge"])
@pytest.mark.parametrize(
    ("action", "slot", "piece", "call"),
    [
        ("miss", "C1", "C3", "Green loses the turn: the piece for C3 does not belong in C1."),
        ("miss", "A1", "A1", "Green loses the turn: A1 has already been played."),
        ("miss", "A2i", "A2i", "Green loses the turn: the ring of A2 is not in yet."),
        ("pass", None, None, "Green passes."),
    ],
    ids=["wrong socket", "already played", "insert without ring", "pass"],
)
def test_rule_a_failed_attempt_ends_the_turn_and_ruling_changes_nothing_on_the_board(game, action, slot, piece, call):
    story = Story(game)
    story.place("A1")
    story.do(action, slot, piece=piece)
    assert (story.said, story.result.pieces) == (call, 1)
    assert story.mover != "Green"


@pytest.mark.parametrize("game", ["locate", "shout", "triad", "block-n-bridge"])
def test_ruling_three_full_rounds_of_passes_end_the_game_as_it_stands(game):
    story = Story(game, players=2, rules={"bag": "real"} if game == "shout" else {})
    for _ in range(6):
        story.do("draw")
        story.do("pass")
    assert story.view.question and not story.result.finished
    story.do("pass")
    assert story.result.finished


def test_a_placement_starts_the_count_of_passes_afresh():
    story = Story("block-n-bridge")
    story.place("- - - - - A1 - - - - -")
    assert not story.result.finished


def test_ruling_two_players_on_one_board_are_told_apart_by_the_face_that_is_up():
    story = Story("hand-wars")
    story.place("A1", face="down")
    story.place("A3 B1", face="up")
    assert story.scores == [8, 9]


@pytest.mark.parametrize(("players", "face"), [(3, "up"), (2, None)], ids=["three players", "reed tray"])
def test_ruling_the_companion_never_guesses_an_owner_but_asks(players, face):
    story = Story("hand-wars", players=players)
    story.place(f"{ALL_BUT_CENTER} B2", face=face)
    assert (story.view.question.text, story.result.finished) == ("Who seated A1?", False)
    while question := story.view.question:
        story.do("claim", owner="Green", target=question.answers[1].move.target)
    assert (story.result.winners, story.result.time_ms, story.result.marks) == (["Green"], 10_000, [])


def test_ruling_the_companion_uses_the_piles_it_dealt():
    story = Story("hand-wars", players=3, rules={"sets": "one"}, tray="reed")
    story.place(next(slot for slot in story.match.setup.piles["Blue"] if slot != "A2i"))
    assert (story.scores, story.view.question) == ([3, 3, 2], None)


def test_ruling_leds_show_what_keeps_a_game_from_starting():
    story = Story("tournament", start=False, preset=(Spot(0, "C1"),))
    story.place("A1")
    assert not story.view.ready
    assert (story.light("A1").colours, story.light("C1").colours) == ((AMBER,), (BLUE,))
    assert story.view.instruction == "Take out A1 on board 1. Seat C1 on board 1 before the start."


def test_ruling_equal_results_share_the_win():
    story = Story("tournament")
    for board in (0, 1):
        story.place(ALL_BUT_CENTER, board=board)
    for board in (1, 0):
        story.do("place", "B2", at=30_000, board=board)
    assert story.result.winners == ["Red", "Green"]


def test_when_the_board_differs_from_a_turn_game_it_names_the_piece_and_waits():
    story = Story("triad")
    story.place("A1")
    story.do("remove", "A1")
    assert story.view.instruction == "Put back A1. The game waits."
    story.place("C3 A1")
    assert (story.mover, story.view.instruction) == ("Green", "Take out C3. The game waits.")
    story.do("remove", "C3")
    story.place("C3")
    assert (story.mover, story.result.pieces, story.view.instruction) == ("Blue", 2, "")


def test_a_pause_stops_the_clock_and_pieces_seated_meanwhile_must_come_out():
    story = Story("countdown")
    story.do("pause", at=10_000)
    story.place("A1")
    story.do("resume", at=110_000)
    assert (story.view.clock.at(115_000), story.game.next_deadline_ms) == (45_000, 160_000)
    assert (story.view.instruction, story.result.marks) == ("Take out A1.", ["paused"])


def test_a_retired_socket_is_left_out_of_the_game():
    story = Story("time", retired=("A2", "C3"))
    story.place("A1 A3 B1 B3 C1 C2 B2")
    assert (story.result.finished, story.result.marks) == (True, ["retired sockets"])


def test_a_challenge_reopens_a_finished_game_and_can_be_reversed():
    story = Story("time")
    first = story.place("A1")
    story.place(f"{ALL_BUT_CENTER[3:]} B2")
    clean = story.result
    challenge = story.do("challenge", target=first)
    assert (story.result.finished, story.result.pajiggles, story.result.marks) == (False, 1, ["corrected"])
    story.do("undo", target=challenge)
    assert story.result == clean


def test_a_challenge_leaves_the_later_turns_standing():
    story = Story("triad")
    first = story.place("A1")
    story.place("A3 B1 C1")
    story.do("challenge", target=first)
    assert (story.result.pieces, story.mover, story.view.instruction) == (3, "Green", "Take out A1. The game waits.")


def test_people_can_accept_a_pajiggle_and_mend_an_owner():
    story = Story("hand-wars")
    alarm = story.do("pajiggle", "A1", face="up")
    story.do("confirm", target=alarm)
    story.do("owner", target=alarm, owner="Green")
    assert (story.scores, story.result.pajiggles, story.result.marks) == ([10, 9], 0, ["corrected"])


@pytest.mark.parametrize(("tray", "instruction"), [("hall", "Take out A1. The game waits."), ("tap", "")])
def test_an_undone_piece_must_leave_a_real_board_but_not_a_tapped_one(tray, instruction):
    story = Story("triad", tray=tray)
    story.place("A1")
    story.do("undo", target=story.match.last_undoable())
    assert (story.mover, story.view.instruction, story.result.marks) == (
        "Red",
        instruction,
        ["corrected"] * (tray == "hall"),
    )


@pytest.mark.parametrize(
    ("game", "options", "message"),
    [
        ("block-n-bridge", {"players": 3}, "takes 2 players, not 3"),
        ("countdown", {"rules": {"seconds": 0}}, "a whole number from 1 to 3600"),
        ("time", {"rules": {"speed": 2}}, "no house rule 'speed'"),
        ("time", {"retired": ("Z1",)}, "no socket Z1"),
        ("chess", {}, "the games are time, countdown"),
    ],
)
def test_a_bad_set_up_is_refused_with_its_cause(game, options, message):
    with pytest.raises(InputError, match=message):
        Story(game, **options)
