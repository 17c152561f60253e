"""The host runs an event: draws, no-shows, earlier events, and commands that come twice."""

import json
import shutil

import pytest

from companion.event import pages
from hardware.base.errors import InputError
from tests.event.test_knockout import drawn, match_id, matches
from tests.event.test_owners import scores
from tests.faults.test_released import RELEASED


def test_drawing_again_drops_nobody_and_the_host_chooses_who_is_drawn(make_hall):
    hall = drawn(make_hall, 0, "ABC")
    hall.do("enqueue", names=["D"])
    offered = [(it.player.name, it.drawn) for it in pages.draw_candidates(hall.event)]
    assert offered == [("A", True), ("B", True), ("C", True), ("D", False)]
    hall.do("draw", entrants=[2, 4])
    assert (matches(hall), hall.view("event")["queue"]) == ([[("B", "D", "to play")]], ["A", "C"])


def test_playing_a_match_again_leaves_its_runs_on_the_leaderboard(make_hall):
    hall = drawn(make_hall, 1, "AB")
    hall.race({"A": 4, "B": 1}.get, "knockout")
    seen = hall.host.seen
    hall.do("replay", match=match_id(hall, 0, 0), seen=seen)
    assert (matches(hall), scores(hall)) == ([[("A", "B", "to play")]], {"A": 4, "B": 1})
    hall.race({"A": 2, "B": 3}.get, "knockout")
    assert not hall.do("replay", match=match_id(hall, 0, 0), seen=seen)
    assert (hall.view("bracket")["champion"], scores(hall)) == ("B", {"A": 4, "B": 3})


def test_a_no_show_frees_the_tables_of_its_match(make_hall):
    hall = drawn(make_hall, 3, "ABCD")
    hall.do("call", who="knockout")
    hall.do("rule", match=match_id(hall, 0, 0), ruling={"winner": 1, "no_show": True})
    hall.run(1000)
    assert [pi.page["heat"] for pi in hall.pis] == [None, None, "Semi-final", "Semi-final"]
    hall.do("rule", match=match_id(hall, 0, 1), ruling={"winner": 2, "no_show": True})
    assert hall.view("heat")["state"] == "ended"


def test_a_heat_does_not_wait_for_a_no_show(make_hall):
    hall = make_hall(1)
    hall.do("enqueue", names=["A", "B"])
    hall.do("call", who="queue")
    hall.do("excuse", table=0)
    hall.race(lambda name: 2)
    assert (scores(hall), hall.view("heat")["state"], hall.view("event")["queue"]) == ({"B": 2}, "ended", [])


def test_an_earlier_event_can_be_seen_exported_and_opened_again(make_hall):
    hall = make_hall(title="Morning")
    hall.chief.play(2, "Zoë")
    hall.do("close")
    hall.open(title="Afternoon")
    (earlier,) = pages.host_page(hall.host, "").earlier
    runs = json.loads(hall.export("json", event_id=earlier.id))["runs"]
    assert (earlier.title, [run["name"] for run in runs]) == ("Morning", ["Zoë"])
    with pytest.raises(InputError, match="Close the event"):
        hall.do("reopen", event=earlier.id)
    hall.do("close")
    hall.do("reopen", event=earlier.id)
    hall.chief.restart()
    hall.run(1000)
    hall.chief.play(1, "Noor")
    assert scores(hall) == {"Zoë": 2, "Noor": 1}


def test_a_repeated_or_late_command_never_does_the_opposite_or_the_next_thing(make_hall):
    hall = make_hall()
    hall.do("enqueue", names=list("ABC"))
    idle = hall.host.seen
    assert [hall.do("call", who="queue", seen=idle) for _ in range(2)] == [True, False]
    hall.run(1000)
    called = hall.host.seen
    assert [hall.do(name, seen=called) for name in ("start", "start", "end")] == [True, False, False]
    hall.run(6500)
    hall.chief.seat(2)
    hall.run(5000)
    assert not hall.do("call", who="queue", seen=idle)
    for _ in range(2):
        hall.do("hide", entrant=1, seen=idle)
    assert (scores(hall), hall.view("event")["queue"]) == ({"Player 1": 2}, ["B", "C"])
    shown = hall.chief.page["result"]["id"]
    hall.chief.do("next", result=shown)
    hall.chief.do("sign", name="Noor")
    hall.chief.do("next", result=shown)
    assert (hall.chief.page["player"], hall.chief.page["ticket"]) == ("Noor", 1)


def test_a_released_event_opens_whole_and_goes_on(make_hall):
    hall = make_hall()
    pi = hall.chief
    pi.close()
    shutil.copyfile(RELEASED / "data/events.sqlite3", pi.folder / "events.sqlite3")
    pi.boot()
    hall.run(1000)
    hall.do("close")
    hall.do("reopen", event=hall.host.heads[-2].id)
    runs = len(hall.runs)
    hall.mend(hall.runs[0], "give", "Somebody new")
    assert runs > 0 and b"Somebody new" in hall.export("csv", earlier=1)


def test_a_goal_beyond_the_board_is_refused(make_hall):
    with pytest.raises(InputError, match="has 21 pieces"):
        make_hall(goal=22)
