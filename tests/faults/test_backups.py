"""A backup that is written can be restored, and a restore loses nothing."""

import shutil
import sqlite3
import zipfile
from contextlib import closing

import pytest

from companion.base.settings import load_settings
from companion.records.database import back_up, backup_path
from companion.records.mending import RunChange
from companion.records.store import Store
from companion.service.calibration.store import CalibrationStore
from hardware.base.files import load_board, write_board
from tests.boards import SMALL
from tests.faults.test_damaged_records import DAMAGE, edit
from tests.records.history import change, keep, time_run, triad_win


def play(records, *names):
    with closing(Store(records)) as store:
        return [keep(store, time_run(name, 1, 1, 1)) for name in names]


def names_in(records):
    with closing(Store(records)) as store:
        return [name for game in reversed(store.recent(99)) for name in game.result.scores]


@pytest.fixture
def backup(pajaggle, tmp_path):
    def make(name="backup.zip"):
        result = pajaggle("backup", "--output", tmp_path / name)
        assert not result.failed, result.err
        return tmp_path / name

    return make


@pytest.fixture
def restore(pajaggle):
    def run(path):
        result = pajaggle("restore", path)
        assert not result.failed, result.err
        return result.err

    return run


@pytest.mark.parametrize("kind", DAMAGE)
def test_a_restore_over_damaged_records_keeps_the_automatic_copys_games(records, backup, restore, kind):
    old = backup()
    play(records, "Ann")
    older = backup("older.zip")
    play(records, "Bo")
    back_up(records, True, lambda: False)
    DAMAGE[kind][0](records)
    restore(old)
    restore(older)
    assert names_in(records) == ["Ann", "Bo"]


@pytest.mark.parametrize("kind", DAMAGE)
def test_a_backup_of_damaged_records_restores(records, data_folder, backup, restore, kind):
    damage, names = DAMAGE[kind]
    play(records, "Ann")
    back_up(records, True, lambda: False)
    play(records, "Bo")
    damage(records)
    made = backup()
    shutil.rmtree(data_folder)
    restore(made)
    assert names_in(records) == names


def test_records_of_which_nothing_can_be_read_fail_the_backup(records, pajaggle, tmp_path):
    records.write_bytes(b"garbled" * 999)
    result = pajaggle("backup", "--output", tmp_path / "backup.zip")
    assert result.failed and "no game in it can be read" in result.err and not (tmp_path / "backup.zip").exists()


def test_a_restore_keeps_later_games_strikes_and_names_in_their_order(records, backup, restore):
    first, _ = play(records, "Ann", "Bo")
    made = backup()
    with closing(Store(records)) as store:
        RunChange(first, 0, "strike")(store)
        for name, new_name in (("Ann", "Cy"), ("Bo", "Ann"), ("Cy", "Bo")):
            change(store, name, "rename", new_name)
    play(records, "Di")
    assert "added: 0" in restore(made)
    assert names_in(records) == ["Bo", "Ann", "Di"]
    assert Store(records).recent(9)[-1].result.scores == {"Bo": None}


def test_a_deleted_player_does_not_return_under_an_older_name_but_a_namesake_stays(records, backup, restore):
    play(records, "Red", "Bo")
    with closing(Store(records)) as store:
        keep(store, triad_win("Red", "Bo"))
        old = backup()
        change(store, "Red", "rename", "Zelda")
        change(store, "Zelda", "delete")
    play(records, "Zelda")
    new = backup("new.zip")
    restore(old)
    restore(new)
    assert names_in(records) == ["Bo", "Seat 1", "Bo", "Zelda"]
    assert {player.name for player in Store(records).roster.players(9)} == {"Bo", "Zelda"}


def test_a_value_from_a_newer_version_is_no_damage_and_outlives_a_restore(records, backup, restore, start_table):
    play(records, "Ann")
    made = backup()
    play(records, "Bo")
    edit(records, "UPDATE games SET summary = json_set(summary, '$.setup.memory', 'radar') WHERE number = 2")
    restore(made)
    restore(backup("later.zip"))
    assert start_table().service.writer.notice is None and not list(records.parent.glob("*.damaged-*"))
    with closing(sqlite3.connect(records)) as db:
        assert db.execute("SELECT count(*), sum(instr(summary, 'radar') > 0) FROM games").fetchone() == (2, 1)


def test_a_garbled_game_that_the_backup_lacks_does_not_stop_a_restore(records, backup, restore):
    play(records, "Ann")
    made = backup()
    play(records, "Bo", "Cy")
    edit(records, "UPDATE moves SET move = '{' WHERE game = 2")
    restore(made)
    assert names_in(records) == ["Ann", "Bo", "Cy"]


@pytest.mark.parametrize("typo", ["", "brightnes = 1\n", "= =\n"])
@pytest.mark.parametrize("place", ["boards/club/mine.json", "maps/mine.json", "../mine.json", "ABSOLUTE"])
def test_the_board_in_use_comes_back_wherever_it_lay_and_whatever_the_settings(
    data_folder, tmp_path, backup, restore, place, typo
):
    place = place.replace("ABSOLUTE", str(data_folder / "mine.board"))
    (data_folder / place).parent.mkdir(parents=True, exist_ok=True)
    write_board(data_folder / place, SMALL)
    (data_folder / "boards/drafts").mkdir(parents=True)
    (data_folder / "boards/drafts/photo.jpg").write_bytes(b"photo")
    (data_folder / "event").mkdir()
    (data_folder / "event/membership.json").write_text("secret")
    (settings := data_folder / "settings.toml").write_text(f"{typo}board = '{place}'\n")
    made = backup()
    (data_folder / place).unlink()
    shutil.rmtree(data_folder)
    assert ("need mending" in restore(made)) == bool(typo)
    settings.write_text(settings.read_text().removeprefix(typo))
    assert load_board(load_settings(data_folder).board_path(data_folder)).key == SMALL.key
    assert (data_folder / "boards/drafts/photo.jpg").exists() and not (data_folder / "event").exists()


def test_settings_with_a_typo_do_not_replace_those_that_are_there(data_folder, backup, restore):
    (data_folder / "settings.toml").write_text("= =")
    made = backup()
    (data_folder / "settings.toml").write_text("format = 1")
    assert "settings-from-backup.toml" in restore(made)
    assert (data_folder / "settings.toml").read_text() == "format = 1"


def test_a_restore_keeps_a_set_of_pieces_that_was_calibrated_later(make_rig, data_folder, backup, restore):
    calibration, folder = make_rig().service.table.trays[0].calibration, data_folder / "calibrations"
    CalibrationStore(folder, SMALL).keep("01", "Old", calibration)
    made = backup()
    CalibrationStore(folder, SMALL).keep("01", "New", calibration)
    restore(made)
    assert set(CalibrationStore(folder, SMALL).piece_sets("01").sets) == {"Old", "New"}


def test_a_zip_with_damaged_records_gives_what_can_be_read(records, tmp_path, restore):
    play(records, "Ann", "Bo")
    DAMAGE["an index"][0](records)
    with zipfile.ZipFile(tmp_path / "old.zip", "w") as archive:
        archive.writestr("pajaggle-backup", "format 1\n")
        archive.write(records, records.name)
    records.unlink()
    assert "2 in all" in restore(tmp_path / "old.zip") and names_in(backup_path(records)) == ["Ann", "Bo"]
