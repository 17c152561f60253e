"""Works out from a Triazzle file which edges meet, and how pieces can match."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from heapq import heappop, heappush
from itertools import islice
from math import cos, radians, sin, sqrt

from hardware.base.errors import InputError
from hardware.base.triazzle.file import Cell, EdgeName, Frogs, TriazzleFile

# Clockwise, each with the direction in which it faces.
EDGES: dict[str, dict[EdgeName, int]] = {
    "up": {"right": -30, "flat": 90, "left": 210},
    "down": {"flat": -90, "right": 30, "left": 150},
}
HALVES = {"head": 1, "tail": -1}
Arrangement = dict[str, Frogs]


def turns(frogs: Frogs) -> list[Frogs]:
    first, second, third = frogs
    return list(dict.fromkeys([(first, second, third), (second, third, first), (third, first, second)]))


def layout_of(frogs: Frogs) -> Frogs:
    return min(turns(frogs))


def toward_edges(cell: Cell, distance: float) -> list[tuple[float, float]]:
    x, y = cell.at
    return [(x + distance * cos(radians(a)), y + distance * sin(radians(a))) for a in EDGES[cell.points].values()]


class TriazzleGeometry:
    """A board worked out for play: which edges meet, what is printed, and how pieces can fill a space."""

    def __init__(self, file: TriazzleFile) -> None:
        self.file = file
        self.cell = {cell.id: cell for cell in file.cells}
        self.across = self._find_neighbours()  # for each cell and edge: the cell beyond, and its edge
        self.layouts = [layout_of(self.parse(names)) for names in file.layouts]
        self.printed: dict[str, dict[int, int]] = {}
        for frog in file.printed:
            if frog.cell not in self.cell:
                raise InputError(f"a printed frog names the unknown cell {frog.cell}")
            edge = list(EDGES[self.cell[frog.cell].points]).index(frog.edge)
            self.printed.setdefault(frog.cell, {})[edge] = self._half(frog.frog)

    def parse(self, names: Sequence[str]) -> Frogs:
        if len(names) != 3:
            raise InputError("a piece has three frogs, such as: " + ", ".join(self.file.layouts[0]))
        return self._half(names[0]), self._half(names[1]), self._half(names[2])

    def name_of(self, half: int) -> str:
        return f"{self.file.kinds[abs(half) - 1]} {'head' if half > 0 else 'tail'}"

    def edge_name(self, cell: str, edge: int) -> str:
        points = self.cell[cell].points
        name = list(EDGES[points])[edge]
        return name if name != "flat" else "bottom" if points == "up" else "top"

    def describe(self, cell: str, frogs: Frogs) -> str:
        """Say how a piece is turned, by the edge of a frog that it has only once."""
        edge = min(range(3), key=lambda edge: frogs.count(frogs[edge]))
        return f"the {self.name_of(frogs[edge])} at its {self.edge_name(cell, edge)}"

    def fits(self, cell: str, frogs: Frogs, placed: Arrangement) -> bool:
        """Whether every edge that meets one of `placed`, or a printed frog, matches it."""
        meetings = (
            (frogs[edge], placed[beyond[0]][beyond[1]])
            for edge, beyond in enumerate(self.across[cell])
            if beyond and beyond[0] in placed
        )
        printed = ((frogs[edge], half) for edge, half in self.printed.get(cell, {}).items())
        return all(ours == -theirs for ours, theirs in (*meetings, *printed))

    def is_solved(self, cells: Sequence[str], placed: Arrangement) -> bool:
        inside = {cell: placed[cell] for cell in cells if cell in placed}
        whole_set = sorted(map(layout_of, inside.values())) == sorted(self.layouts)
        return whole_set and all(self.fits(cell, frogs, inside) for cell, frogs in inside.items())

    def arrangements(self, cells: Sequence[str]) -> Iterator[Arrangement]:
        """Every way to fill these cells with one of each layout, all matching."""
        order = list(cells[:1])
        while rest := [cell for cell in cells if cell not in order]:  # each next to the last, so misfits show early
            order.append(max(rest, key=lambda cell: sum(bool(it and it[0] in order) for it in self.across[cell])))

        def extend(placed: Arrangement, left: list[Frogs]) -> Iterator[Arrangement]:
            if len(placed) == len(order):
                yield placed
                return
            cell = order[len(placed)]
            for layout in left:
                for frogs in turns(layout):
                    if self.fits(cell, frogs, placed):
                        yield from extend(placed | {cell: frogs}, [other for other in left if other != layout])

        return extend({}, self.layouts)

    def steps_to(self, cells: Iterable[str], tolls: Mapping[str, int] | None = None) -> dict[str, int]:
        """The steps to these cells from every cell that can reach them. `tolls` are added for crossing a cell."""
        steps: dict[str, int] = {}
        queue = sorted((0, cell) for cell in cells)
        while queue:
            distance, cell = heappop(queue)
            if cell not in steps:
                steps[cell] = distance
                for beyond, _ in filter(None, self.across[cell]):
                    heappush(queue, (distance + 1 + (tolls or {}).get(cell, 0), beyond))
        return steps

    @cached_property
    def distances(self) -> list[dict[str, int]]:
        """For each colour, the steps from every cell to its puzzle space."""
        return [self.steps_to(colour.puzzle) for colour in self.file.colours]

    @cached_property
    def line_ups(self) -> list[Arrangement]:
        """For each colour, one way to set up; empty if there is none."""
        return [next(self.arrangements(colour.home), {}) for colour in self.file.colours]

    @cached_property
    def solutions(self) -> list[list[Arrangement]]:
        """For each colour, the ways to solve its puzzle, up to a hundred."""
        return [list(islice(self.arrangements(colour.puzzle), 100)) for colour in self.file.colours]

    def _half(self, name: str) -> int:
        kind, _, half = " ".join(name.casefold().split()).rpartition(" ")
        kinds = [known.casefold() for known in self.file.kinds]
        if kind not in kinds or half not in HALVES:
            raise InputError(f"{name!r} is no frog: write one of {', '.join(self.file.kinds)}, and then head or tail")
        return (kinds.index(kind) + 1) * HALVES[half]

    def _find_neighbours(self) -> dict[str, list[tuple[str, int] | None]]:
        apart, slack = self.file.side_mm / sqrt(3), self.file.side_mm / 10
        across: dict[str, list[tuple[str, int] | None]] = {cell: [None, None, None] for cell in self.cell}
        downs = [cell for cell in self.file.cells if cell.points == "down"]
        for cell in (cell for cell in self.file.cells if cell.points == "up"):
            for edge, (x, y) in enumerate(toward_edges(cell, apart)):
                for other in downs:
                    if abs(other.at[0] - x) < slack and abs(other.at[1] - y) < slack:
                        facing = (2, 0, 1)[edge]  # right meets left, the bottom a top, and left meets right
                        across[cell.id][edge], across[other.id][facing] = (other.id, facing), (cell.id, edge)
        return across


geometry_of_file = lru_cache(maxsize=8)(TriazzleGeometry)
