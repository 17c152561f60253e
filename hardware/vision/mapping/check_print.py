"""A full-size drawing to lay on the board, on sheets that fit both A4 and Letter paper."""

from itertools import product
from math import ceil
from xml.etree.ElementTree import Element, SubElement, tostring

from hardware.base.board import Board
from hardware.base.errors import InputError

SHEET_MM = (190, 250)
WINDOW_MM = (190, 232)  # the rest holds the ruler and the caption
OVERLAP_MM = 20
BORDER_MM = 4
MOST_SHEETS = 36
THIN = {"fill": "none", "stroke": "black", "stroke-width": "0.15"}


def check_sheets(board: Board) -> list[str]:
    """The drawing, as one SVG document for each sheet. The board is drawn sideways if that takes fewer."""
    width, height = board.size_mm
    sideways = len(_tiles(height, width)) < len(_tiles(width, height))
    tiles = _tiles(height, width) if sideways else _tiles(width, height)
    if len(tiles) > MOST_SHEETS:
        raise InputError(f"a {width:g} x {height:g} mm board would take more than {MOST_SHEETS} sheets")
    sheets = []
    for number, (x, y) in enumerate(tiles, 1):
        sheet = Element("svg", {"xmlns": "http://www.w3.org/2000/svg", "font-family": "sans-serif"})
        sheet.attrib |= {"width": f"{SHEET_MM[0]}mm", "height": f"{SHEET_MM[1]}mm"}
        sheet.set("viewBox", f"0 0 {SHEET_MM[0]} {SHEET_MM[1]}")
        window = _add(sheet, "svg", width=WINDOW_MM[0], height=WINDOW_MM[1])
        window.set("viewBox", f"{x:g} {y:g} {WINDOW_MM[0]} {WINDOW_MM[1]}")
        _draw_board(_add(window, "g", transform=f"translate({height:g} 0) rotate(90)" if sideways else ""), board)
        _draw_overlap_marks(window, tiles)
        _draw_footer(sheet, f"Sheet {number} of {len(tiles)}: {''.join(filter(str.isprintable, board.name))}")
        sheets.append(tostring(sheet, encoding="unicode"))
    return sheets


def _tiles(width: float, height: float) -> list[tuple[float, float]]:
    def starts(length: float, window: float) -> list[float]:
        count = max(1, ceil((length + 2 * BORDER_MM - OVERLAP_MM) / (window - OVERLAP_MM)))
        return [step * (window - OVERLAP_MM) - BORDER_MM for step in range(count)]

    return [(x, y) for y, x in product(starts(height, WINDOW_MM[1]), starts(width, WINDOW_MM[0]))]


def _draw_board(parent: Element, board: Board) -> None:
    _add(parent, "rect", width=board.size_mm[0], height=board.size_mm[1]).attrib.update(THIN)
    _write(parent, board.size_mm[0] / 2, -1, "north")
    for socket in board.sockets:
        group = _add(parent, "g", transform=f"translate({socket.at[0]:g} {socket.at[1]:g})")
        for piece in board.pieces_in[socket.id]:
            if piece.outline:
                SubElement(group, "polygon", THIN, points=" ".join(f"{x:g},{y:g}" for x, y in piece.outline))
        SubElement(group, "path", THIN, d="M-3,0H3M0,-3V3")
        SubElement(group, "circle", THIN, r="0.5")
        _write(group, 1.2, -1.2, "".join(filter(str.isprintable, socket.id)))


def _draw_overlap_marks(window: Element, tiles: list[tuple[float, float]]) -> None:
    """Draw the marks for joining sheets. Each lies in a strip that two sheets share, so it is printed on both."""
    inset = OVERLAP_MM / 2
    for x, y in tiles:
        marks = [(x + inset, y + down) for down in (30, WINDOW_MM[1] - 30) if x > 0]
        marks += [(x + across, y + inset) for across in (30, WINDOW_MM[0] - 30) if y > 0]
        for east, south in marks:
            _add(window, "path", d=f"M{east:g},{south:g}h4l-4,4v-8l-4,4z", fill="#0060d0")


def _draw_footer(sheet: Element, title: str) -> None:
    ticks = "".join(f"M{5 + step},238v{-3 if step % 10 == 0 else -1.5}" for step in range(101))
    SubElement(sheet, "path", THIN, d=f"M5,238h100{ticks}")
    _write(sheet, 108, 238, "This ruler must measure 100 mm: print at 100%.")
    _write(sheet, 5, 243, title)
    _write(sheet, 5, 248, "Join the sheets on the blue marks. Each poke hole's centre belongs in its cross's circle.")


def _write(parent: Element, x: float, y: float, text: str) -> None:
    SubElement(parent, "text", {"x": f"{x:g}", "y": f"{y:g}", "font-size": "3"}).text = text


def _add(parent: Element, tag: str, **attributes: float | str) -> Element:
    return SubElement(parent, tag, {name: str(value) for name, value in attributes.items() if value != ""})
