"""Run as a child process: a Specctra design comes in, and the tracks that freeroute found go out as JSON.

Its command line offers no plain right-angled routing, and its diagonals can cross one another.
"""

import json
import sys
from importlib import import_module

PASSES = 12

if __name__ == "__main__":
    design = import_module("freeroute.dsn").parse_dsn(sys.stdin.read())
    found = import_module("freeroute.route.grid_router").route_board(
        import_module("freeroute.board").build_board(design),
        trace_width=int(sys.argv[1]),
        clearance=int(sys.argv[2]),
        max_passes=PASSES,
        orthogonal=True,
    )
    wires = [
        (design.nets[net - 1].name, layer, [(point.x, point.y) for point in path])
        for net, paths in found.wires.items()
        for layer, path in paths
    ]
    json.dump(wires, sys.stdout)
