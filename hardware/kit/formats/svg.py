"""Draws shapely geometry and text as SVG, in millimetres, y growing downwards."""

from collections.abc import Iterator, Sequence
from copy import deepcopy
from pathlib import Path
from xml.etree import ElementTree

import shapely
from shapely import LineString, Polygon
from shapely.geometry.base import BaseGeometry

from hardware.base.board import Point
from hardware.kit.formats.text import printable

Bounds = tuple[float, float, float, float]  # west, north, east, south


def strokes(geometry: BaseGeometry) -> Iterator[tuple[list[Point], bool]]:
    """Each line and whether it is closed. Holes come before their outline, so that a part is cut free last."""
    for part in shapely.get_parts(geometry):
        if part.is_empty:
            continue
        if isinstance(part, Polygon):
            for ring in (*part.interiors, part.exterior):
                yield [(x, y) for x, y in ring.coords[:-1]], True
        elif isinstance(part, LineString):
            yield [(x, y) for x, y in part.coords], False
        elif hasattr(part, "geoms"):
            yield from strokes(part)


class Drawing:
    """An SVG picture. Keyword arguments become attributes: `stroke_width` is stroke-width."""

    def __init__(self, title: str, bounds: Bounds, background: str | None = None) -> None:
        west, north, east, south = bounds
        width, height = _number(east - west), _number(south - north)
        self._root = ElementTree.Element(
            "svg",
            {"font-family": "sans-serif", "stroke-linejoin": "round"},
            xmlns="http://www.w3.org/2000/svg",
            width=f"{width}mm",
            height=f"{height}mm",
            viewBox=f"{_number(west)} {_number(north)} {width} {height}",
        )
        ElementTree.SubElement(self._root, "title").text = printable(title)
        if background:
            self.shape(shapely.box(*bounds), fill=background)

    def shape(self, geometry: BaseGeometry, **style: str | float) -> None:
        steps = "".join(
            "M" + " ".join(f"{_number(x)},{_number(y)}" for x, y in points) + "Z" * closed
            for points, closed in strokes(geometry)
        )
        if steps:
            self._add("path", {"d": steps, "fill": "none", "fill_rule": "evenodd"} | style)

    def line(self, *points: Point, **style: str | float) -> None:
        self.shape(LineString(points), **style)

    def dot(self, at: Point, radius: float, **style: str | float) -> None:
        self._add("circle", {"cx": at[0], "cy": at[1], "r": radius} | style)

    def text(self, words: str, at: Point, size: float, anchor: str = "middle", **style: str | float) -> None:
        """Write words, with `at` halfway up the letters."""
        place: dict[str, str | float] = {"x": at[0], "y": at[1] + 0.35 * size, "font_size": size, "text_anchor": anchor}
        self._add("text", place | style).text = printable(words)

    def group(self, parts: Sequence[ElementTree.Element], at: Point, degrees: float, scale: float, fill: str) -> None:
        """Copies of elements from another SVG, turned clockwise about their origin."""
        transform = f"translate({_number(at[0])} {_number(at[1])}) rotate({_number(degrees)}) scale({_number(scale)})"
        group = self._add("g", {"transform": transform, "fill": fill})
        group.extend(deepcopy(parts))
        for element in group.iter():
            element.tag = element.tag.rpartition("}")[2]  # the root names the namespace for all

    def save(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        ElementTree.indent(self._root, "")
        ElementTree.ElementTree(self._root).write(path, encoding="utf-8", xml_declaration=True)

    def _add(self, tag: str, attributes: dict[str, str | float]) -> ElementTree.Element:
        written = {
            name.replace("_", "-"): printable(value) if isinstance(value, str) else _number(value)
            for name, value in attributes.items()
        }
        return ElementTree.SubElement(self._root, tag, written)


def _number(value: float) -> str:
    return f"{value:.3f}".rstrip("0").rstrip(".")
