"""A deleted player's name is in no file, and does not come back."""

import io
import zipfile
from contextlib import closing
from types import SimpleNamespace

import pytest
from msgspec.structs import replace

from companion.base.workers import InlineWorker
from companion.games.core.moves import Move
from companion.games.core.setup import Player
from companion.records import database
from companion.records.database import back_up, backup_path
from companion.records.store import Store, records_path
from companion.records.writer import RecordWriter
from tests.boards import SMALL
from tests.faults.disks import contents, tap_all
from tests.faults.test_backups import names_in, play
from tests.faults.test_damaged_records import edit, wipe
from tests.games.story import Story
from tests.records.history import change, keep, time_run, triad_win
from tests.sites import site_for
from tests.table.helpers import press


def files_naming(name, folder):
    files = contents(folder)
    for zipped in [it for it in files if it.endswith(".zip")]:
        archive = zipfile.ZipFile(io.BytesIO(files.pop(zipped)))
        files |= {f"{zipped}/{it}": archive.read(it) for it in archive.namelist()}
    return [file for file, content in files.items() if name.lower().encode() in content.lower()]


def delete(writer, name):
    writer.change(lambda store: change(store, name, "delete")).result()
    writer.backed_up.result()


@pytest.mark.parametrize("nearly_full", [False, True])
def test_it_leaves_teams_copies_damaged_files_old_zips_and_the_simulated_records(
    records, data_folder, pajaggle, tmp_path, monkeypatch, nearly_full
):
    team = Story("triad", SMALL, (Player("Owls", "#ff0000", members=("Zebedee", "Cy")), Player("Bo", "#00ff00")))
    team.do("stop")
    with closing(Store(records)) as store:
        for story in (team, triad_win("Zebedee", "Bo"), triad_win("Zebedee", "Di")):
            keep(store, story)
    edit(records, "UPDATE games SET summary = json_set(summary, '$.setup.inputs[0]', 7) WHERE number = 3")
    play(records_path(data_folder, simulated=True), "Zebedee", "Bo")
    pajaggle("backup", "--output", tmp_path / "old.zip")
    pajaggle("restore", tmp_path / "old.zip")
    wipe(records, "runs")
    if nearly_full:
        monkeypatch.setattr(database.shutil, "disk_usage", lambda path: SimpleNamespace(free=2**21))
    with closing(RecordWriter(Store(records), InlineWorker())) as writer:
        assert len(files_naming("Zebedee", data_folder)) >= 7
        delete(writer, "Zebedee")
        assert files_naming("Zebedee", data_folder) == []
        assert [player.members for player in writer.players if player.name == "Owls"] == [("Cy",)]
    assert names_in(backup_path(records)) == ["Owls", "Bo", "Seat 1", "Bo"]
    assert not pajaggle("restore", tmp_path / "old.zip").failed
    assert files_naming("Zebedee", data_folder) == [] and files_naming("Owls", data_folder)


def test_deleting_a_simulated_player_leaves_the_real_one(records, data_folder):
    play(records, "Ann")
    play(simulated := records_path(data_folder, simulated=True), "Ann")
    with closing(RecordWriter(Store(simulated), InlineWorker())) as writer:
        delete(writer, "Ann")
    assert (names_in(records), names_in(simulated)) == (["Ann"], [])


def test_a_game_that_is_saved_again_from_memory_does_not_bring_the_name_back(records, data_folder):
    raced = time_run("Bo", 1)
    raced.match.setup = replace(raced.match.setup, ghost="Zebedee")
    store = Store(records)
    held = [store.load(keep(store, story)) for story in (time_run("Zebedee", 1), raced, triad_win("Zebedee", "Bo"))]
    with closing(RecordWriter(store, InlineWorker())) as writer:
        delete(writer, "Zebedee")
        for record in held:
            later = Move(10**6, "stop", player=record.summary.setup.players[0].name)
            writer.save(replace(record, over=False), [*record.journal, later])
        assert writer.problem is None and len(store.load(held[2].summary.id).journal) == len(held[2].journal) + 1
        assert files_naming("Zebedee", data_folder) == []


def test_a_deletion_that_a_kill_cut_short_is_finished_at_the_next_start(records, data_folder):
    play(records, "Zebedee", "Bo")
    back_up(records, True, lambda: False)
    with closing(Store(records)) as store:
        change(store, "Zebedee", "delete")
    RecordWriter(Store(records), InlineWorker()).close()
    assert files_naming("Zebedee", data_folder) == []


async def test_it_leaves_an_event_that_is_running_and_no_restore_brings_it_back(
    start_table, records, data_folder, aiohttp_client, pajaggle, tmp_path
):
    play(records, "Cy")
    rig = start_table()
    client = await aiohttp_client(site_for(rig.service, data_folder).app)

    async def post(path, **body):
        response = await client.post(f"/api/{path}", json=body)
        assert response.status == 200, await response.text()
        rig.run_for(1000)

    await post("event", do="open", terms={"rules": {"goal": 0}})
    await post("event", do="enqueue", names=["Zebedee", "Bo"])
    await post("event", do="sign", name="Zebedee", ticket=1, again=True)
    press(rig, "go")
    rig.run_for(3500)
    tap_all(rig)
    rig.run_for(1000)
    assert "Zebedee" in await (await client.get("/api/event/export")).text()
    pajaggle("backup", "--output", tmp_path / "old.zip")
    await post("records/players", do="delete", player=2)
    rig.run_for(25_000)
    state, results = [await (await client.get(f"/api/event{path}")).text() for path in ("", "/export")]
    assert "Zebedee" not in state + results and "Bo" in state and results.count("Player 1") == 1
    assert files_naming("Zebedee", data_folder) == []
    await post("event", do="enqueue", names=["Later"])
    await client.close()
    rig.service.close()
    rig.service.close = lambda: None
    assert not pajaggle("restore", tmp_path / "old.zip").failed
    assert files_naming("Zebedee", data_folder) == [] and records.name in files_naming("Later", data_folder)
