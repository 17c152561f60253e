import msgspec
import pytest

from companion.records.store import Store, records_path
from hardware.base.board import Board
from tests.games.story import TINY
from tests.table.helpers import restart

TINY_AS_LOADED = msgspec.json.decode(msgspec.json.encode(TINY), type=Board)


@pytest.fixture
def records(data_folder):
    return records_path(data_folder, simulated=False)


@pytest.fixture
def start_table(make_rig, records):
    """Starts a real table, by default a small tapped one, on a file of records."""

    def start(path=records, board=TINY_AS_LOADED, tray="none", **options):
        rig = make_rig(board, tray=tray, **options)
        restart(rig, Store(path))
        return rig

    return start
