"""Everything that `pajaggle build` writes for a Triazzle board."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from pathlib import Path

from shapely import Point

from hardware.base.board import disc_size
from hardware.base.errors import InputError
from hardware.base.files import write_board
from hardware.base.triazzle.board import tray_sections
from hardware.base.triazzle.geometry import EDGES, geometry_of_file
from hardware.kit import case, pcb
from hardware.kit.assembly import PlacedPart, write_assembly
from hardware.kit.bill_files import describe_prices, write_budgets
from hardware.kit.budget import stand_budgets
from hardware.kit.circuit_mount import COUPON_APART
from hardware.kit.diagram import wiring_diagram
from hardware.kit.discs import FLUX_INDEX_LIMIT, flux_index
from hardware.kit.exploded import show_assembly
from hardware.kit.fit_strip import write_fit_strip
from hardware.kit.nets import level_wiring
from hardware.kit.output_folder import files_in, staged
from hardware.kit.pieces import write_pieces
from hardware.kit.reports import KitReport
from hardware.kit.stands import beside, write_checked_case
from hardware.kit.text import Row, write_csv
from hardware.kit.triazzle.blanks import frog_blanks
from hardware.kit.triazzle.budget import frog_budget, frog_coupon_budget
from hardware.kit.triazzle.coupon import coupon_for
from hardware.kit.triazzle.faces import Art, write_board_face, write_piece_faces
from hardware.kit.triazzle.layers import pieces_at_home, write_layers
from hardware.kit.triazzle.plan import TriazzlePlan
from hardware.kit.triazzle.readme import write_readme
from hardware.kit.triazzle.shapes import UPRIGHT, piece_body, pocket

FOOTNOTE = "Each section has a supply of its own. Never join their +5 V to the Pi, or to each other."
MAGNET_COLUMNS = (
    *("colour", "layout", "edge", "frog", "disc_mm", "pole_up", "pole_down"),
    *("x_mm", "y_mm", "flux_index", "to_outline_mm"),
)


def write_triazzle_kit(plan: TriazzlePlan, art: Art, folder: Path, route: bool, led_cap_ma: float) -> KitReport:
    with staged(folder) as stage:
        write_csv(stage / "magnets.csv", MAGNET_COLUMNS, _magnet_rows(plan))
        pieces = list(write_pieces(stage / "pieces", frog_blanks(plan)).values())
        write_fit_strip(stage / "test-strip", pocket(UPRIGHT, plan.file.side_mm), plan.file.piece_thickness_mm)
        case_parts, notes = case.write_case(stage / "case"), list[str]()
        write_checked_case(stage / "case", case_parts, notes)
        write_piece_faces(stage / "pieces" / "faces", plan, art)
        coupon = coupon_for(plan)
        tried = [pieces[plan.file.layouts.index(layout)] for layout in coupon.file.layouts]
        [coupon_tray], parts = _write_tray(stage / "coupon", coupon, art, route, tried, housed=False)
        show_assembly(write_assembly(stage / "coupon", parts), notes, COUPON_APART)
        trays, parts = _write_tray(stage, plan, art, route, pieces, housed=True)
        east = max(tray.outline.bounds[2] for tray in trays)
        show_assembly(write_assembly(stage, parts + beside(case_parts, east, plan.board.size_mm[1])), notes)
        budgets = stand_budgets(stage, plan.board, led_cap_ma) | {
            "coupon": frog_coupon_budget(stage / "coupon", coupon, coupon_tray, led_cap_ma),
            "hall": frog_budget(stage, plan, trays, led_cap_ma),
        }
        notes += trays[0].notes if plan.turned_about else _notes(trays)
        trays *= 2 if plan.turned_about else 1
        write_budgets(stage, budgets)
        names = [f"Section {number}" for number in range(1, len(trays) + 1)]
        wiring_diagram("Triazzle tray", level_wiring("hall", names), FOOTNOTE).save(stage / "wiring.svg")
        strongest = max(flux_index(disc.magnet) for disc in plan.discs)
        findings = [
            f"Magnets: {len(plan.discs)} discs in {len(plan.discs) // 3} pieces, {plan.file.piece_thickness_mm:g} mm "
            f"thick; the highest flux index is {strongest:.0f}, and the limit {FLUX_INDEX_LIMIT:.0f}.",
            *(f"{name}: {tray.verdict}" for name, tray in zip(names, trays, strict=True)),
            f"Coupon tray: {coupon_tray.verdict}",
            describe_prices(budgets),
            *notes,
        ]
        write_readme(stage, plan, coupon, findings)
        return KitReport(files_in(stage), budgets, notes, findings, _summary(plan, trays))


def _notes(trays: list[pcb.TrayReport]) -> list[str]:
    """The sections' notes, with those that all have in common said once."""
    shared = [note for note in trays[0].notes if all(note in tray.notes for tray in trays)]
    own = [f"Section {n}: {note}" for n, tray in enumerate(trays, 1) for note in tray.notes if note not in shared]
    return [f"Each section: {note}" for note in shared] + own


def _summary(plan: TriazzlePlan, trays: list[pcb.TrayReport]) -> dict[str, object]:
    return {
        "magnets": [dict(zip(MAGNET_COLUMNS, row, strict=True)) for row in _magnet_rows(plan)],
        "sections": [
            {"cells": [cell.id for cell in cells], "unrouted": tray.unrouted, "orderable": tray.orderable}
            for cells, tray in zip(tray_sections(plan.board), trays, strict=True)
        ],
        "unrouted": sum(tray.unrouted for tray in trays),
        "orderable": all(tray.orderable for tray in trays),
    }


def _write_tray(
    folder: Path, plan: TriazzlePlan, art: Art, route: bool, pieces: Sequence[Path], housed: bool
) -> tuple[list[pcb.TrayReport], list[PlacedPart]]:
    trays = _write_sections(folder / "tray", plan, route)
    layers = write_layers(folder / "layers", plan, housed)
    write_board_face(folder / "layers", plan, art)
    write_board(folder / "board.json", plan.board)
    return trays, layers + pieces_at_home(plan, pieces)


def _write_sections(folder: Path, plan: TriazzlePlan, route: bool) -> list[pcb.TrayReport]:
    """Write each design of circuit board, and return their reports."""
    if plan.turned_about:
        return [pcb.write_tray(plan.designs[0], folder / "both-sections", route, copies=2)]
    trays = [pcb.write_tray(layout, folder / f"section-{n}", route) for n, layout in enumerate(plan.designs, 1)]
    for (first, one), (second, other) in combinations(enumerate(trays, 1), 2):
        if one.outline.intersects(other.outline):
            raise InputError(
                f"section {first}'s multiplexers need a wing that would overlap section {second}; use larger cells"
            )
    return trays


def _magnet_rows(plan: TriazzlePlan) -> Iterator[Row]:
    """The rows of `magnets.csv`. Places are from the middle of an upright piece, with y growing downwards."""
    geometry, outline = geometry_of_file(plan.file), piece_body(plan.file.side_mm).boundary
    for colour in plan.file.colours:
        for number, piece in enumerate(plan.pieces, 1):
            for edge, disc in zip(EDGES[UPRIGHT.points], piece, strict=True):
                wall = outline.distance(Point(disc.at)) - disc_size(disc.magnet)[0] / 2
                figures = (round(figure, 2) + 0.0 for figure in (*disc.at, flux_index(disc.magnet), wall))
                yield colour.name, number, edge, geometry.name_of(disc.half), disc.magnet, *disc.poles, *figures
