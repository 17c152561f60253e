import csv
import json
import subprocess
import zipfile
from contextlib import closing
from pathlib import Path

import pytest

from companion.records.store import Store, records_path
from tests.programs import node_package, program
from tests.records.history import keep, time_run

NAMES = ["=1+1", "<b>", "Zoë"]


@pytest.fixture
def export(pajaggle, data_folder, tmp_path):
    with closing(Store(records_path(data_folder, simulated=False))) as store:
        for name in NAMES:
            for segments in ((20, 15.25, 2), (18, 3700, 3), (17,)):
                keep(store, time_run(name, *segments))

    def run(kind, *options):
        result = pajaggle("export", "--format", kind, "--output", tmp_path / "out", *options)
        return result.err if result.failed else tmp_path / "out"

    return run


def test_csv_keeps_names_as_text(export):
    rows = list(csv.DictReader(export("csv").read_text("utf-8-sig").splitlines()))
    assert [row["player"] for row in rows[::3]] == ["'=1+1", "<b>", "Zoë"]
    assert [(row["score"], row["splits_ms"]) for row in rows[:3:2]] == [("37250", "20000 35250 37250"), ("", "17000")]


def test_json_holds_one_players_runs_and_no_simulated_ones(export):
    runs = json.loads(export("json", "--player", "ZOË").read_bytes())["runs"]
    assert [(run["player"], run["score"], run["category"]) for run in runs] == [
        ("Zoë", score, "clean") for score in (37_250, 3_721_000, None)
    ]
    assert json.loads(export("json", "--simulated").read_bytes())["runs"] == []


@pytest.mark.parametrize("name", NAMES)
def test_livesplit_reads_the_personal_best_the_best_segments_and_the_history(export, name):
    path = export("lss", "--player", name)
    node_package("livesplit-core")
    found = json.loads(subprocess.check_output([program("node"), Path(__file__).with_name("read_splits.cjs"), path]))
    assert found["category"].endswith(name)
    assert (found["attempts"], found["sumOfBest"]) == ([37.25, 3721, None], 34.25)
    assert found["segments"] == [
        ["10 pieces", 20, 17, {"1": 20, "2": 18, "3": 17}],
        ["20 pieces", 35.25, 15.25, {"1": 15.25, "2": 3700}],
        ["21 pieces", 37.25, 2, {"1": 2, "2": 3}],
    ]
    assert '<Run version="1.7.0">' in path.read_text("utf-8") and "00:00:37.2500000" in path.read_text("utf-8")


def test_an_export_that_cannot_be_made_says_why(export):
    assert "choose with --player" in export("lss")
    assert "no player called Nobody" in export("csv", "--player", "Nobody")
    assert "no such game" in export("lss", "--simulated")


def test_a_restore_brings_everything_back_and_keeps_what_it_replaced(export, pajaggle, data_folder, tmp_path):
    pajaggle("init", "--tray", "reed")
    pajaggle("pair")
    pajaggle("backup", "--output", tmp_path / "backup.zip")
    assert zipfile.ZipFile(tmp_path / "backup.zip").namelist() == [
        "pajaggle-backup",
        "records.sqlite3",
        "settings.toml",
    ]
    with closing(Store(records_path(data_folder, simulated=False))) as store:
        keep(store, time_run("Later", 1, 1, 1))
    before = export("json").read_bytes()
    (data_folder / "settings.toml").unlink()
    assert not pajaggle("restore", tmp_path / "backup.zip").failed
    assert export("json").read_bytes() == before and (data_folder / "settings.toml").exists()
    assert not pajaggle("restore", data_folder / "before-restore-1.zip").failed
    assert export("json").read_bytes() == before and b"Later" in before


@pytest.mark.parametrize(
    ("entries", "message"),
    [
        (None, "the backup is damaged"),
        ({"photo.jpg": "x"}, "not a backup"),
        ({"pajaggle-backup": "format 1\n", "records.sqlite3": "x" * 999}, "the backup is damaged"),
    ],
)
def test_a_bad_backup_is_refused_and_nothing_is_lost(export, pajaggle, tmp_path, entries, message):
    before, path = export("json").read_bytes(), tmp_path / "bad.zip"
    path.write_bytes(b"PK\x03\x04")
    if entries:
        with zipfile.ZipFile(path, "w") as archive:
            for name, content in entries.items():
                archive.writestr(name, content)
    assert message in pajaggle("restore", path).err
    assert export("json").read_bytes() == before
