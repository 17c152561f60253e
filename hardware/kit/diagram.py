"""Draws harnesses as a wiring diagram: one straight wire a row, with the Pi's header beside them."""

from collections.abc import Sequence
from itertools import groupby

from shapely import box

from hardware.kit.nets import HEADER, Harness, Wire
from hardware.kit.svg import Drawing

ROW_MM, TOP_MM = 5.0, 16.0
SOURCE_MM, TARGET_MM = (4.0, 62.0), (100.0, 172.0)  # west and east of the two columns of boxes
HEADER_MM = 204.0
TEXT_MM = 3.0


def wiring_diagram(title: str, harnesses: Sequence[Harness], footnote: str) -> Drawing:
    used = {wire.header_pin: wire for harness in harnesses for wire in harness.wires if wire.header_pin}
    spans, y = [], TOP_MM
    for harness in harnesses:
        spans.append((y, y + ROW_MM * len(harness.wires) + 2))
        y = spans[-1][1] + 2.5
    height = max(y, TOP_MM + (len(HEADER) / 2 + 3) * ROW_MM if used else 0) + 9
    drawing = Drawing(title, (0, 0, HEADER_MM + 28 if used else TARGET_MM[1] + 4, height), background="white")
    drawing.text(title, (SOURCE_MM[0], 8), 5, "start", font_weight="bold")
    drawing.text(footnote, (SOURCE_MM[0], height - 5), TEXT_MM, "start")
    placed = list(zip(harnesses, spans, strict=True))
    for name, run in groupby(placed, lambda item: item[0].source):
        _box(drawing, name, SOURCE_MM, [span for _, span in run], name_on_west=True)
    for name, run in groupby(placed, lambda item: item[0].target):
        _box(drawing, name, TARGET_MM, [span for _, span in run], name_on_west=False)
    for harness, (top, _) in placed:
        for row, wire in enumerate(harness.wires):
            _wire(drawing, harness, wire, top + 1 + (row + 0.5) * ROW_MM)
    if used:
        _header(drawing, used)
    return drawing


def _colour(wire: Wire) -> str:
    if "GND" in wire.start:
        return "#111111"
    return {"3V3": "#ea580c", "+5 V": "#dc2626", "VBUS": "#dc2626"}.get(wire.start, "#1d4ed8")


def _box(
    drawing: Drawing, name: str, sides: tuple[float, float], spans: list[tuple[float, float]], name_on_west: bool
) -> None:
    top, (west, east) = spans[0][0], sides
    fill = "#ecfdf5" if name_on_west else "#f1f5f9"
    drawing.shape(box(west, top, east, spans[-1][1]), fill=fill, stroke="#475569", stroke_width=0.3)
    x, anchor = (west + 2, "start") if name_on_west else (east - 2, "end")
    drawing.text(name, (x, top + 3.5), TEXT_MM, anchor, font_weight="bold")


def _wire(drawing: Drawing, harness: Harness, wire: Wire, y: float) -> None:
    west, east, colour = SOURCE_MM[1], TARGET_MM[0], _colour(wire)
    drawing.line((west, y), (east, y), stroke=colour, stroke_width=0.5, data_to=harness.target)
    for x in (west, east):
        drawing.dot((x, y), 0.8, fill=colour)
    drawing.text(wire.start + (f", pin {wire.header_pin}" if wire.header_pin else ""), (west - 2, y), 2.8, "end")
    drawing.text(wire.end, (east + 2, y), 2.8, "start")
    if wire.note:
        drawing.text(wire.note, ((west + east) / 2, y - 1.9), 2.5, fill="#475569")


def _header(drawing: Drawing, used: dict[int, Wire]) -> None:
    top = TOP_MM + 2 * ROW_MM
    drawing.text("The Pi's header from above,", (HEADER_MM, TOP_MM), 2.8)
    drawing.text("pin 1 at the SD card's end", (HEADER_MM, TOP_MM + 4), 2.8)
    drawing.shape(box(HEADER_MM - 6, top - 3, HEADER_MM + 6, top + len(HEADER) / 2 * ROW_MM - 2), fill="#cbd5e1")
    for number, name in enumerate(HEADER, 1):
        side, y = -1 if number % 2 else 1, top + (number - 1) // 2 * ROW_MM
        at, wire = (HEADER_MM + 2.7 * side, y), used.get(number)
        drawing.dot(at, 2.1, fill=_colour(wire) if wire else "white")
        drawing.text(str(number), at, 2.3, fill="white" if wire else "#64748b")
        words = name if isinstance(name, str) else f"GPIO{name}"
        anchor = "start" if side > 0 else "end"
        drawing.text(words, (HEADER_MM + 7.5 * side, y), 2.8, anchor, fill="#111111" if wire else "#94a3b8")
