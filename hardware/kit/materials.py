"""How much sheet, cutting, printing and hardware an assembly takes, measured in its files."""

from collections import Counter
from pathlib import Path
from typing import NamedTuple

from hardware.kit.assembly import PartKind, read_parts
from hardware.kit.sheets import read_cut
from hardware.kit.solids import read_stl


class SheetUse(NamedTuple):
    """One file for a cutter."""

    file: Path
    kind: PartKind  # "board" for a game board, which an owner has already
    thickness_mm: float
    size_mm: tuple[float, float]
    cut_mm: float


class PrintUse(NamedTuple):
    """One printed piece."""

    file: Path
    volume_mm3: float


class Materials(NamedTuple):
    """What an assembly takes, with its flat parts cut and its pieces printed. The electronics are not counted."""

    sheets: list[SheetUse]
    prints: list[PrintUse]
    bought: Counter[str]


def materials_of(assembly: Path) -> Materials:
    parts = read_parts(assembly)
    files = {(assembly.parent / name).resolve(): part for part in parts for name in part.files}
    sheets = []
    for file, part in files.items():
        if file.suffix == ".dxf":
            cut = read_cut(file)
            west, north, east, south = cut.bounds
            sheets.append(SheetUse(file, part.kind, part.thickness_mm, (east - west, south - north), cut.length))
    prints = [PrintUse(file, read_stl(file).volume()) for file in files if file.suffix == ".stl"]
    return Materials(sheets, prints, Counter(part.order for part in parts if part.order))
