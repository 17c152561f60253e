"""Whether the sensors fit under the game board."""

from hardware.base.errors import InputError
from hardware.base.pajaggle.tray_layout import SENSOR_ELEMENT_MM, TrayLayout

THINNEST_FLOOR_MM = 0.5


def room_for_floor(layout: TrayLayout) -> float:
    """The height left for the game board's floor, in the gap from a seated piece's middle to the Hall element."""
    room = layout.gap_mm - layout.piece_thickness_mm / 2 - SENSOR_ELEMENT_MM
    if room < THINNEST_FLOOR_MM - 1e-9:
        raise InputError(
            f"a gap of {layout.gap_mm:g} mm is too small: half a piece takes {layout.piece_thickness_mm / 2:g} mm, "
            f"the sensor's package {SENSOR_ELEMENT_MM:g} mm and the board's floor at least {THINNEST_FLOOR_MM:g} mm"
        )
    return room
