"""Telling the board's edge from the other lines along it, and allowing for a raised lip.

The board's own wall and its shadow make lines outside the top face. A lip makes lines inside it, and stands nearer to
the camera than the sockets do, so that the board seems larger than it is in their plane.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from hardware.vision.imaging.pixels import Array
from hardware.vision.imaging.sides import DEPTHS_MM, SideLine, SideStrip

NARROWEST_MM = 0.9
SAME_WIDTH_MM = 0.45
AGREED_MM = 0.6
SURE_SHIFT_MM = 1.7  # a wall's width is known to about a quarter
FACE_MM = 3.0  # inside a line, where the shadows beside it have mostly ended
WIDEST_WALL_MM = 4.5


class BoardEdges(NamedTuple):
    """The board's edge on each side, and how much further out it would seem in the sockets' plane."""

    lines: list[SideLine]
    rise: float = 0.0  # the lip's height over the camera's; 0 without a lip
    sure: bool = True


class _Ledge(NamedTuple):
    """A band between two lines, which may be the top of a lip."""

    outer: SideLine
    inner: SideLine
    grooved: bool  # it has the face's colour, and something else lies between them
    plastic: bool  # it is far more like the face than the table is, so it is no shadow on the table

    @property
    def width_mm(self) -> float:
        return self.inner.depth_mm - self.outer.depth_mm


def find_edges(strips: list[SideStrip], under_camera: complex) -> BoardEdges:
    lines = [strip.lines() for strip in strips]
    ledges = [_ledges(strip, own) for strip, own in zip(strips, lines, strict=True)]
    guesses = [_alike(ledges, it.width_mm) for own in ledges for it in own]
    # A camera sees at most two outer walls, so a band on all four sides is a lip even if it has another colour.
    lips = [each for each in guesses if all(each) or any(it and it.grooved for it in each)]
    if not lips:
        return BoardEdges([own[-1] for own in lines], sure=all(each.count(None) > 1 for each in guesses))
    lip = max(lips, key=_evidence)
    width_mm = float(np.median([it.width_mm for it in lip if it]))
    for side, strip in enumerate(strips):
        if not lip[side]:  # knowing the width, a fainter line will do
            lines[side] = strip.lines(boldness=0.4)
            ledges[side] = _ledges(strip, lines[side])
    lip = _alike(ledges, width_mm)
    edges, rises = [], []
    distances = [strip.depth_of(under_camera) for strip in strips]
    for strip, own_lines, own_ledges, ledge, distance in zip(strips, lines, ledges, lip, distances, strict=True):
        if distance < 0 and ledge and not ledge.grooved and any(it and it.grooved for it in lip):
            ledge = None  # it is the outer wall
        if not ledge and (wider := [it for it in own_ledges if it.grooved and it.width_mm > width_mm]):
            # The outer wall looks like the lip's top.
            ledge = wider[0]._replace(outer=wider[0].outer._replace(depth_mm=wider[0].inner.depth_mm - width_mm))
        if ledge:
            edges.append(ledge.outer)
        elif distance < 0 and own_ledges and not own_ledges[-1].grooved:
            edges.append(own_ledges[-1].inner)
        else:
            edges.append(max(own_lines, key=lambda line: line.slope))
        if ledge and distance > 0.35 * max(distances):
            rises.append(_wall_mm(strip, ledge.inner, own_lines) / distance)
    if not rises:
        return BoardEdges(edges, sure=False)
    # A shadow or blur can only make a wall seem wider.
    rise, second = sorted([*rises, np.inf])[:2]
    shift_mm = rise * max(distances)
    return BoardEdges(edges, rise, shift_mm < SURE_SHIFT_MM and second * max(distances) - shift_mm < AGREED_MM)


def _ledges(strip: SideStrip, lines: list[SideLine]) -> list[_Ledge]:
    ledges = []
    strongest = max(line.slope for line in lines)
    for outer, inner in pairwise(lines):
        if inner.depth_mm - outer.depth_mm > NARROWEST_MM and outer.slope > 0.2 * strongest:
            unlike = _unlike_face(strip, inner, lines)
            top = np.interp((outer.depth_mm + inner.depth_mm) / 2, DEPTHS_MM, unlike)
            groove = np.interp(inner.depth_mm + np.linspace(0.2, 0.8, 4), DEPTHS_MM, unlike).max()
            table = np.interp(lines[0].depth_mm - 1, DEPTHS_MM, unlike)
            ledges.append(_Ledge(outer, inner, bool(top < 0.5 * groove), bool(top < 0.3 * table)))
    return ledges


def _alike(ledges: list[list[_Ledge]], width_mm: float) -> list[_Ledge | None]:
    """Each side's outermost ledge of about this width. A lip has the face's colour on every side or on none."""
    close = [[it for it in own if abs(it.width_mm - width_mm) < SAME_WIDTH_MM] for own in ledges]
    if any(it.grooved for own in close for it in own):
        close = [[it for it in own if it.grooved or it.plastic] for own in close]
    return [own[0] if own else None for own in close]


def _evidence(lip: list[_Ledge | None]) -> float:
    return sum(2.1 if it.grooved else 1 for it in lip if it)


def _unlike_face(strip: SideStrip, line: SideLine, lines: list[SideLine]) -> Array:
    """At each depth, how far the colour is from that of the face, past the wall and shadow that begin at a line."""
    last = max(it.depth_mm for it in lines if it.depth_mm < line.depth_mm + WIDEST_WALL_MM)
    face = strip.colour_at(max(line.depth_mm + FACE_MM, last + FACE_MM / 2))
    return np.asarray(np.linalg.norm(np.median(strip.colours - face[:, None], axis=0), axis=1))


def _wall_mm(strip: SideStrip, top: SideLine, lines: list[SideLine]) -> float:
    """How wide the lip's inner wall looks: up to the next line, or to where it starts to fade into the face."""
    inside = np.abs(DEPTHS_MM - top.depth_mm - WIDEST_WALL_MM / 2) < WIDEST_WALL_MM / 2
    unlike = _unlike_face(strip, top, lines)[inside]
    most = np.maximum.accumulate(unlike)
    depths, deep = DEPTHS_MM[inside], most > 0.6 * most[-1]
    feet = [*depths[deep & (unlike < 0.75 * most)][:1], depths[-1]]
    feet += [line.depth_mm for line in lines if line.depth_mm > depths[deep.argmax()] + 0.2]
    return float(min(feet) - top.depth_mm)
