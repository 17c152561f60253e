import sqlite3
import zipfile
from contextlib import closing

import pytest
from msgspec.structs import replace

from companion.games.core.setup import Player
from companion.records import opening, statistics
from companion.records.database import back_up, backup_path
from companion.records.mending import PlayerChange
from companion.records.store import Store
from companion.service.commands import Tap
from tests.boards import SMALL
from tests.faults.disks import contents, tap_all
from tests.games.story import Story
from tests.records.history import keep, time_run
from tests.table.helpers import begin, notices

PAGE = 4096


@pytest.fixture
def history(records):
    """Ann's game is in the automatic backup, and Bo's came after it."""
    with closing(Store(records)) as store:
        keep(store, time_run("Ann", 1, 1, 1))
        back_up(records, True, lambda: False)
        keep(store, time_run("Bo", 1, 1, 1))


def wipe(path, table):
    with closing(sqlite3.connect(path)) as db:
        (page,) = db.execute("SELECT rootpage FROM sqlite_schema WHERE name = ?", (table,)).fetchone()
    with path.open("r+b") as file:
        file.seek((page - 1) * PAGE)
        file.write(bytes(PAGE))


def edit(path, statement):
    with closing(sqlite3.connect(path)) as db, db:
        db.execute(statement)


def leaders(rig):
    return [it.name for it in rig.service.writer.study(lambda games: statistics.leaderboard(games, "1")).result()]


DAMAGE = {
    "its header": (lambda path: path.write_bytes(b"garbled" * 999), ["Ann"]),
    "emptied": (lambda path: path.write_bytes(b""), ["Ann"]),
    "gone": (lambda path: path.unlink(), ["Ann"]),
    "cut short": (lambda path: path.write_bytes(path.read_bytes()[: 3 * PAGE]), ["Ann"]),
    "the moves": (lambda path: wipe(path, "moves"), ["Ann"]),
    "the runs": (lambda path: wipe(path, "runs"), ["Ann", "Bo"]),
    "an index": (lambda path: wipe(path, "runs_by_score"), ["Ann", "Bo"]),
    "a game's text": (lambda path: edit(path, "UPDATE games SET summary = '{' WHERE number = 2"), ["Ann"]),
}


@pytest.mark.parametrize("kind", DAMAGE)
def test_the_table_starts_keeps_the_damaged_file_restores_the_backup_and_says_so(history, start_table, records, kind):
    damage, names = DAMAGE[kind]
    damage(records)
    damaged = records.read_bytes() if records.exists() else b""
    rig = start_table()
    assert "automatic backup was restored" in notices(rig) and "records.sqlite3.damaged-1" in notices(rig)
    assert leaders(rig) == names
    assert records.with_suffix(".sqlite3.damaged-1").read_bytes() == damaged
    begin(rig)
    tap_all(rig)
    again = Store(records)
    assert (again.notice, len(again.recent(9))) == (None, len(names) + 1)


def test_with_the_backup_damaged_too_both_are_kept_and_what_can_be_read_is_rescued(history, start_table, records):
    wipe(records, "runs")
    wipe(backup_path(records), "moves")
    rig = start_table()
    assert "a new file was started" in notices(rig) and leaders(rig) == ["Ann", "Bo"]
    assert len(list(records.parent.glob("*.damaged-1"))) == 2


@pytest.mark.parametrize(
    ("table", "found_by"),
    [("runs", "saving"), ("runs_by_score", "a query"), ("segments_by_time", "saving"), ("seats_by_player", "saving")],
)
def test_damage_that_shows_only_in_use_is_mended_without_losing_the_game_in_play(
    history, start_table, records, monkeypatch, table, found_by
):
    monkeypatch.setattr(opening, "check_sound", lambda db, path: None)  # as in a large file
    wipe(records, table)
    rig = start_table()
    begin(rig)
    if found_by == "a query":
        assert leaders(rig) == ["Ann", "Bo"]
    tap_all(rig)
    assert "backup was restored" in notices(rig) and "cannot be saved" not in notices(rig)
    assert len(Store(records).recent(9)) == 3 and Store(records).latest().match().result() == rig.service.view.result


def test_a_damaged_file_never_replaces_the_backup(history, start_table, records, monkeypatch):
    rig = start_table()
    wipe(records, "segments_by_time")
    rig.service.writer.change(lambda store: None).result()
    rig.service.writer.backed_up.result()
    rig.run_for(200)
    assert "backup was restored" in notices(rig) and leaders(rig) == ["Ann", "Bo"]


def test_the_backup_is_renewed_after_a_game_once_the_history_has_grown_by_a_hundredth(start_table, records):
    def play(rig):
        begin(rig)
        tap_all(rig)
        rig.service.writer.backed_up.result()
        with closing(sqlite3.connect(backup_path(records))) as db:
            return db.execute("SELECT count(*) FROM games").fetchone()[0]

    rig = start_table()
    assert [play(rig), play(rig)] == [1, 2]
    many = "WITH RECURSIVE n(i) AS (SELECT 1 UNION SELECT i + 1 FROM n WHERE i < 247) SELECT i, 0, '', '', 1 FROM n"
    edit(records, f"INSERT INTO games (id, added, played_at, source, over) {many}")
    assert [play(rig) for _ in range(4)] == [250, 250, 250, 253]


def test_a_journal_that_cannot_be_folded_does_not_stop_the_start(start_table, records):
    rig = start_table()
    begin(rig)
    Tap("A1").run(rig.service)
    edit(records, "UPDATE moves SET move = json_set(move, '$.action', 'undo', '$.target', 99) WHERE number = 1")
    edit(records, "UPDATE games SET summary = json_set(summary, '$.setup.rules.boards', 'no longer a choice')")
    rig = start_table()
    assert rig.service.view.phase == "setup" and "could not be taken up again" in notices(rig)


def test_an_export_mends_nothing(history, pajaggle, records, tmp_path):
    wipe(records, "runs")
    before = contents(records.parent)
    assert "records.sqlite3 is damaged" in pajaggle("export", "--format", "csv", "--output", tmp_path / "out").err
    assert contents(records.parent) == before


def test_a_deleted_name_is_in_no_file_and_no_new_backup(start_table, records, pajaggle, tmp_path):
    team = Player("Zebedee", "#ff0000", members=("Quentin",))
    shared = Story("triad", SMALL, (team, Player("Bo", "#00ff00")))
    shared.place("D1", player="Zebedee")
    shared.place("D2", owner="Zebedee")
    shared.do("stop")
    raced = time_run("Bo", 1, 1, 1)
    raced.match.setup = replace(raced.match.setup, ghost="Zebedee")
    with closing(Store(records)) as store:
        ids = [keep(store, story) for _ in range(30) for story in (time_run("Zebedee", 1), raced, shared)]
    writer = start_table().service.writer
    for change in (PlayerChange("rename", 1, "Zelda"), PlayerChange("delete", 1)):
        writer.change(change).result()
    writer.backed_up.result()
    pajaggle("backup", "--output", tmp_path / "backup.zip")
    files = [*contents(records.parent).values(), zipfile.ZipFile(tmp_path / "backup.zip").read(records.name)]
    assert [name for name in (b"zebedee", b"zelda", b"quentin") for file in files if name in file.lower()] == []
    game = writer.ask(lambda store: store.load(ids[-1])).result().match().game
    assert [seat.owner for seat in game.counted.values()] == ["Seat 1", "Seat 1"]
