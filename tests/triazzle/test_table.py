"""Triazzle through magnets, firmware, two Picos and the detector."""

import json

import pytest
from msgspec.structs import replace

from companion.games.triazzle.rules import after
from companion.records.store import Store
from companion.referee.log_reader import score_log
from companion.referee.log_writer import write_log
from companion.referee.preparing import usual_setup
from companion.service.commands import Choose, Shift
from companion.simulation.triazzle.players import TriazzlePlayers
from hardware.base.events import UNSURE_HEIGHT
from hardware.base.lights import AMBER, BLUE, GREEN, WHITE
from hardware.simulator.triazzle import FrogPiece
from tests.cases import slow_except
from tests.table.helpers import choose, pointer, press, restart
from tests.triazzle.positions import BESIDE, FAR, GEOMETRY, MATCHING, PLAIN, STAR, TRAIL, WITH_TWIN, Race, stacks_of


class Players:
    def __init__(self, rig):
        self.rig = rig

    game = property(lambda self: self.rig.service.table.game)
    view = property(lambda self: self.rig.service.view)
    said = property(lambda self: self.game.calls[-1].text)

    def do(self, activity):
        for until_ms in activity:
            self.rig.run_for(until_ms - self.rig.now_ms)

    def begin(self, *sides):
        self.do(self.rig.arrange(self.rig.wanted()))
        press(self.rig, "go")
        if sides:
            self.game.set_position(stacks_of(*sides))
            self.rig.service.controls.act("pause")
            self.do(self.rig.arrange(self.game.stacks))
            self.rig.service.controls.act("resume")

    def shift(self, source, target, frogs=None):
        self.do(self.rig.shift(source, target, frogs))

    def agree(self):
        return self.game.stacks == self.rig.position() and self.view.ready


@pytest.fixture
def table(make_rig):
    return Players(make_rig(STAR))


@pytest.mark.slow
def test_the_command_plays_to_a_win_with_hops_and_extra_moves_and_the_referee_never_loses_the_position(
    pajaggle, tmp_path
):
    log = tmp_path / "race.csv"
    report = json.loads(pajaggle("simulate", "triazzle", "--seed", 2, "--json", "--log", log).out)
    assert report["finished"] and report["scores"][report["winners"][0]] == 0
    assert report["hops"] and report["extra_moves"]
    assert (report["positions_checked"], report["positions_differing"]) == (report["moves"], 0)
    assert json.loads(pajaggle("referee", "triazzle", log, "--json").out)["scores"] == report["scores"]


@pytest.mark.parametrize("seed", slow_except(range(8), 0, 1))
def test_simulated_players_come_to_a_hop_whatever_the_seed(make_rig, seed):
    rig = make_rig(STAR, seed=seed, tray="none")
    TriazzlePlayers(rig)
    rig.run_until(lambda: rig.service.table.game.hops, 300_000)
    assert rig.service.table.game.hops


def test_the_game_starts_only_when_the_homes_are_lined_up_in_any_matching_way(table):
    press(table.rig, "go")
    assert table.game.phase == "setup" and "Line up" in table.view.instruction
    other_way = list(GEOMETRY.arrangements(STAR.design.colours[0].home))[-1]
    table.do(table.rig.arrange(stacks_of(other_way, GEOMETRY.line_ups[1])))
    press(table.rig, "go")
    assert table.game.phase == "playing" and table.agree() and other_way != GEOMETRY.line_ups[0]


def test_an_illegal_move_is_refused_and_the_way_back_is_lit(table):
    table.begin(TRAIL, FAR)
    table.shift("F4", "H6", MATCHING)
    assert "must match at least one" in table.said
    assert table.view.instruction == "Take the piece off H6, and put it back on F4."
    assert [table.view.scenes[0].lights[cell].colours for cell in ("H6", "F4")] == [(AMBER,), (BLUE,)]
    table.shift("H6", "G6", PLAIN)
    assert table.said == "Green moves F4 to G6." and table.agree()


def test_a_piece_lifted_and_put_back_is_no_move(table):
    table.begin(TRAIL, FAR)
    calls = table.view.call_count
    table.shift("F4", "F4")
    assert (table.view.call_count, table.game.mover) == (calls, "Green") and table.agree()


def test_owners_and_stacks_are_followed_through_a_hop_and_off_it(table):
    table.begin(TRAIL, WITH_TWIN)
    table.shift("F4", "G6", MATCHING)
    assert [tile.owner for tile in table.game.stacks["G6"]] == [1, 0] and table.agree()
    press(table.rig, "select")
    press(table.rig, "select")
    table.shift("G6", "F4", TRAIL["F4"])
    assert [tile.owner for tile in table.game.stacks["G6"]] == [1] and table.agree()


def test_a_move_made_before_the_pass_is_entered_counts_once_it_is(table):
    table.begin(FAR, TRAIL)
    table.shift("F4", "G6", PLAIN)
    assert "it is Green's turn" in table.said
    press(table.rig, "select")
    assert table.said == "Blue moves F4 to G6." and table.agree()


def test_with_two_twins_in_the_air_it_asks_which_one_landed(table):
    table.begin(TRAIL, {"D5": TRAIL["F4"]})
    table.shift("D5", None)
    table.shift("F4", "G6", PLAIN)
    assert [answer.label[:4] for answer in table.view.question.answers] == ["D5, ", "F4, ", "None"]
    press(table.rig, "select")
    press(table.rig, "go")
    assert table.said == "Green moves F4 to G6." and table.view.question is None


@pytest.mark.parametrize(("choice", "owners"), [(0, ["Blue", "Green"]), (1, ["Blue"])])
def test_when_the_sensors_cannot_tell_whether_a_piece_hopped_it_asks(choice, owners):
    race = Race(TRAIL, WITH_TWIN, tray="hall")
    race.do("pause")
    for cell, frogs in (TRAIL | WITH_TWIN).items():
        race.do("place", cell, pose=frogs)
    race.do("resume")
    race.do("remove", "F4")
    race.do("place", "G6", pose=MATCHING, height=UNSURE_HEIGHT)
    assert race.view.question.text == "Which piece went to G6?"
    race.match.record(replace(race.view.question.answers[choice].move, t_ms=race.now))
    assert race.owners("G6") == owners and race.view.question is None


def test_when_a_piece_reads_as_another_with_the_same_poles_it_asks(table):
    table.begin(TRAIL, FAR)
    table.shift("F6", None)
    table.shift(None, "E6", (2, -2, 1))
    assert table.view.question.answers[0].label == "F6, with the striped head at its right"
    press(table.rig, "go")
    assert table.said == "Green moves F6 to E6." and table.view.ready


def test_a_move_entered_by_hand_gets_past_a_dead_cell(table):
    table.begin(TRAIL, BESIDE)
    table.rig.world.build.gains[STAR.piece["G6"].channels] = 0
    table.shift("F4", "G6", PLAIN)
    Shift("F4", "G6", PLAIN).run(table.rig.service)
    table.shift(*table.game.steps(1)[0][:3])
    assert table.game.moves == 2 and table.agree() and table.view.result.marks == ["corrected", "paused"]


def test_an_undone_move_must_be_taken_back_on_the_board(table):
    table.begin()
    step = table.game.steps(0)[0]
    home = table.game.stacks[step.source][0].frogs
    table.shift(*step[:3])
    press(table.rig, "go", hold=True)
    assert table.game.moves == 0 and not table.view.ready
    table.shift(step.target, step.source, home)
    assert table.game.moves == 0 and table.agree()


def test_a_move_made_while_the_pi_was_off_is_found(make_rig, data_folder):
    table = Players(make_rig(STAR))
    restart(table.rig, Store(data_folder / "records.db"))
    table.begin()
    step = next(it for it in table.game.steps(0) if it.source != it.target)
    expected = after(table.game.stacks, step)
    table.rig.service.pico_connections.close()
    table.rig.world.put(table.rig.now_ms, table.rig.world.lift(table.rig.now_ms, step.source)[0], *step[1:3])
    table.rig.world.codes(table.rig.now_ms + 1000)  # it has come to rest
    restart(table.rig, Store(data_folder / "records.db"))
    assert table.view.paused and table.game.stacks == expected and table.agree()


def test_it_asks_about_a_move_made_during_a_pause(table):
    table.begin(TRAIL, FAR)
    press(table.rig, "go")
    table.shift("F4", "G6", PLAIN)
    press(table.rig, "go")
    assert (table.game.moves, table.view.question.text) == (0, "Which piece went to G6?")
    press(table.rig, "go")
    assert table.game.moves == 1 and table.agree()


def test_a_hint_lights_what_may_move_and_shows_a_move_and_the_finished_puzzle(table):
    def lit(cell):
        return (light := table.view.scenes[0].lights.get(cell)) and light.colours[0]

    table.begin(TRAIL, BESIDE)
    assert lit("F4") != WHITE
    table.rig.service.controls.act("hint")
    table.rig.run_for(100)
    advised = table.game.suggested
    assert table.said.startswith(f"Hint: try {advised.piece} to {advised.slot}, with the ")
    assert lit("F4") == lit("F6") == WHITE != lit("F5") and lit(advised.slot) == BLUE
    assert table.rig.run_until(lambda: min(pointer(table.rig, "F4")) > 0, 15_000)  # white, decoded from the Pico's bus
    shown = {tile.cell: tile.frogs for tile in table.view.tiles.faint}
    assert GEOMETRY.is_solved(STAR.design.colours[0].puzzle, shown) and shown[advised.slot] == advised.pose
    assert "hinted" in table.view.result.marks


def test_in_practice_a_lifted_piece_lights_where_it_may_go_and_what_earns_another_move(table):
    choose(table.rig, "triazzle", practice=True)
    table.begin(TRAIL, BESIDE)
    table.shift("F4", None)
    pointed = {cell: light.colours for cell, light in table.view.scenes[0].lights.items() if light.point}
    assert pointed == {"G6": (AMBER,), "E6": (GREEN,), "F4": (GREEN,)}


def against_the_computer(rig):
    person, computer = usual_setup("triazzle").players
    Choose("triazzle", (person, replace(computer, computer=1))).run(rig.service)
    table = Players(rig)
    table.begin() if rig.picos else press(rig, "go")
    return table


def test_on_a_tray_a_person_must_play_the_move_that_the_computer_chose(make_rig):
    table = against_the_computer(make_rig(STAR))
    press(table.rig, "select")
    chosen = table.game.suggested
    other = next(it for it in table.game.steps(1) if it.source == chosen.piece and it.target != chosen.slot)
    table.shift(*other[:3])
    assert "not the move that Blue chose" in table.said
    table.shift(other.target, chosen.slot, chosen.pose)
    assert table.game.moves == 1 and table.agree()


def test_without_a_tray_the_computers_move_waits_for_a_hand_and_one_undo_takes_back_both_moves(make_rig):
    table = against_the_computer(make_rig(STAR, tray="none"))
    Shift(*table.game.steps(0)[0][:3]).run(table.rig.service)
    table.rig.run_for(5000)
    assert table.game.moves == 1 and table.view.prompt.awaits == "hand"
    press(table.rig, "go")
    assert table.game.moves == 2
    table.rig.service.controls.undo()
    assert table.game.moves == 0


def test_the_solo_puzzle_is_timed_hinted_and_kept(table):
    choose(table.rig, "triazzle-solo")
    press(table.rig, "go")
    table.rig.run_for(3000)
    *most, (last, frogs) = GEOMETRY.solutions[0][3].items()
    for cell, lying in most:
        table.shift(None, cell, lying)
    table.shift(None, last, frogs[1:] + frogs[:1])
    assert "not whole" in table.said and not table.view.result.finished
    press(table.rig, "select")
    assert [(tile.cell, tile.frogs) for tile in table.view.tiles.faint] == [(last, frogs)]
    table.do(table.rig.shift(last, None, None))
    seated_ms = table.rig.service.table.timeline.journal_ms(
        table.rig.world.put(table.rig.now_ms, FrogPiece(0, frogs), last, frogs)
    )
    table.rig.run_for(500)
    result = table.rig.service.writer.recent[0].result
    assert result.scores["Player"] == pytest.approx(seated_ms - table.game.time.go_ms, abs=60) and result.marks == [
        "hinted"
    ]
    assert (
        score_log("triazzle-solo", write_log(table.rig.service.table.match), STAR).match.result().scores
        == result.scores
    )


def test_a_piece_placed_during_the_count_is_a_false_start(table):
    choose(table.rig, "triazzle-solo")
    press(table.rig, "go")
    table.shift(None, "A1", GEOMETRY.solutions[0][0]["A1"])
    assert table.game.phase == "setup" and "False start" in table.said
