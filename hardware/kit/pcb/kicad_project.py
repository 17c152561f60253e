"""All the files that KiCad opens: the rules, the board, the schematic, and the two libraries that they draw on."""

import json

from hardware.kit.pcb import rules
from hardware.kit.pcb.design import Design
from hardware.kit.pcb.kicad_file import board_text, footprint_files
from hardware.kit.pcb.kicad_text import LIBRARY, PROJECT
from hardware.kit.pcb.schematic_file import schematic_files

BOARD, SCHEMATIC = f"{PROJECT}.kicad_pcb", f"{PROJECT}.kicad_sch"
# KiCad leaves these checks off unless it is asked. We turn none off.
FURTHER_BOARD_CHECKS = (
    *("missing_courtyard", "footprint_type_mismatch", "footprint_filters_mismatch"),
    *("pth_inside_courtyard", "npth_inside_courtyard"),
)
FURTHER_SCHEMATIC_CHECKS = ("single_global_label", "four_way_junction", "footprint_filter")


def project_files(design: Design, fill: bool) -> dict[str, str]:
    return {
        BOARD: board_text(design, fill),
        f"{PROJECT}.kicad_pro": _settings(),
        "fp-lib-table": _library_table("fp", "pretty"),
        "sym-lib-table": _library_table("sym", "kicad_sym"),
        **footprint_files(design),
        **schematic_files(design),
    }


def _library_table(kind: str, suffix: str) -> str:
    library = f'(name "{LIBRARY}") (type "KiCad") (uri "${{KIPRJMOD}}/{LIBRARY}.{suffix}") (options "") (descr "")'
    return f"({kind}_lib_table (version 7) (lib {library}))\n"


def _settings() -> str:
    limits = {
        "min_clearance": rules.CLEARANCE,
        "min_track_width": rules.TRACK,
        "min_via_diameter": rules.VIA,
        "min_via_annular_width": round((rules.VIA - rules.VIA_DRILL) / 2, 3),
        "min_through_hole_diameter": rules.VIA_DRILL,
        "min_copper_edge_clearance": rules.EDGE_CLEARANCE,
        "min_hole_clearance": rules.HOLE_CLEARANCE,
        "min_hole_to_hole": 0.25,
    }
    default = {
        "name": "Default",
        "clearance": rules.CLEARANCE,
        "track_width": rules.TRACK,
        "via_diameter": rules.VIA,
        "via_drill": rules.VIA_DRILL,
    }
    board = {"meta": {"version": 2}, "rules": limits, "rule_severities": dict.fromkeys(FURTHER_BOARD_CHECKS, "error")}
    project = {
        "meta": {"version": 1},
        "board": {"design_settings": board},
        "erc": {"meta": {"version": 0}, "rule_severities": dict.fromkeys(FURTHER_SCHEMATIC_CHECKS, "error")},
        "net_settings": {"meta": {"version": 2}, "classes": [default]},
    }
    return json.dumps(project, indent=2) + "\n"
