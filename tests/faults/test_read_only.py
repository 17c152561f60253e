"""A data folder that takes no writing, as on a dying SD card. Modes do not stop root, so it is a real mount."""

import json
import shutil
import subprocess
import sys
from contextlib import closing

import pytest

from companion.records.database import back_up
from companion.records.store import Store
from tests.boards import DATA
from tests.cases import slow_except
from tests.faults.disks import contents, lay_out
from tests.faults.test_backups import play
from tests.records.history import keep, time_run
from tests.table.test_command_line import playing

MOUNTING = ("unshare", "-rm", "sh", "-c", 'mount --bind -o ro "$0" "$0" && exec "$@"')


@pytest.fixture
def read_only(data_folder):
    """The command that runs the companion where nothing can be written to its folder."""
    if not shutil.which("unshare") or subprocess.run([*MOUNTING, data_folder, "true"]).returncode:
        pytest.skip("this system gives no private mounts")
    return (*MOUNTING, str(data_folder), sys.executable, "-m", "companion")


def after_a_crash(records):
    with closing(Store(records)) as store:
        keep(store, time_run("Ann", 1, 1, 1))
        files = contents(records.parent)
    assert files["records.sqlite3-wal"]
    lay_out(files, records.parent)
    return "Ann"


def damaged(records):
    play(records, "Ann")
    back_up(records, True, lambda: False)
    records.write_bytes(b"garbled" * 999)
    return "Ann"


def of_format_1(records):
    shutil.copytree(DATA / "released-4040f85/data", records.parent, dirs_exist_ok=True)
    return "Walker"


def closed(records):
    play(records, "Ann")
    return "Ann"


@pytest.mark.parametrize(
    "state", slow_except([closed, after_a_crash, damaged, of_format_1], after_a_crash, of_format_1)
)
def test_every_game_can_be_seen_exported_and_backed_up(read_only, records, pajaggle, tmp_path, state):
    name = state(records)
    with playing(command=read_only) as ask:
        assert "read-only" in str(ask()) and ask("api/records/kinds")["kinds"]
        assert name in str(ask("api/records/players"))
        shown = ask("api/records/export?format=json&guests=true")
    for words in (
        ["export", "--all", "--format", "json", "--output", "before.json"],
        ["backup", "--output", "backup.zip"],
    ):
        subprocess.run([*read_only, *words[:-1], tmp_path / words[-1]], check=True)
    shutil.rmtree(records.parent)
    pajaggle("restore", tmp_path / "backup.zip")
    pajaggle("export", "--all", "--format", "json", "--output", tmp_path / "after.json")
    assert (tmp_path / "after.json").read_text() == (tmp_path / "before.json").read_text()
    assert shown == json.loads((tmp_path / "after.json").read_bytes()) and name in str(shown)


def test_an_event_can_be_exported_and_a_key_is_made_for_pairing(read_only, records, tmp_path):
    of_format_1(records)
    subprocess.run([*read_only, "event", "export", "--output", tmp_path / "event.csv"], check=True)
    assert "Walker" in (tmp_path / "event.csv").read_text()
    script = "import sys, pathlib, companion.web.access as a; p = a.Pairing(pathlib.Path(sys.argv[1])); "
    script += "print(p.key() == p.key())"
    assert subprocess.check_output([*read_only[:-2], "-c", script, records.parent], text=True) == "True\n"
