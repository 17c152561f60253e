"""The build's tables and explanations: magnets, confusions and reeds."""

from pathlib import Path
from typing import NamedTuple

from hardware.base.board import Board, Piece, disc_size
from hardware.kit.bill import Budget
from hardware.kit.discs import FLUX_INDEX_LIMIT, flux_index
from hardware.kit.jig import drill_depth_mm, drill_mm
from hardware.kit.magnet_plan import Plan
from hardware.kit.reed_plan import ASSUMPTIONS, ReedPlan, depth_mm
from hardware.kit.room import room_of
from hardware.kit.text import Row, markdown_table, write_csv, write_text


class KitReport(NamedTuple):
    """What any family's build has to say about the files that it wrote."""

    files: list[str]
    budgets: dict[str, Budget]  # by level
    notes: list[str]
    findings: list[str]  # for the terminal and the README; they end with the notes
    summary: dict[str, object]  # for --json


def write_magnet_list(path: Path, board: Board) -> None:
    def row(piece: Piece) -> Row:
        magnet, room = str(piece.magnet), room_of(board, piece).to_edge_mm
        wall = "unchecked" if room is None else round(room - disc_size(magnet)[0] / 2, 2)
        figures = (round(flux_index(magnet), 1), wall, drill_depth_mm(board, piece), drill_mm(piece))
        return (piece.id, piece.family, piece.role, magnet, *piece.circle, *figures)

    header = "piece family role disc_mm count circle_radius_mm flux_index to_outline_mm drill_depth_mm drill_mm"
    write_csv(path, header.split(), map(row, board.pieces))


def describe_plan(plan: Plan) -> str:
    board = plan.board
    strongest = max(flux_index(str(piece.magnet)) for piece in board.pieces)
    look_alikes = sum(confusion.look_alike for confusion in plan.undetectable)
    strays = len(plan.undetectable) - look_alikes
    judged = f"{strays} of the {plan.drop_ins} ways for a piece to drop into another's slot"
    return (
        f"{len(board.pieces)} pieces, {plan.kept} with the board file's own magnet; the highest flux index is "
        f"{strongest:.0f}, and the limit {FLUX_INDEX_LIMIT:.0f}. Undetectable: {look_alikes} look-alike swaps"
        + (f", and {judged}." if plan.drop_ins else ".")
    )


def write_confusions(path: Path, plan: Plan) -> None:
    rows: list[Row] = []
    for piece, slot, look_alike, fills in plan.undetectable:
        percent = "" if fills is None else round(100 * fills)
        rows.append((piece, slot, str(plan.board.piece[piece].magnet), "yes" if look_alike else "no", percent))
    write_csv(path, ("piece", "passes_in_slot", "disc_mm", "look_alike", "fills_percent"), rows)


def write_reed_notes(path: Path, plan: ReedPlan) -> None:
    marginal = [reed for reed in plan.reeds if not reed.sure]
    rows = [(reed.piece, f"{reed.own_mt:.2f}", f"{reed.stray_mt:.2f}") for reed in marginal]
    write_text(
        path,
        "# Reed tray",
        "A reed senses presence only, so these pieces have their own magnets, chosen to close a switch. They do not "
        "suit the hall tray. All the magnets of a ring must have the same pole up.",
        f"The fields are computed for reeds {depth_mm(plan.board):.1f} mm below the middle of a seated magnet. "
        "These are assumptions, not measurements:",
        "\n".join(f"- {assumption}" for assumption in ASSUMPTIONS),
        f"{len(plan.reeds) - len(marginal)} of {len(plan.reeds)} reeds close for their own piece and open without it, "
        "at every turn and whichever way up all the other pieces lie."
        + (" Try the others by hand, and slide or swap each reed until it works:" if marginal else ""),
        markdown_table(("Slot", "Own piece, mT", "Other pieces, mT"), rows) if marginal else "",
    )
