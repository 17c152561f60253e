"""Everything that `pajaggle build` writes for a Pajaggle board."""

import shutil
from pathlib import Path

import shapely

from firmware_bridge.pico.wiring import MAX_CHANNELS
from hardware.base.board import Board
from hardware.base.errors import InputError
from hardware.base.files import write_json
from hardware.base.pajaggle.tray_layout import MARGIN_MM, tray_for
from hardware.drivers.reed_matrix import SWITCHES
from hardware.kit import budget, case, dock, pcb, reports
from hardware.kit.assembly import PlacedPart, moved, write_assembly
from hardware.kit.bill_files import describe_prices, write_budgets
from hardware.kit.cameras import CAMERAS, USUAL_CAMERA
from hardware.kit.circuit_mount import COUPON_APART, DECK_MM
from hardware.kit.coupon import coupon_for, write_coupon
from hardware.kit.diagram import wiring_diagram
from hardware.kit.exploded import show_assembly
from hardware.kit.fit import StripResult
from hardware.kit.fit_strip import write_fit_strip
from hardware.kit.game_board import seated_pieces, socket_layer, write_game_board
from hardware.kit.guesses import guesses_in
from hardware.kit.jig import write_jigs
from hardware.kit.magnet_plan import Plan
from hardware.kit.mast import plan_mast
from hardware.kit.nets import FOOTNOTES, LEVELS, level_wiring
from hardware.kit.output_folder import files_in, staged
from hardware.kit.panels import SHEET_MM
from hardware.kit.pieces import blanks_for, write_pieces
from hardware.kit.readme import write_readme
from hardware.kit.reed_plan import ReedPlan, plan_reeds
from hardware.kit.reed_plate import write_reed_tray
from hardware.kit.room import has_shapes, outline_of
from hardware.kit.stands import beside, write_checked_case, write_checked_mast
from hardware.kit.text import some_of


def write_kit(plan: Plan, folder: Path, route: bool, led_cap_ma: float) -> reports.KitReport:
    board, notes = plan.board, list(plan.notes)
    with staged(folder) as stage:
        write_json(stage / "board.json", board)
        reports.write_confusions(stage / "undetectable.csv", plan)
        write_jigs(stage / "pieces" / "drill", board, plan.fit)
        pieces = _write_magnets_and_pieces(stage, board, plan.fit)
        game_board, case_parts = write_game_board(stage / "game-board", board), case.write_case(stage / "case")
        write_checked_case(stage / "case", case_parts, notes)
        mast = _write_mast(stage / "mast", board, case_parts, notes)
        notes += _board_notes(board)
        budgets = budget.stand_budgets(stage, board, led_cap_ma)
        if reeds := _plan_reeds(plan, notes):
            parts = _write_reed_tray(stage / "reed-tray", reeds, plan, game_board)
            parts += beside(case_parts, board.size_mm[0] + MARGIN_MM, board.size_mm[1])
            show_assembly(write_assembly(stage / "reed-tray", parts), notes)
            budgets["reed"] = budget.reed_budget(stage / "reed-tray", reeds, led_cap_ma)
        if tray := _write_hall_tray("hall tray", stage / "hall-tray", board, route, notes):
            shape = pcb.shape_of(tray_for(board))
            parts = dock.write_hall_dock(stage / "dock", board, shape) if dock.fits_a_dock(board) else []
            parts += moved(game_board + pieces, (0, 0, DECK_MM)) + beside(
                case_parts, shape.outline.bounds[2], board.size_mm[1]
            )
            notes += tray.notes
            show_assembly(write_assembly(stage, parts), notes)
            budgets["hall"] = budget.hall_budget(stage, board, tray, led_cap_ma)
            budgets["pieces"] = budget.piece_set_budget(stage, board)
        for level in (it for it in LEVELS if it in budgets and it != "camera"):  # the mast has its own
            wiring_diagram(LEVELS[level], level_wiring(level), FOOTNOTES[level]).save(stage / f"wiring-{level}.svg")
        coupon = coupon_for(board, plan.fit)
        write_fit_strip(stage / "test-strip", _fussiest_outline(board, coupon), board.piece_thickness_mm)
        coupon_tray = _write_hall_tray("coupon tray", stage / "coupon" / "tray", coupon, route, notes)
        if parts := write_coupon(stage / "coupon", coupon, plan.fit, coupon_tray and pcb.shape_of(tray_for(coupon))):
            show_assembly(write_assembly(stage / "coupon", parts), notes, COUPON_APART)
            budgets["coupon"] = budget.coupon_budget(stage / "coupon", coupon)
            if coupon_tray:
                budgets["coupon-board"] = budget.coupon_board_budget(stage / "coupon", coupon, coupon_tray, led_cap_ma)
        if game_board:
            budgets["game-board"] = budget.game_board_budget(stage / "game-board")
        write_budgets(stage, budgets)
        if route and coupon_tray and coupon_tray.notes:
            notes.append(f"Coupon tray: {coupon_tray.notes[-1]}")
        notes += guesses_in(board)  # last, where the eye rests
        trays = {"Hall tray": tray, "Coupon tray": coupon_tray}
        findings = [
            f"Magnets: {reports.describe_plan(plan)}",
            *(f"{name}: {report.verdict}" for name, report in trays.items() if report),
            describe_prices(budgets),
            *mast,
            *notes,
        ]
        write_readme(stage, board, findings)
        return reports.KitReport(files_in(stage), budgets, notes, findings, _summary(plan, reeds, tray))


def _summary(plan: Plan, reeds: ReedPlan | None, tray: pcb.TrayReport | None) -> dict[str, object]:
    return {
        "magnets": {piece.id: piece.magnet for piece in plan.board.pieces},
        "drop_ins": plan.drop_ins,
        "undetectable": [confusion._asdict() for confusion in plan.undetectable],
        "marginal_reeds": [reed.piece for reed in reeds.reeds if not reed.sure] if reeds else None,
        "unrouted": tray.unrouted if tray else None,
        "orderable": bool(tray and tray.orderable),
    }


def _write_magnets_and_pieces(folder: Path, board: Board, fit: StripResult) -> list[PlacedPart]:
    reports.write_magnet_list(folder / "magnets.csv", board)
    return seated_pieces(board, write_pieces(folder / "pieces", blanks_for(board, fit)))


def _fussiest_outline(board: Board, coupon: Board) -> shapely.Polygon:
    """The single with the longest edge that has room for the test strip's dots, or else the coupon's."""

    def singles(source: Board) -> list[shapely.Polygon]:
        outlines = (outline_of(piece) for piece in source.pieces if piece.role in ("single", "center"))
        return [it for it in outlines if it and it.contains(shapely.Point(0, 0).buffer(5))]

    return max(singles(board) or singles(coupon), key=lambda outline: outline.length)


def _board_notes(board: Board) -> list[str]:
    notes = []
    if has_shapes(board) and socket_layer(board).cut.geom_type != "Polygon":
        notes.append("Some sockets touch, so the cut board's socket layer falls into loose parts.")
    if not dock.fits_a_dock(board):
        notes.append("No dock: its clips need a board of at least {:g} x {:g} mm.".format(*dock.LEAST_BOARD_MM))
    return notes


def _write_mast(folder: Path, board: Board, case_parts: list[PlacedPart], notes: list[str]) -> list[str]:
    try:
        mast = plan_mast(board, CAMERAS[USUAL_CAMERA])
    except InputError as error:
        notes.append(f"No mast: {error}.")
        return []
    return [write_checked_mast(folder, mast, case_parts, notes)]


def _plan_reeds(plan: Plan, notes: list[str]) -> ReedPlan | None:
    if len(plan.board.pieces) > SWITCHES:
        notes.append(f"No reed tray: it has {SWITCHES} switches, and this board has {len(plan.board.pieces)} pieces.")
        return None
    reeds = plan_reeds(plan.board, plan.fit)
    if (proud := reeds.board.piece_thickness_mm - plan.board.piece_thickness_mm) > 0:
        notes.append(
            f"The reed tray's pieces are {proud:.1f} mm thicker, for stronger discs: do not drill originals for it."
        )
    if marginal := [reed.piece for reed in reeds.reeds if not reed.sure]:
        notes.append(f"The reeds under {some_of(marginal)} are marginal; see reed-tray/README.md.")
    return reeds


def _write_reed_tray(folder: Path, reeds: ReedPlan, plan: Plan, game_board: list[PlacedPart]) -> list[PlacedPart]:
    board, parts = reeds.board, write_reed_tray(folder, reeds)
    reports.write_reed_notes(folder / "README.md", reeds)
    if board.piece_thickness_mm == plan.board.piece_thickness_mm:
        write_jigs(folder / "pieces" / "drill", board, plan.fit)
    parts += moved(game_board + _write_magnets_and_pieces(folder, board, plan.fit), (0, 0, SHEET_MM))
    return parts + (dock.write_reed_dock(folder / "dock", board) if dock.fits_a_dock(board) else [])


def _write_hall_tray(name: str, folder: Path, board: Board, route: bool, notes: list[str]) -> pcb.TrayReport | None:
    if board.channel_count > MAX_CHANNELS:
        notes.append(f"No {name}: it has {MAX_CHANNELS} channels, and this board needs {board.channel_count}.")
        return None
    try:
        return pcb.write_tray(tray_for(board), folder, route)
    except InputError as error:  # the other levels are still worth building
        shutil.rmtree(folder, ignore_errors=True)
        notes.append(f"No {name}: {error}")
        return None
