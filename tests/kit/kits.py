"""Boards and helpers for the tests of `pajaggle build`."""

import csv
from functools import cache
from xml.etree import ElementTree

import ezdxf
import shapely
from msgspec.structs import replace

from hardware.base.board import Board, Piece, Socket
from hardware.base.pajaggle.outlines import outline
from hardware.kit.pajaggle.magnet_plan import plan_board
from tests.boards import FULL, SMALL


def as_mapped(board):
    """Outlines, but no magnets or sensors."""
    return replace(board, pieces=tuple(replace(p, magnet=None, magnet_circle=None, sensors=()) for p in board.pieces))


MAPPED, MAPPED_SMALL = as_mapped(FULL), as_mapped(SMALL)
planned = cache(plan_board)


def round_outline(radius):
    return outline("wave", 4, radius, radius)


def row_of(*outlines, families=None, **board_fields):
    """Singles P1, P2, ... in a row, each in a family of its own unless told."""
    names = [f"P{number}" for number in range(1, len(outlines) + 1)]
    sockets = tuple(Socket(name, (25.0 + 40 * index, 25.0)) for index, name in enumerate(names))
    pieces = tuple(
        Piece(name, name, "single", family, outline=shape)
        for name, family, shape in zip(names, families or names, outlines, strict=True)
    )
    return Board(1, "Row", (10.0 + 40 * len(names), 50.0), sockets, pieces, **board_fields)


def cut_in_dxf(path):
    """The material that a cutter leaves, back in the board's coordinates."""
    lines = ezdxf.readfile(path).modelspace().query("LWPOLYLINE[layer=='CUT']")
    assert all(line.closed for line in lines)
    material = shapely.Polygon()
    for line in lines:
        material ^= shapely.Polygon([(x, -y) for x, y in line.get_points("xy")])
    return material


def texts_in_svg(path):
    """Each text with its x and y."""
    found = ElementTree.parse(path).iter("{http://www.w3.org/2000/svg}text")
    return [(text.text, float(text.get("x")), float(text.get("y"))) for text in found]


def rows_in(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))
