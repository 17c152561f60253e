"""The light for a piece is drawn while it falls, and must be the very light that the referee then asks for."""

from typing import NamedTuple

import pytest

from companion.bench.films import fill_briskly
from companion.games import game_named
from companion.games.core.moves import Move
from hardware.simulator.playable import playable
from tests.boards import SMALL, grid
from tests.table.helpers import begin, pointer, seat

OTHER = playable(grid("odo", "oco", "ood"))


class Sent(NamedTuple):
    event: str
    early: list
    by_referee: list


def watch_leds(rig):
    """For each report of the tray, what went to its LEDs before the referee heard of it, and what after."""
    tray, sent, reports = rig.service.table.trays[0], [], []
    strip = rig.service.outputs.strips[0]
    show, latest = strip.show, [rig.service.outputs.pixels[0]]

    def note_change(pixels, now_ms):
        sent.extend([pixels] * (pixels != latest[0]))
        latest[0] = pixels
        show(pixels, now_ms)

    def before_referee(events):
        reports.append(Sent(events[0].event, list(sent), []))
        sent.clear()

    strip.show = note_change
    tray.listeners.insert(1, before_referee)
    tray.listeners.insert(0, lambda events: (rig.service.presenter.tick(), sent.clear()))  # a blink may be due
    tray.listeners.append(lambda events: reports[-1].by_referee.extend(sent))
    return reports


def play_briskly(rig):
    rig.run_for(fill_briskly(rig.worlds[0], rig.now_ms) - rig.now_ms)


@pytest.mark.parametrize(
    ("board", "game", "players"),
    [(SMALL, "time", 1), (OTHER, "hand-wars", 2), (OTHER, "stepping-stones", 2), (OTHER, "countdown", 1)],
)
def test_most_pieces_are_lit_before_the_referee_hears_of_them_and_it_never_has_to_differ(
    make_rig, board, game, players
):
    rig = make_rig(board)
    begin(rig, game, players)
    reports = watch_leds(rig)
    play_briskly(rig)
    assert not [it for it in reports if it.early and it.by_referee]
    lit = [bool(it.early) for it in reports if it.event != "removed" and (it.early or it.by_referee)]
    assert sum(lit) > 0.7 * len(lit)


@pytest.mark.parametrize("lead_ms", range(40, 400, 70))
def test_a_piece_that_lands_near_the_deadline_is_never_lit_wrongly(make_rig, lead_ms):
    rig = make_rig()
    begin(rig, "countdown")
    table = rig.service.table
    table.timeline.skip_to(table.game.next_deadline_ms - lead_ms)
    reports = watch_leds(rig)
    seat(rig, "D1", "E4")
    assert [it.event for it in reports] == ["pajiggle"] and not (reports[0].early and reports[0].by_referee)


def test_trying_a_move_leaves_the_game_and_its_journal_as_they_were(make_rig):
    rig = make_rig(tray="none")
    begin(rig)
    match = rig.service.table.match
    before = match.view(), list(match.journal), match.last_undoable()
    assert match.game_after([Move(rig.service.table.now_ms, "place", "D1")]).progress()[0] == 1
    assert (match.view(), match.journal, match.last_undoable()) == before


def test_a_fault_in_the_rules_for_a_move_that_is_only_tried_harms_nothing(make_rig, monkeypatch):
    rig = make_rig()
    begin(rig)
    monkeypatch.setattr(game_named("time"), "after_placement", lambda *_: 1 / 0)
    seat(rig, "D1", "E4")
    assert rig.service.table.game.pajiggles.total() == 1 and rig.service.table.notice is None
    assert rig.run_until(lambda: pointer(rig, "E4")[0] > 100, 400)
