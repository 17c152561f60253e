"""The hall tray as a KiCad board."""

from pathlib import Path
from typing import NamedTuple

from hardware.build.tray_layout import TrayLayout


class Part(NamedTuple):
    name: str
    order_number: str
    count: int  # type: ignore[assignment]
    unit_usd: float  # a guess


class TrayReport(NamedTuple):
    files: list[Path]
    parts: list[Part]
    unrouted: int
    orderable: bool
    notes: list[str]
    sensor_milliamps: tuple[float, float]


def write_tray(layout: TrayLayout, folder: Path, route: bool = False) -> TrayReport:
    folder.mkdir(parents=True, exist_ok=True)
    sensors = len(layout.sensors)
    parts = [Part("Linear hall sensor", "DRV5055A1QDBZR", sensors, 0.6)]
    return TrayReport([], parts, 3 * sensors, False, ["No circuit board is drawn yet."], (2.0 * sensors, 6.0 * sensors))
