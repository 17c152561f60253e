"""Whether the tray fits between the game board and the dock."""

from shapely import box

from hardware.build.pcb import rules
from hardware.build.pcb.design import Design
from hardware.build.tray_layout import SENSOR_ELEMENT_MM, SENSOR_HEIGHT_MM, UNDERSIDE_MM, TrayLayout
from hardware.errors import InputError

THINNEST_FLOOR_MM = 0.5


def room_for_floor(layout: TrayLayout) -> float:
    """The gap runs from the middle of a seated piece down to the Hall element."""
    room = layout.gap_mm - layout.piece_thickness_mm / 2 - SENSOR_ELEMENT_MM
    if room < THINNEST_FLOOR_MM - 1e-9:
        raise InputError(
            f"a gap of {layout.gap_mm:g} mm is too small: half a piece takes {layout.piece_thickness_mm / 2:g} mm, "
            f"the sensor's package {SENSOR_ELEMENT_MM:g} mm and the board's floor at least {THINNEST_FLOOR_MM:g} mm"
        )
    return room


def check_heights(design: Design, layout: TrayLayout) -> None:
    covered = box(*layout.area)
    for part in design.components:
        if part.side == rules.TOP and not covered.intersects(part.courtyard):
            continue
        height = part.kind.package.height
        room = SENSOR_HEIGHT_MM if part.side == rules.TOP else UNDERSIDE_MM
        if height > room:
            raise InputError(f"{part.reference} ({part.kind.name}) is {height:g} mm tall where {room:g} mm is free")
