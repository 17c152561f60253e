"""The lists that go to the assembler, in JLCPCB's form and in a plain one, and the list of what the owner solders."""

from collections import defaultdict
from pathlib import Path

from hardware.kit.pcb.catalogue import PartType
from hardware.kit.pcb.design import Design
from hardware.kit.text import write_csv


def references_by_kind(design: Design, soldered: str) -> dict[PartType, list[str]]:
    found = defaultdict(list)
    for part in design.components:
        if part.kind.soldered == soldered:
            found[part.kind].append(part.reference)
    return found


def write_lists(folder: Path, design: Design) -> None:
    _write_parts(folder / "tray-parts.csv", design)
    _write_placement(folder / "tray-placement.csv", design, for_jlcpcb=True)
    _write_plain_parts(folder / "tray-plain-parts.csv", design)
    _write_placement(folder / "tray-plain-placement.csv", design, for_jlcpcb=False)
    by_hand = references_by_kind(design, "by hand").items()
    rows = [(",".join(found), kind.value, kind.order_number, kind.stock_number) for kind, found in by_hand]
    write_csv(folder / "tray-solder-by-hand.csv", ("Designator", "Part", "Order number", "LCSC Part #"), rows)


def _write_parts(path: Path, design: Design) -> None:
    """Write JLCPCB's parts list. The comment is the maker's number, which finds a part whose stock number changed."""
    rows = [
        (kind.order_number, ",".join(found), kind.package.name, kind.stock_number, len(found), kind.value)
        for kind, found in references_by_kind(design, "by machine").items()
    ]
    write_csv(path, ("Comment", "Designator", "Footprint", "LCSC Part #", "Quantity", "Value"), rows)


def _write_plain_parts(path: Path, design: Design) -> None:
    """Write the parts list in Seeed's columns, which other assemblers can read too."""
    kinds = references_by_kind(design, "by machine").items()
    rows = [(",".join(found), kind.order_number, len(found)) for kind, found in kinds]
    write_csv(path, ("Designator", "Manufacturer Part Number", "Quantity"), rows)


def _write_placement(path: Path, design: Design, for_jlcpcb: bool) -> None:
    """Write each part's place, with y growing northwards as in the Gerber files. JLCPCB has angles of its own."""
    rows = [
        (part.reference, round(x, 3), round(-y, 3), "Top", (part.angle + turn) % 360)
        for part in design.components
        if part.kind.soldered == "by machine"
        for (x, y), turn in [(part.at, part.kind.package.reel_turn if for_jlcpcb else 0)]
    ]
    write_csv(path, ("Designator", "Mid X", "Mid Y", "Layer", "Rotation"), rows)
