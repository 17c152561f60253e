"""Routes the signals on a square grid over both faces. KiCad judges the result.

Neighbouring points are far enough apart for any two tracks or vias, so nets need only keep to points of their own. Each
net takes its cheapest way, even across others. Contested points then grow dearer, until no two nets share one.
"""

from collections import defaultdict
from dataclasses import replace
from itertools import groupby, pairwise
from math import ceil, floor, hypot

import numpy as np
import shapely
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from hardware.base.board import Point
from hardware.kit.pcb import nets, rules
from hardware.kit.pcb.design import Design, Track, Via, is_signal

Cell = tuple[int, int, int]  # face, row, column
Way = list[Cell]

# In steps along the grid. Tracks on top prefer to run east and west, and those underneath north and south.
ACROSS_COST, VIA_COST = 2.0, 12.0
BESIDE_LED_DATA_COST = 2.0  # its sharp edges would show in a reading
FIRST_CROSSING_COST, CROSSING_GROWTH, HIGHEST_CROSSING_COST = 8.0, 1.3, 100.0
CONTESTED_SHARE = 0.5  # of a crossing's cost stays on a point for good, each time that it is contested
UNREACHABLE = 1e9
ROUNDS = 60
FIRST_DETOUR, DETOUR_GROWTH, ANY_DETOUR = 20, 5, 1000  # how many steps beyond its ends a search looks
FROM_SUPPLY_VIA_MM = 0.5  # leaves it its plane


def routed(design: Design) -> Design:
    """A copy with the signals' tracks. Nets that still cross another at the end are left open."""
    grid = _Grid(design)
    ways: dict[str, list[Way]] = {}
    waiting = sorted(grid.ends, key=lambda net: (not net.startswith(nets.LED_PREFIX), -len(grid.ends[net])))
    for _ in range(ROUNDS):
        for net in waiting:
            if net in ways and not grid.is_contested(ways[net]):
                continue
            grid.occupy(net, ways.get(net, []), -1)
            ways[net] = grid.connect(net)
            grid.occupy(net, ways[net], 1)
        if not (waiting := [net for net in ways if grid.is_contested(ways[net])]):
            break
        grid.raise_prices()
    done = {net: found for net, found in ways.items() if found and net not in waiting}
    tracks, vias = [escape for escape in design.escapes if escape.net in done], []
    for net, found in done.items():
        forks = {cell for way in found for cell in (way[0], way[-1])}
        for start, end in (run for way in found for run in _straight_runs(way, forks)):
            if start[0] == end[0]:
                tracks.append(Track(net, rules.BOTH[start[0]], grid.place(start), grid.place(end)))
            else:
                vias.append(Via(net, grid.place(start)))
    return replace(design, tracks=design.tracks + tracks, vias=design.vias + vias)


def _straight_runs(way: Way, forks: set[Cell]) -> list[tuple[Cell, Cell]]:
    runs: list[tuple[Cell, Cell]] = []
    for _, steps in groupby(pairwise(way), key=lambda step: tuple(np.subtract(*step))):
        starts, ends = zip(*steps, strict=True)
        runs += pairwise([starts[0], *(cell for cell in ends[:-1] if cell in forks), ends[-1]])
    return runs


def _index(ways: list[Way]) -> tuple[NDArray[np.int_], ...]:
    return tuple(np.array(sorted({cell for way in ways for cell in way}), int).reshape(-1, 3).T)


class _Grid:
    def __init__(self, design: Design) -> None:
        west, north, east, south = (edge / rules.GRID for edge in design.outline.bounds)
        self._origin = floor(north), floor(west)
        y, x = np.mgrid[floor(north) : ceil(south) + 1, floor(west) : ceil(east) + 1] * rules.GRID
        self._price = np.zeros((2, *x.shape))  # on top of a step's own; infinite where no track may pass
        self._price[:, ~shapely.contains_xy(design.inland, x, y)] = np.inf
        self._via_price = np.full(x.shape, VIA_COST)
        self._users = np.zeros(self._price.shape, int)
        self._crossing_cost, self._detour = FIRST_CROSSING_COST, FIRST_DETOUR
        self._avoid_copper(design, shapely.STRtree(np.ravel(shapely.points(x, y))))
        self.ends: dict[str, list[Cell]] = defaultdict(list)
        for escape in design.escapes:
            column, row = (round(along / rules.GRID) for along in escape.end)
            cell = (0, row - self._origin[0], column - self._origin[1])
            self.ends[escape.net].append(cell)
            self._price[:, cell[1], cell[2]], self._via_price[cell[1:]] = (np.inf, 0), VIA_COST

    def _avoid_copper(self, design: Design, points: shapely.STRtree) -> None:
        for shape, _, radius, sides, net in design.copper.claims:
            is_round = shape.geom_type == "Point"
            if is_round and is_signal(net):  # the end of an escape, which is a point of the grid
                continue
            # A track between two free points comes nearer to a corner than either of them does.
            reach = hypot(radius + rules.CLEARANCE + rules.TRACK / 2, rules.GRID / 2)
            for side in sides:
                self._price[rules.BOTH.index(side)].flat[points.query(shape, "dwithin", reach)] = np.inf
            gap = FROM_SUPPLY_VIA_MM if is_round and net else rules.CLEARANCE
            self._via_price.flat[points.query(shape, "dwithin", radius + gap + rules.VIA / 2)] = np.inf

    def place(self, cell: Cell) -> Point:
        return (cell[2] + self._origin[1]) * rules.GRID, (cell[1] + self._origin[0]) * rules.GRID

    def occupy(self, net: str, ways: list[Way], change: int) -> None:
        faces, rows, columns = _index(ways)
        self._users[faces, rows, columns] += change
        if net.startswith(nets.LED_PREFIX):
            for down, right in ((0, 1), (0, -1), (1, 0), (-1, 0)):
                self._price[faces, rows + down, columns + right] += change * BESIDE_LED_DATA_COST

    def is_contested(self, ways: list[Way]) -> bool:
        return bool((self._users[_index(ways)] > 1).any())

    def raise_prices(self) -> None:
        self._price[self._users > 1] += CONTESTED_SHARE * self._crossing_cost
        self._crossing_cost = min(self._crossing_cost * CROSSING_GROWTH, HIGHEST_CROSSING_COST)
        self._detour += DETOUR_GROWTH

    def connect(self, net: str) -> list[Way]:
        """Grows a tree from the first pad, always to the nearest pad that is left. Empty if one cannot be reached."""
        left, ways = self.ends[net][1:], list[Way]()
        tree = np.array(self.ends[net][:1])
        while left:
            distances = np.abs(np.array(left)[:, None] - tree).sum(axis=2)
            goal, nearest = np.unravel_index(distances.argmin(), distances.shape)
            corners = np.array([left[goal][1:], tree[nearest, 1:]])
            windows = ((corners.min(0) - by, corners.max(0) + by) for by in (self._detour, ANY_DETOUR))
            searches = (self._search(tree, left[goal], *window) for window in windows)
            if not (way := next(filter(None, searches), None)):
                return []
            ways.append(way)
            tree = np.concatenate([tree, way])
            del left[goal]
        return ways

    def _search(self, tree: NDArray[np.int_], goal: Cell, low: NDArray[np.int_], high: NDArray[np.int_]) -> Way:
        """The cheapest way from the goal to any point of the tree, within a window of the grid."""
        low = low.clip(0)
        window = np.s_[..., low[0] : high[0] + 1, low[1] : high[1] + 1]
        price = self._price[window] + self._crossing_cost * self._users[window]
        corner = np.array([0, *low])
        target = int(np.ravel_multi_index(tuple(goal - corner), price.shape))
        price.flat[target] = 0
        inside = ((tree >= corner) & (tree < corner + price.shape)).all(axis=1)
        sources = np.ravel_multi_index(tuple((tree[inside] - corner).T), price.shape)
        graph = _graph(price, self._via_price[window])
        costs, before, _ = dijkstra(graph, indices=sources, return_predecessors=True, limit=UNREACHABLE, min_only=True)
        if np.isinf(costs[target]):
            return []
        path = [target]
        while before[path[-1]] >= 0:
            path.append(int(before[path[-1]]))
        cells = np.transpose(np.unravel_index(path, price.shape)) + corner
        return [(face, row, column) for face, row, column in cells.tolist()]


def _graph(price: NDArray[np.float64], via_price: NDArray[np.float64]) -> "csr_array[np.float64]":
    """Five steps lead from each point: east, west, south, north, and through the board."""
    _, rows, columns = price.shape
    # A slight slope makes one corner cheaper than a staircase.
    along_row = np.array([1, ACROSS_COST])[:, None, None] + 1e-5 * np.arange(rows)[:, None]
    along_column = np.array([ACROSS_COST, 1])[:, None, None] + 1e-5 * np.arange(columns)
    costs = np.full((*price.shape, 5), np.inf)
    costs[:, :, :-1, 0] = price[:, :, 1:] + along_row
    costs[:, :, 1:, 1] = price[:, :, :-1] + along_row
    costs[:, :-1, :, 2] = price[:, 1:] + along_column
    costs[:, 1:, :, 3] = price[:, :-1] + along_column
    costs[..., 4] = price[::-1] + via_price
    steps = np.array([1, -1, columns, -columns, rows * columns], np.int32)
    targets = (np.arange(price.size, dtype=np.int32)[:, None] + steps) % price.size
    starts = np.arange(0, costs.size + 1, len(steps), dtype=np.int32)
    return csr_array((costs.ravel(), targets.ravel(), starts), shape=(price.size, price.size))
