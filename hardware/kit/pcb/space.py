from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from shapely.geometry.base import BaseGeometry

Bounds = tuple[float, float, float, float]
CELL_MM = 6.0


class Claim(NamedTuple):
    """An area that a part, a hole or a net has taken."""

    shape: BaseGeometry
    bounds: Bounds
    radius: float  # by which the shape is thickened
    sides: str
    net: str | None


class Space:
    """Knows which parts of the circuit board's two faces are taken."""

    def __init__(self) -> None:
        self.claims: list[Claim] = []
        self._cells: dict[tuple[int, int], list[Claim]] = defaultdict(list)

    def take(self, shape: BaseGeometry, sides: str, radius: float = 0.0, net: str | None = None) -> None:
        claim = Claim(shape, _grown(shape.bounds, radius), radius, sides, net)
        self.claims.append(claim)
        for cell in _cells(claim.bounds):
            self._cells[cell].append(claim)

    def is_free(self, shape: BaseGeometry, sides: str, gap: float, net: str | None = None) -> bool:
        """Whether nothing, except what belongs to `net`, is within `gap` of the shape."""
        west, north, east, south = bounds = _grown(shape.bounds, gap)
        for cell in _cells(bounds):
            for other, (left, top, right, bottom), radius, its_sides, its_net in self._cells.get(cell, ()):
                if left > east or right < west or top > south or bottom < north or (net and its_net == net):
                    continue
                if (sides in its_sides or its_sides in sides) and shape.distance(other) < gap + radius:
                    return False
        return True


def _grown(bounds: Bounds, by: float) -> Bounds:
    return bounds[0] - by, bounds[1] - by, bounds[2] + by, bounds[3] + by


def _cells(bounds: Bounds) -> Iterator[tuple[int, int]]:
    west, north, east, south = (int(edge // CELL_MM) for edge in bounds)
    return ((column, row) for column in range(west, east + 1) for row in range(north, south + 1))
