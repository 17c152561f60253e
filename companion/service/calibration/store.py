"""Stored calibrations: for each hall tray one per piece set, and the reed tray's wiring."""

from pathlib import Path
from typing import Any, TypeVar

from msgspec import Struct

from hardware.base.board import Board
from hardware.base.errors import InputError
from hardware.base.files import file_errors, parse_json, read_text, set_aside, write_json
from hardware.sensing.hall import calibration
from hardware.sensing.hall.calibration import Calibration
from hardware.sensing.reed import detector as reeds
from hardware.sensing.reed.detector import ReedMap

FIRST_SET = "First set"


class CalibratedSets(Struct, frozen=True):
    """One tray's calibrations by the name of the piece set, and which is in use."""

    format: int
    active: str
    sets: dict[str, Calibration]

    def check_for(self, board: Board) -> None:
        if self.active not in self.sets:
            raise InputError(f"the active set {self.active!r} is not among its sets")
        for each in self.sets.values():
            each.check_for(board)


Stored = TypeVar("Stored", CalibratedSets, ReedMap)


class CalibrationStore:
    """One board's calibration files. They are named by board and tray, so another board overwrites none."""

    def __init__(self, folder: Path | None, board: Board) -> None:
        self._folder, self._board = folder, board  # with no folder, nothing outlives the program
        self._known: dict[str, Any] = {}  # by the file's name
        self._wiring_name = f"reed-{board.layout_key}.json"

    def piece_sets(self, tray_id: str) -> CalibratedSets | None:
        return self._read(self._sets_name(tray_id), CalibratedSets, calibration.FORMAT)

    def keep(self, tray_id: str, name: str, made: Calibration) -> None:
        """Store a set's calibration and make it the active one."""
        file = self._sets_name(tray_id)
        known = self._read_or_set_aside(file, CalibratedSets, calibration.FORMAT)
        self._write(file, CalibratedSets(calibration.FORMAT, name, (known.sets if known else {}) | {name: made}))

    def reed_wiring(self) -> ReedMap | None:
        return self._read(self._wiring_name, ReedMap, reeds.FORMAT)

    def keep_reed_wiring(self, switches: dict[str, int]) -> None:
        self._read_or_set_aside(self._wiring_name, ReedMap, reeds.FORMAT)
        self._write(self._wiring_name, ReedMap(reeds.FORMAT, self._board.layout_key, switches))

    def _sets_name(self, tray_id: str) -> str:
        return f"hall-{tray_id}-{self._board.sensing_key}.json"

    def _read(self, name: str, kind: type[Stored], newest_format: int) -> Stored | None:
        if name not in self._known and self._folder:
            with file_errors(path := self._folder / name):
                if path.exists():
                    found = parse_json(read_text(path), kind, newest_format)
                    found.check_for(self._board)
                    self._known[name] = found
        return self._known.get(name)

    def _read_or_set_aside(self, name: str, kind: type[Stored], newest_format: int) -> Stored | None:
        """Read a file that is about to be replaced. A damaged one is kept under another name."""
        try:
            return self._read(name, kind, newest_format)
        except InputError:
            if self._folder:
                with file_errors(self._folder / name):
                    set_aside(self._folder / name)
            return None

    def _write(self, name: str, content: Struct) -> None:
        if self._folder:
            with file_errors(self._folder / name):
                self._folder.mkdir(exist_ok=True)
            write_json(self._folder / name, content)
        self._known[name] = content
