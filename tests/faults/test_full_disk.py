"""Every writer on a disk that takes no more: a plain message, nothing lost, and all well once there is room."""

from contextlib import closing
from types import SimpleNamespace

import pytest

from companion.records import database
from companion.records.store import Store
from companion.service.calibration.store import CalibrationStore
from hardware.base.errors import InputError
from hardware.base.files import write_board
from tests.boards import DATA, SMALL
from tests.faults.disks import contents, full_disk, tap_all
from tests.records.history import keep, time_run
from tests.sites import site_for
from tests.table.helpers import begin, choose, notices, press

RIG = DATA / "rig-a"


def test_games_played_on_a_full_disk_are_shown_with_a_warning_and_all_saved_later(start_table, records):
    rig, shown = start_table(), []
    with full_disk():
        for _ in range(3):
            begin(rig)
            tap_all(rig)
            shown.insert(0, rig.service.view.result)
            assert shown[0].finished and "Games cannot be saved" in notices(rig)
        assert rig.service.writer.holds_games
    rig.run_for(3100)
    assert notices(rig) == "" and [game.result for game in Store(records).recent(9)] == shown


@pytest.mark.parametrize("first_start", [True, False])
def test_a_table_starts_on_a_full_disk_with_the_game_that_was_cut_short(start_table, records, first_start):
    if not first_start:
        before = start_table()
        begin(before)
        before.service.close()
        before.service.close = lambda: None
    with full_disk():
        rig = start_table()
        assert "Games cannot be saved" in notices(rig) and rig.service.view.paused != first_start
        if first_start:
            choose(rig, "time")
        press(rig, "go")
        rig.run_for(3000)
        tap_all(rig)
    rig.run_for(3100)
    assert notices(rig) == "" and [game.result for game in Store(records).recent(9)] == [rig.service.view.result]


def test_damaged_records_on_a_full_disk_are_left_alone_until_there_is_room(start_table, records):
    with closing(Store(records)) as store:
        keep(store, time_run("Ann", 1))
    database.back_up(records, True, lambda: False)
    records.write_bytes(b"garbled" * 999)
    with full_disk():
        rig = start_table()
        assert "Games cannot be saved" in notices(rig) and records.read_bytes() == b"garbled" * 999
    rig.run_for(3100)
    assert "backup was restored" in notices(rig) and len(rig.service.writer.recent) == 1


def test_the_automatic_backup_never_takes_the_last_room(start_table, records, monkeypatch):
    monkeypatch.setattr(database.shutil, "disk_usage", lambda path: SimpleNamespace(free=2**20))
    rig = start_table()
    begin(rig)
    tap_all(rig)
    rig.service.writer.backed_up.result()
    assert "no fresh automatic backup (the disk is nearly full)" in notices(rig)
    assert not database.backup_path(records).exists() and len(Store(records).recent(9)) == 1


def test_a_calibration_that_cannot_be_saved_leaves_the_old_one(make_rig, data_folder):
    rig, calibrations = make_rig(), CalibrationStore(data_folder / "calibrations", SMALL)
    made = rig.service.table.trays[0].calibration
    calibrations.keep("01", "Old", made)
    before = contents(data_folder)
    with full_disk(100):
        for save in (
            lambda: calibrations.keep("01", "New", made),
            lambda: calibrations.keep_reed_wiring(dict.fromkeys(SMALL.piece, 1)),
        ):
            with pytest.raises(InputError, match=r"\.json: File too large"):
                save()
    assert contents(data_folder) == before and calibrations.piece_sets("01").active == "Old"


@pytest.mark.parametrize(
    "command",
    [
        "init --tray hall",
        "pair --renew",
        "board --board SMALL --use",
        "board --output OLD",
        "export --format csv --output OLD",
        "backup --output OLD",
        "restore BACKUP",
        "record --sim empty --seconds 1 --output OLD",
        "record --sim empty --seconds 1 --output OLD.gz",
        f"calibrate --board {RIG}/board.json --empty {RIG}/empty.csv.gz --solved {RIG}/solved.csv.gz --output OLD",
        "simulate time --tray none --board SMALL --log OLD",
        "simulate time --tray none --board SMALL --save",
    ],
)
def test_a_command_says_that_it_cannot_write_and_spoils_no_file(pajaggle, records, tmp_path, command):
    with closing(Store(records)) as store:
        keep(store, time_run("Ann", 1))
    write_board(tmp_path / "SMALL", SMALL)
    for name in ("OLD", "OLD.gz"):
        (tmp_path / name).write_text("old")
    pajaggle("backup", "--output", tmp_path / "BACKUP")
    words = [tmp_path / word if word[0].isupper() else word for word in command.split()]
    before = contents(tmp_path)
    with full_disk(10):
        result = pajaggle(*words)
    assert result.failed and ("File too large" in result.err or "disk I/O error" in result.err)
    assert {name: content for name, content in contents(tmp_path).items() if content} == before
    assert not pajaggle(*words).failed


async def test_on_a_full_disk_the_page_still_exports_and_says_why_it_cannot_back_up(
    start_table, records, data_folder, aiohttp_client
):
    with closing(Store(records)) as store:
        keep(store, time_run("Ann", 1, 1, 1))
    with full_disk():
        client = await aiohttp_client(site_for(start_table().service, data_folder).app)
        export, backup = await client.get("/api/records/export"), await client.get("/api/records/backup")
        deletion = await client.post("/api/records/players", json={"do": "delete", "player": 1})
    assert "Ann" in await export.text()
    assert (backup.status, deletion.status) == (400, 400) and "free some disk space" in await deletion.text()
