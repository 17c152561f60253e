"""The case and the mast, which need no magnets and no circuit board, and can be built on their own."""

from pathlib import Path

from hardware.base.board import Board
from hardware.kit import case
from hardware.kit.assembly import PlacedPart, moved, write_assembly
from hardware.kit.bill_files import describe_prices, write_budgets
from hardware.kit.budget import stand_budgets
from hardware.kit.circuit_mount import BASE_BOTTOM_MM
from hardware.kit.diagram import wiring_diagram
from hardware.kit.exploded import show_assembly
from hardware.kit.mast import LEAST_TILT_DEGREES, Mast, tipping_degrees, write_mast
from hardware.kit.nets import FOOTNOTES, LEVELS, Level, level_wiring
from hardware.kit.output_folder import files_in, staged
from hardware.kit.readme import write_stand_readme
from hardware.kit.reports import KitReport


def write_stands(folder: Path, board: Board, mast: Mast | None, led_cap_ma: float) -> KitReport:
    """Write the files for the case alone, or for the case on a mast."""
    with staged(folder) as stage:
        parts, notes, findings = case.write_case(stage / "case"), list[str](), []
        if mast:
            findings.append(write_checked_mast(stage / "mast", mast, parts, notes))
        write_checked_case(stage / "case", parts, notes)
        write_budgets(stage, budgets := stand_budgets(stage, board, led_cap_ma))
        findings.append(describe_prices(budgets))
        write_stand_readme(stage, findings + notes)
        return KitReport(
            files_in(stage), budgets, notes, findings + notes, {"mast": describe_mast(mast) if mast else None}
        )


def beside(case_parts: list[PlacedPart], east_mm: float, south_mm: float) -> list[PlacedPart]:
    """The case's parts as it stands on the table, east of a tray's south end."""
    at = (east_mm + 70, south_mm - case.INSIDE_MM[1], BASE_BOTTOM_MM)
    return moved(case_parts + case.standing_alone(), at, "Case, with the Pi and the timer")


def write_checked_case(folder: Path, parts: list[PlacedPart], notes: list[str]) -> None:
    _write_wiring(folder, "timer")
    show_assembly(write_assembly(folder, parts + case.standing_alone()), notes)


def write_checked_mast(folder: Path, mast: Mast, case_parts: list[PlacedPart], notes: list[str]) -> str:
    """Write the mast with its picture and wiring, check that it stands, and return a line for the README."""
    tilt = tipping_degrees(show_assembly(write_assembly(folder, write_mast(folder, mast, case_parts)), notes))
    _write_wiring(folder, "camera")
    if tilt < LEAST_TILT_DEGREES:
        notes.append(f"The mast may tip: it stands a tilt of only {tilt:.0f}°. Clamp its foot to the table.")
    post, boom = mast.sticks_mm
    return (
        f"Mast, for {mast.camera.name}: the lens is {mast.lens_mm:g} mm above the table. Saw the post to {post:g} mm "
        f"and the boom to {boom:g} mm; the camera's cable needs {mast.cable_mm:g} mm. With guessed weights, it "
        f"stands a tilt of {tilt:.0f}°."
    )


def _write_wiring(folder: Path, level: Level) -> None:
    wiring_diagram(LEVELS[level], level_wiring(level), FOOTNOTES[level]).save(folder / "wiring.svg")


def describe_mast(mast: Mast) -> dict[str, float]:
    post, boom = mast.sticks_mm
    return {"lens_mm": mast.lens_mm, "post_mm": post, "boom_mm": boom, "cable_mm": mast.cable_mm}
