"""KiCad's checks and exports, through its command line."""

import re
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from hardware.base.errors import InputError
from hardware.kit.pcb.kicad_project import BOARD, SCHEMATIC
from hardware.kit.pcb.programs import run

PROGRAM, OLDEST_VERSION = "kicad-cli", 9
BOARD_CHECK, SCHEMATIC_CHECK = "tray-check.txt", "tray-electrical-check.txt"
GERBERS, DRAWING = "tray-gerbers.zip", "tray-schematic.pdf"
LAYERS = "F.Cu,In1.Cu,In2.Cu,B.Cu,F.Mask,B.Mask,F.Paste,F.SilkS,B.SilkS,Edge.Cuts"
OPEN = "unconnected_items"


class RuleCheck(NamedTuple):
    """What KiCad's checks found."""

    unrouted: int
    violations: list[str]  # KiCad's name for each, warnings included


def is_installed() -> bool:
    return bool(shutil.which(PROGRAM)) and int(run(Path(), PROGRAM, "version").partition(".")[0]) >= OLDEST_VERSION


def check_schematic(folder: Path) -> list[str]:
    run(folder, PROGRAM, "sch", "erc", "--severity-all", "--output", SCHEMATIC_CHECK, SCHEMATIC)
    return _findings(folder / SCHEMATIC_CHECK, r"ERC messages: (\d+)")


def check_board(folder: Path) -> RuleCheck:
    """Check the board against the design rules and against the schematic."""
    run(folder, PROGRAM, "pcb", "drc", "--severity-all", "--schematic-parity", "--output", BOARD_CHECK, BOARD)
    found = _findings(folder / BOARD_CHECK, r"\*\* Found (\d+) ")
    return RuleCheck(found.count(OPEN), [name for name in found if name != OPEN])


def _findings(report: Path, totals: str) -> list[str]:
    """The faults in a report. Its own totals must agree, so that a report in a new form cannot pass as clean."""
    text = report.read_text(encoding="utf-8")
    found, counts = re.findall(r"^\[(\w+)\]", text, re.MULTILINE), re.findall(totals, text)
    if not counts or sum(map(int, counts)) != len(found):
        raise InputError(f"{report}: this report is not in the form that KiCad {OLDEST_VERSION} writes")
    return found


def write_drawing(folder: Path) -> None:
    run(folder, PROGRAM, "sch", "export", "pdf", "--output", DRAWING, SCHEMATIC)


def write_gerbers(folder: Path) -> None:
    with TemporaryDirectory(dir=folder.resolve()) as plots:
        run(folder, PROGRAM, "pcb", "export", "gerbers", "--layers", LAYERS, "--output", plots, BOARD)
        run(folder, PROGRAM, "pcb", "export", "drill", "--excellon-separate-th", "--output", f"{plots}/", BOARD)
        shutil.make_archive(str((folder / GERBERS).with_suffix("")), "zip", plots)
