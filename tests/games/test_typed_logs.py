import json

import pytest

from companion.referee.log_reader import score_log
from companion.referee.log_writer import write_log
from hardware.base.errors import InputError
from hardware.base.files import load_board
from tests.boards import DATA
from tests.games.story import TINY
from tests.games.test_logs import HEADER, WHOLE_SET, scored, whole_set

JOSE = {"José": 305_000}


def timed(times, title="time"):
    rows = (f"{time};Ann;{slot};{slot[:2]}" for time, slot in zip(times, WHOLE_SET, strict=True))
    return score_log("time", f"{title};player;piece;socket\n" + "\n".join(rows), TINY).match.result().scores["Ann"]


def in_turn(*names):
    return [f"{n + 1},{name},{slot},{slot[:2]}" for n, (name, slot) in enumerate(zip(names, WHOLE_SET, strict=False))]


def on_stopwatch(game, *rows):
    return score_log(game, HEADER + "\n".join(rows), load_board(None)).match.result()


@pytest.mark.parametrize(
    ("game", "name", "expected"),
    [
        ("countdown", "ditto-marks", {"Ann": 3}),
        ("countdown", "open-quote", "row 2: a quotation mark"),
        ("hand-wars", "clean", {"Zoë": 30, "Max": 31}),
        ("hand-wars", "two-apostrophes", {"O'Neil": 30, "Max": 31}),
        ("hand-wars", "two-spellings", "row 8: is Zoë the same player as Zoe in row 2?"),
        ("time", "minutes-as-hours", "did you mean 24:10?"),
        ("time", "point-for-colon", "did you mean 5:05?"),
        ("time", "unit-in-header", JOSE),
        ("time", "utf-16", JOSE),
        ("time", "windows-1252", JOSE),
    ],
)
def test_a_typed_log_gives_the_clean_result_or_names_its_doubt(pajaggle, game, name, expected):
    answer = pajaggle("referee", game, DATA / f"typed-logs/{game}-{name}.csv", "--json")
    if isinstance(expected, str):
        assert answer.failed and expected in answer.err and not answer.out
    else:
        assert json.loads(answer.out)["scores"] == expected


@pytest.mark.parametrize("again", ["D'ARCY-LEE  JO", "D\u00b4Arcy\u2013Lee Jo", "\uff24'Arcy-Lee\u00a0Jo\u200b"])
def test_what_readers_do_not_see_in_a_name_makes_no_new_player(again):
    assert scored("countdown", *in_turn("D'Arcy-Lee Jo", again)).scores == {"D'Arcy-Lee Jo": 2}


@pytest.mark.parametrize("game", ["hand-wars", "triad", "time"])
@pytest.mark.parametrize(
    "slip", ["María", "Ma ria", "Maria.", "Mria", "Marria", "Mraia", "Marie", "Naria", "Maria Lopez", "Mar", "Marianne"]
)
def test_a_near_miss_is_queried_unless_both_players_have_joined(game, slip):
    rows = in_turn("Maria", "Bo", slip, "Maria")
    with pytest.raises(InputError, match=f"row 4: is {slip} the same player as Maria in row 2"):
        scored(game, *rows)
    assert len(scored(game, ",Maria,,,join", ",Bo,,,join", f",{slip},,,join", *rows).scores) == 3


def test_a_first_word_that_ends_in_a_number_is_queried_too():
    with pytest.raises(InputError, match="row 4: is Ann2 Smith the same player as Ann2 in row 2"):
        scored("hand-wars", *in_turn("Ann2", "Bo", "Ann2 Smith", "Ann2"))


@pytest.mark.parametrize(
    ("game", "rows"),
    [
        ("hand-wars", in_turn("Tim", "Tom")),
        ("hand-wars", in_turn("Sam", "Samantha")),
        ("hand-wars", in_turn("Player1", "Player100", "Bo")),
        ("triad", in_turn(*["Ann", "Anna", "Bo"] * 2)),
        ("time", [*whole_set("Tim", 1), *whole_set("Tom", 2)]),
        ("hand-wars", in_turn("Sam K", "Sam L", "Player 1", "Player 2")),
        ("hand-wars", in_turn("Bo", "Jo", "王小明", "王小红")),
    ],
)
def test_similar_names_are_different_players_where_the_log_shows_it(game, rows):
    assert set(scored(game, *rows).scores) == {row.split(",")[1] for row in rows}


def test_an_export_keeps_names_that_a_typed_log_would_not():
    names = ["O'Neil", "O\u2019Neil", "ditto", '""""']
    rows = [",,,,format,1", *(f",{name},,,join" for name in names), "-3,,,,start", "0.1,O\u2019Neil,A1,A1"]
    exported = write_log(score_log("hand-wars", HEADER + "\n".join(rows), TINY).match)
    assert list(score_log("hand-wars", exported, TINY).match.result().scores) == [*names[:3], '"']


@pytest.mark.parametrize("mark", ['"', ' " ', '""""', "''", "\u201d", "\u3003", "Ditto"])
def test_a_ditto_mark_repeats_the_cell_above(mark):
    rows = ["3,Ann,A1,A1", f"{mark},{mark},A3,A3", f'7,{mark},B1,B1,,"well, well"']
    assert scored("countdown", *rows).scores == {"Ann": 3}
    with pytest.raises(InputError, match="row 2: the player is a ditto mark with nothing above it"):
        scored("countdown", rows[2])


@pytest.mark.parametrize("last", ["", '"nice"', 'at last"'])
def test_an_open_quote_swallows_no_rows(last):
    with pytest.raises(InputError, match="row 2: a quotation mark"):
        scored("countdown", '3,Ann,A1,A1,,"wow', f"5,Ann,A3,A3,,{last}", "7,Ann,B1,B1")


def test_an_export_that_was_edited_keeps_its_result_or_names_the_stranger():
    rows = [",,,,format,1.0", ",Ann,,,Join.,", "-3,,,,start", "60,,,,tick", "60,Ann,,,count,7.0", ",,,,stopwatch"]
    assert scored("countdown", *rows).scores == {"Ann": 7}
    with pytest.raises(InputError, match="row 8: Bo has no join row"):
        scored("countdown", *rows, "61,Bo,,,pause")


def test_a_note_of_several_lines_is_one_cell():
    assert scored("countdown", '3,Ann,A1,A1,,"wow\nquick, neat, tidy, too"', "5,Ann,A3,A3").scores == {"Ann": 2}


@pytest.mark.parametrize(
    ("title", "times"),
    [
        ("Time (ms)", range(30_000, 300_001, 30_000)),
        ("time_s", range(30, 301, 30)),
        ("Time in minutes", [n / 2 for n in range(1, 11)]),
        ("Time [mm:ss]", [f"{n // 2}:{n % 2 * 30:02}" for n in range(1, 11)]),
        ("time", [f"00:0{n // 2}:{n % 2 * 30:02}" for n in range(1, 11)]),
        ("time", [f"{n // 2} min {n % 2 * 30} sec" for n in range(1, 11)]),
        ("time (min);time", [f"0;{n * 30}" for n in range(1, 11)]),
    ],
)
def test_times_are_read_in_their_unit(title, times):
    assert timed(times, title) == 300_000


@pytest.mark.parametrize(
    ("times", "message"),
    [
        ([f"00:{n * 5:02}:00" for n in range(1, 11)], "did you mean 0:50"),
        ([f"12:{n * 5:02}:00 AM" for n in range(1, 11)], "is a time of day"),
        ([f"{n // 2},{n % 2 * 35:02}" for n in range(1, 11)], "did you mean 4:35"),
        ([f"14:05:{n + 10}" for n in range(10)], "row 2: the time 14:05:10 comes after 845 minutes"),
        ([*range(10, 100, 10), 1000], "row 11: the time 1000 comes after 15 minutes"),
        ([n / 10 for n in range(10)], "row 11: nobody seats 10 pieces in 0.9 seconds"),
        ([*range(1, 10), "1:75"], "more than 59"),
    ],
)
def test_a_time_that_no_player_could_take_is_queried(times, message):
    with pytest.raises(InputError, match=message):
        timed(times)


def test_a_long_break_is_no_doubt_in_a_pause_or_in_a_turn_game():
    assert scored("time", "1,Ann,,,pause", "7201,Ann,,,resume", *whole_set("Ann", 7202)).scores == {"Ann": 11_000}
    assert scored("triad", "1,Ann,A1,A1", "9000,Bo,A3,A3").pieces == 2


def test_three_full_rounds_of_passes_end_a_typed_game():
    passes = [f",{name},,,pass" for name in ["Ann", "Bo"] * 3]
    assert scored("triad", *passes).finished and not scored("triad", *passes[:-1]).finished


@pytest.mark.parametrize("name", ["Bo", ""])
def test_in_shout_a_pass_is_a_draw_that_is_given_up(name):
    rows = [",Ann,,,join", ",Bo,,,join", "1,Ann,A1,A1", f"2,{name},,,pass", "3,Ann,A3,A3"]
    assert scored("shout", *rows).scores == {"Ann": 0, "Bo": 1}


@pytest.mark.parametrize(
    ("game", "rows", "scores"),
    [
        ("time", [",,,,stopwatch", "6:12,Ann,,,finish"], {"Ann": 372_000}),
        ("time", ["6:12,Ann,,,finish", "5:31.5,Bo,,,finish"], {"Ann": 372_000, "Bo": 331_500}),
        ("time", ["-3,Ann,,,start", "90,,,,finish", "97,Bo,,,start", "180,,,,finish"], {"Ann": 90_000, "Bo": 80_000}),
        ("countdown", [",Ann,,,count,12", "60,Bo,,,count,14"], {"Ann": 12, "Bo": 14}),
    ],
)
def test_a_typed_stopwatch_log_is_scored(game, rows, scores):
    result = on_stopwatch(game, *rows)
    assert result.finished and result.scores == scores


def test_a_typed_race_has_a_winner_and_a_time_but_no_scores():
    result = on_stopwatch("tournament", ",Ann,,,join", "200,Bo,,,finish")
    assert (result.scores, result.winners, result.time_ms) == ({"Ann": None, "Bo": None}, ["Bo"], 200_000)


@pytest.mark.parametrize(
    ("game", "rows", "message"),
    [
        ("time", ["25.25,Ann,,,finish"], "did you mean 25:25"),
        ("time", ["06:12:00,Ann,,,finish"], "did you mean 6:12"),
        ("time", ["9,Ann,,,finish"], "nobody seats 61 pieces in 9 seconds"),
        ("time", [",,,,stopwatch", "90,Ann,,,stop"], "row 3: stop gives the game up"),
        ("time", [",,,,stopwatch", "9,Ann,A1,A1"], "row 3: a game on a stopwatch has finish and count rows"),
        ("time", ["90,Ann,,,count,61"], "no count is due"),
        ("time", [",Bo,,,join", "90,Ann,,,finish", "95,Ann,,,finish"], "row 4: Ann has no clock to stop"),
        ("time", [",,,,rule,boards=one", "90,Ann,,,finish", "95,Bo,,,finish"], "row 4: .* needs a start row"),
        ("tournament", [",Ann,,,join", ",Bo,,,join", "200,,,,finish"], "row 4: the player is missing"),
        ("countdown", [",Ann,,,join", ",Bo,,,count,3"], "Ann's count is due, not Bo's"),
        ("countdown", [",Ann,,,count,lots"], "the count must be from 0 to 61"),
        ("triad", [",Bo,,,join", "90,Ann,,,finish"], "cannot be played on a stopwatch"),
    ],
)
def test_a_typed_stopwatch_log_names_its_doubt(game, rows, message):
    with pytest.raises(InputError, match=message):
        on_stopwatch(game, *rows)
