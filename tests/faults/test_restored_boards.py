"""A restore joins boards by identity, and leaves a household its own settings, wiring and board in use."""

import json
import os
import random
import shutil
from contextlib import closing
from itertools import count

import pytest
from msgspec.structs import replace

from companion.base.settings import load_settings, set_board, starter_settings
from companion.boards import files as board_files
from companion.boards.store import BoardStore
from companion.records.backups.restoring import restore_backup
from companion.records.backups.writing import write_backup
from companion.records.store import Store
from companion.service.calibration.store import CalibrationStore
from hardware.base.files import load_board, write_board
from hardware.base.pajaggle.revisions import revised
from tests.boards import FULL, SMALL
from tests.cases import slow_except
from tests.records.history import keep, time_run

LONG_AGO = 1_700_000_000


class Home:
    def __init__(self, folder):
        folder.mkdir()
        self.folder, self.boards, self.numbers = folder, BoardStore(folder), count()

    def backup(self):
        with (path := self.folder.with_name(f"{self.folder.name}-{next(self.numbers)}.zip")).open("wb") as file:
            write_backup(self.folder, file)
        return path

    def restore(self, backup):
        said = []
        restore_backup(self.folder, backup, said.append).unlink()
        return " ".join(said)

    def released(self, file, board, written=LONG_AGO):
        """Save a board as the releases did, without an identity."""
        (path := self.folder / file).parent.mkdir(exist_ok=True)
        write_board(path, board)
        os.utime(path, (written, written))
        return file

    def in_use(self):
        return load_board(load_settings(self.folder).board_path(self.folder))

    def names(self):
        return [sorted(board.name for board in it.values()) for it in (self.boards.saved(), self.boards.deleted())]


@pytest.fixture
def homes(tmp_path, monkeypatch):
    monkeypatch.setattr(board_files, "_now_ms", count(2000 * LONG_AGO, 1000).__next__)
    return Home(tmp_path / "ours"), Home(tmp_path / "theirs")


def mapped(number, name="My board"):
    """A board with a layout of its own."""
    first, *others = SMALL.sockets
    return replace(SMALL, name=name, sockets=(replace(first, at=(first.at[0] + number / 1000, first.at[1])), *others))


@pytest.mark.parametrize("released", [False, True])
def test_another_households_board_of_the_same_name_is_added_once_and_ours_stays_in_use(homes, released):
    ours, theirs = homes
    for number, home in enumerate(homes, 1):
        file = home.released("boards/my-board.json", mapped(number)) if released else home.boards.add(mapped(number))
        set_board(home.folder, file)
    assert "added as My board 2" in ours.restore(theirs.backup())
    assert "stays in use" in ours.restore(theirs.backup())
    theirs.restore(ours.backup())
    for number, home in enumerate(homes, 1):
        assert home.in_use() == mapped(number) and home.names() == [["My board", "My board 2"], []]


@pytest.mark.parametrize("file", ["boards/mine.json", "mine.json", "maps/mine.json", "../mine.json"])
def test_a_released_board_is_known_again_after_each_change(homes, file):
    ours, theirs = homes
    set_board(ours.folder, ours.released(file, mapped(1)))
    old = ours.backup()
    theirs.restore(old)
    assert theirs.in_use() == mapped(1)
    file = ours.boards.update(ours.boards.in_use(), edited := revised(mapped(1), mapped(2, "Kitchen")))
    assert "called Kitchen" in ours.restore(old) and "later version" in theirs.restore(ours.backup())
    for home in homes:
        assert home.names() == [["Kitchen"], []] and home.in_use().key == edited.key
        assert home.in_use().layout_key == mapped(1).layout_key
    ours.boards.delete(file)
    assert "stays deleted" in ours.restore(old) and ours.names() == [[], ["Kitchen"]] and ours.in_use() == FULL
    theirs.restore(ours.backup())
    assert theirs.in_use() == edited


@pytest.mark.parametrize("changed", [mapped(1, "Kitchen"), revised(mapped(1), mapped(2, "Kitchen"))])
def test_a_change_that_a_release_made_wins_either_way(homes, changed):
    ours, theirs = homes
    ours.released("boards/a.json", mapped(1))
    theirs.released("boards/b.json", changed, LONG_AGO + 60)
    old = ours.backup()
    ours.restore(theirs.backup())
    for home in (*homes, *homes):
        home.restore(old)
        assert list(home.boards.saved().values()) == [changed] and len(home.boards.deleted()) <= 1


@pytest.mark.parametrize("deleted_last", [False, True])
def test_a_release_deleted_a_board_or_brought_it_back(homes, deleted_last):
    homes[0].released("boards/a.json", mapped(1), LONG_AGO + 60)
    homes[1].released("boards/a.deleted.json", mapped(1), LONG_AGO + 120 * deleted_last)
    for home, made in zip(homes, [home.backup() for home in reversed(homes)], strict=True):
        home.restore(made)
        assert home.names() == ([[], ["My board"]] if deleted_last else [["My board"], []])


def test_boards_that_were_each_drawn_from_the_built_in_one_stay_apart(homes):
    for home, gap_mm in zip(homes, (4, 6), strict=True):
        home.released("boards/mine.json", replace(FULL, name="Mine", gap_mm=gap_mm), LONG_AGO + 60 * gap_mm)
    homes[0].restore(homes[1].backup())
    assert homes[0].names() == [["Mine", "Mine 2"], []]


def test_of_two_edits_the_later_wins_and_the_other_can_be_brought_back(homes):
    ours, theirs = homes
    file = ours.boards.add(mapped(1))
    theirs.restore(ours.backup())
    ours.boards.update(file, mapped(2))
    theirs.boards.update(file, mapped(3))
    assert "among the editor's deleted boards" in ours.restore(theirs.backup())
    ours.restore(theirs.backup())
    assert (ours.boards.saved(), [*ours.boards.deleted().values()]) == ({file: mapped(3)}, [mapped(2)])


def test_a_copy_made_by_hand_is_a_board_of_its_own_and_an_edit_by_hand_is_a_change(homes):
    ours, theirs = homes
    path = ours.folder / ours.boards.add(mapped(1))
    old = ours.backup()
    theirs.restore(old)
    path.with_name("copy.json").write_text(json.dumps(json.loads(path.read_text()) | {"name": "Copy"}))
    theirs.restore(ours.backup())
    assert theirs.names() == [["Copy", "My board"], []]
    path.with_name("copy.json").unlink()
    path.write_text(json.dumps(json.loads(path.read_text()) | {"name": "Typed"}))
    ours.restore(old)
    assert ours.names() == [["Typed"], []]


def test_a_garbled_board_in_use_is_set_aside_and_comes_back(homes):
    ours, _ = homes
    ours.boards.use(mapped(1))
    ours.boards.add(mapped(2, "Other"))
    made = ours.backup()
    (ours.folder / ours.boards.in_use()).write_text("{")
    assert "damaged-1" in ours.restore(made) and ours.in_use() == mapped(1)


def test_a_new_installation_takes_the_settings_and_one_that_was_played_on_keeps_its_own(homes):
    ours, theirs = homes
    (theirs.folder / "settings.toml").write_text("[web]\nlan = true  # phones\n")
    theirs.boards.use(mapped(1))
    (settings := ours.folder / "settings.toml").write_text(starter := starter_settings("none", False))
    ours.restore(theirs.backup())
    assert settings.read_text() == (theirs.folder / "settings.toml").read_text() and ours.in_use() == mapped(1)

    shutil.rmtree(ours.folder / "boards")
    settings.write_text(starter)
    with closing(Store(ours.folder / "records.sqlite3")) as store:
        keep(store, time_run("Ann", 1))
    assert "settings-from-backup.toml" in ours.restore(theirs.backup()) and settings.read_text() == starter
    settings.unlink()
    ours.restore(theirs.backup())
    assert ours.in_use() == FULL and load_settings(ours.folder).web.lan


def test_our_wiring_and_photo_stay_and_theirs_are_put_beside_them_once(homes):
    ours, theirs = homes
    for number, home in enumerate(homes):
        CalibrationStore(home.folder / "calibrations", SMALL).keep_reed_wiring({"D2": number})
        (home.folder / "boards").mkdir()
        (home.folder / "boards/photo.jpg").write_bytes(bytes([number]))
    for _ in range(2):
        assert "photo-from-backup.jpg" in ours.restore(theirs.backup())
    assert CalibrationStore(ours.folder / "calibrations", SMALL).reed_wiring().switches == {"D2": 0}
    photos = {path.name: path.read_bytes() for path in (ours.folder / "boards").iterdir()}
    assert photos == {"photo.jpg": b"\0", "photo-from-backup.jpg": b"\1"}


def test_the_later_calibration_of_a_set_wins(homes, make_rig):
    calibration = make_rig().service.table.trays[0].calibration
    for number, home in enumerate(homes):
        CalibrationStore(home.folder / "calibrations", SMALL).keep("01", "Red", replace(calibration, noise=number + 1))
        os.utime(next(home.folder.glob("calibrations/*")), (LONG_AGO + 60 * number,) * 2)
    backups = [home.backup() for home in homes]
    for home in homes:
        for made in (*backups, *backups):
            home.restore(made)
        assert CalibrationStore(home.folder / "calibrations", SMALL).piece_sets("01").sets["Red"].noise == 2


@pytest.mark.parametrize(("seed", "steps"), slow_except([(0, 30), (0, 50), (1, 50)], (0, 30)))
def test_after_any_changes_and_restores_each_household_has_the_latest_that_it_has_heard_of(homes, seed, steps):
    """The model knows a board by its layout, and holds the step of its last change, its name and deletion."""
    rng, models, backups = random.Random(seed), ({}, {}), []
    for step in range(1, steps):
        home, model = rng.choice(list(zip(homes, models, strict=True)))
        files = {it.board.layout_key: it for it in home.boards.files().values()}
        action = rng.choice(["add", "rename", "delete", "backup", "restore", "restore"]) if model else "add"
        if action == "add":
            board = mapped(step, f"Board {step}")
            home.released(f"boards/old-{step}.json", board) if step % 2 else home.boards.add(board)
            model[board.layout_key] = (step, board.name, False)
        elif action == "backup":
            backups.append((home.backup(), dict(model)))
        elif action == "restore" and backups:
            made, held = rng.choice(backups)
            home.restore(made)
            model |= {layout: max(state, model.get(layout, state)) for layout, state in held.items()}
        elif action != "restore":
            it = files[layout := rng.choice(sorted(model))]
            if it.deleted:
                home.boards.bring_back(it.file)
                model[layout] = (step, it.board.name, False)
            elif action == "delete":
                home.boards.delete(it.file)
                model[layout] = (step, it.board.name, True)
            else:
                home.boards.update(it.file, replace(it.board, name=f"Name {step}"))
                model[layout] = (step, f"Name {step}", False)
        found = [(it.board.layout_key, it.board.name, it.deleted) for it in home.boards.files().values()]
        assert sorted(found) == sorted((layout, *state[1:]) for layout, state in model.items())
