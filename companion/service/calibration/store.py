"""Stored calibrations: for each hall tray one per piece set, and the reed tray's wiring."""

from pathlib import Path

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


class CalibrationStore:
    """One board's calibration files. They are named by board and tray, so another board overwrites none."""

    def __init__(self, folder: Path | None, board: Board) -> None:
        """With no folder, nothing outlives the program."""
        self._folder, self._board = folder, board
        self._sets: dict[str, CalibratedSets] = {}
        self._wiring: ReedMap | None = None

    def piece_sets(self, tray_id: str) -> CalibratedSets | None:
        if tray_id not in self._sets and (path := self._sets_path(tray_id)) and _exists(path):
            with file_errors(path):
                found = parse_json(read_text(path), CalibratedSets, calibration.FORMAT)
                if found.active not in found.sets:
                    raise InputError(f"the active set {found.active!r} is not among its sets")
                for each in found.sets.values():
                    each.check_for(self._board)
            self._sets[tray_id] = found
        return self._sets.get(tray_id)

    def keep(self, tray_id: str, name: str, made: Calibration) -> None:
        """Store a set's calibration and make it the active one."""
        path = self._sets_path(tray_id)
        try:
            known = self.piece_sets(tray_id)
        except InputError:
            known = None
            _set_aside(path)
        sets = CalibratedSets(calibration.FORMAT, name, (known.sets if known else {}) | {name: made})
        _write(path, sets)
        self._sets[tray_id] = sets

    def reed_wiring(self) -> ReedMap | None:
        if self._wiring is None and (path := self._wiring_path()) and _exists(path):
            with file_errors(path):
                found = parse_json(read_text(path), ReedMap, reeds.FORMAT)
                found.check_for(self._board)
            self._wiring = found
        return self._wiring

    def keep_reed_wiring(self, switches: dict[str, int]) -> None:
        try:
            self.reed_wiring()
        except InputError:
            _set_aside(self._wiring_path())
        wiring = ReedMap(reeds.FORMAT, self._board.layout_key, switches)
        _write(self._wiring_path(), wiring)
        self._wiring = wiring

    def _sets_path(self, tray_id: str) -> Path | None:
        return self._folder and self._folder / f"hall-{tray_id}-{self._board.sensing_key}.json"

    def _wiring_path(self) -> Path | None:
        return self._folder and self._folder / f"reed-{self._board.layout_key}.json"


def _exists(path: Path) -> bool:
    with file_errors(path):
        return path.exists()


def _set_aside(path: Path | None) -> None:
    if path:
        with file_errors(path):
            set_aside(path)


def _write(path: Path | None, content: Struct) -> None:
    if path:
        with file_errors(path):
            path.parent.mkdir(exist_ok=True)
        write_json(path, content)
