"""Hands the signals to freeroute, a router from PyPI, and takes its tracks back.

It knows no planes and takes a via to be as wide as a track. So it is given only the ends of the escapes, everything
else as a keep-out, and tracks of a via's width, which are then drawn narrower. KiCad judges the result.
"""

import json
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from importlib.util import find_spec
from itertools import pairwise
from math import ceil, dist, floor
from pathlib import Path

from shapely import box

from hardware.build.pcb import rules
from hardware.build.pcb.design import Design, Track, Via, is_signal
from hardware.build.pcb.space import Bounds
from hardware.errors import InputError
from hardware.model.board import Point

SCRIPT = Path(__file__).with_name("freeroute_script.py")
PATIENCE_S = 1800
Cell = tuple[int, int]


def is_installed() -> bool:
    return find_spec("freeroute") is not None


def route(design: Design) -> None:
    width, gap = _microns(rules.VIA), _microns(rules.GRID - rules.VIA)
    command = [sys.executable, "-P", str(SCRIPT), str(width), str(gap)]
    try:
        answer = subprocess.run(
            command, input=_specctra(design), capture_output=True, text=True, check=True, timeout=PATIENCE_S
        )
    except subprocess.TimeoutExpired as error:
        raise InputError(f"freeroute did not finish within {PATIENCE_S // 60} minutes") from error
    except subprocess.CalledProcessError as error:
        raise InputError("freeroute failed: " + error.stderr.strip().rpartition("\n")[2]) from error
    wires = [
        Track(net, rules.BOTH[layer], (start[0] / 1000, start[1] / 1000), (end[0] / 1000, end[1] / 1000))
        for net, layer, path in json.loads(answer.stdout)
        for start, end in pairwise(path)
    ]
    reached = {_cell(at) for wire in wires for at in (wire.start, wire.end)}
    tracks = wires + [escape for escape in design.escapes if _cell(escape.end) in reached]
    design.tracks += tracks
    design.vias += _vias(tracks)


def _vias(tracks: list[Track]) -> list[Via]:
    """One wherever a net's tracks end on both faces."""
    sides = defaultdict(set)
    for track in tracks:
        for x, y in (track.start, track.end):
            sides[Via(track.net, (round(x, 3), round(y, 3)))].add(track.side)
    return [via for via, found in sides.items() if len(found) == len(rules.BOTH)]


def _specctra(design: Design) -> str:
    west, north, east, south = (edge / rules.GRID for edge in design.inland.bounds)
    limits = tuple(rules.GRID * edge for edge in (ceil(west), ceil(north), floor(east), floor(south)))
    ends = defaultdict(list)
    for escape in design.escapes:
        ends[escape.net].append(escape.end)
    chains = sorted(((net, _chain(points)) for net, points in ends.items()), key=lambda item: _length(item[1]))
    places = [
        f"(place {net}_{index} {_microns(x)} {_microns(y)} front 0)"
        for net, chain in chains
        for index, (x, y) in enumerate(chain)
    ]
    network = [
        f"(net {net} (pins {' '.join(f'{net}_{index}-1' for index in range(len(chain)))}))" for net, chain in chains
    ]
    keepouts = [f"(keepout (rect {side}.Cu {_rectangle(bounds)}))" for side, bounds in _obstacles(design)]
    return "\n".join(
        [
            "(pcb tray (resolution um 1) (unit um)",
            "(structure (layer F.Cu (type signal)) (layer B.Cu (type signal))",
            f"(boundary (rect pcb {_rectangle(limits)}))",
            *keepouts,
            ") (placement (component end",
            *places,
            ")) (library (image end (pin dot 1 0 0)) (padstack dot (shape (circle F.Cu 2)) (shape (circle B.Cu 2))))",
            "(network",
            *network,
            "))",
        ]
    )


def _obstacles(design: Design) -> Iterator[tuple[str, Bounds]]:
    for claim in design.copper.claims:
        is_end_of_escape = is_signal(claim.net) and claim.shape.geom_type == "Point"
        if not is_end_of_escape:
            yield from ((side, claim.bounds) for side in claim.sides)
    beside_wing = box(*design.outline.bounds).difference(design.outline)
    if not beside_wing.is_empty:
        yield from ((side, beside_wing.buffer(0.5).bounds) for side in rules.BOTH)


def _chain(points: list[Point]) -> list[Point]:
    """freeroute joins a net's pins in the order given: take the shortest of the nearest-neighbour orders."""
    chains = []
    for first in points:
        chain = [first]
        while left := [point for point in points if point not in chain]:
            chain.append(min(left, key=lambda point: dist(point, chain[-1])))
        chains.append(chain)
    return min(chains, key=_length)


def _length(chain: list[Point]) -> float:
    return sum(dist(*pair) for pair in pairwise(chain))


def _cell(at: Point) -> Cell:
    return round(at[0] / rules.GRID), round(at[1] / rules.GRID)


def _microns(millimetres: float) -> int:
    return round(1000 * millimetres)


def _rectangle(bounds: tuple[float, ...]) -> str:
    return " ".join(str(_microns(edge)) for edge in bounds)
