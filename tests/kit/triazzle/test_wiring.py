"""The written magnets, sensors and lights agree with how the tray is read and lit."""

from cmath import rect
from contextlib import closing
from functools import cache
from math import radians
from types import SimpleNamespace

import numpy as np
import pytest
from msgspec.structs import replace

from companion.program.families.triazzle.tray import TriazzleTray
from companion.simulation.triazzle.rig import TriazzleRig
from firmware_bridge.scans import Scan
from hardware.base.errors import InputError
from hardware.base.files import load_board, write_json
from hardware.base.magnets import disc_field
from hardware.base.triazzle.board import board_of, builtin_triazzle_board
from hardware.base.triazzle.geometry import EDGES
from hardware.drivers.led_layouts import UnderSockets
from hardware.kit.triazzle import plan
from hardware.kit.triazzle.shapes import pocket
from hardware.simulator.triazzle import FrogPiece, TriazzleWorld
from tests.kit.pcb_bench import HALL, led_chain, scanned
from tests.kit.triazzle.kits import STAR, check_fits_together, layer_in, pieces_in, place_of, run_build, shifted

GAP_MM = 1.7 + 0.1 + 3 + 1.2 - 0.67  # half a piece, paper, floor and deck, less the Hall element's height


def lay(kit, piece, cell, turn):
    """Where each disc comes to lie, and the frogs that a player then sees at the cell's edges."""
    spin = rect(1, radians(120 * turn + (0 if cell.points == "up" else 60)))
    shown = [
        min(piece, key=lambda row: abs(place_of(row) * spin - rect(1, radians(facing))))["frog"]
        for facing in EDGES[cell.points].values()
    ]
    return [(row, complex(*cell.at) + place_of(row) * spin) for row in piece], kit.geometry.parse(shown)


def field_at(sensors, discs):
    """Flux runs up into a south pole, and the sensor counts upward flux as positive."""
    fields = (
        {"south": 1, "north": -1}[row["pole_down"]]
        * disc_field(row["disc_mm"], (sensors - at).real, (sensors - at).imag, GAP_MM)
        for row, at in discs
    )
    return sum(fields, np.zeros(len(sensors)))


@cache
def sensors_by_channel(circuit):
    sensors = circuit.board.all(HALL.part)
    codes = scanned(circuit.board, {part.at: 100 + index for index, part in enumerate(sensors)})
    places = (circuit.point(sensors[codes[channel] - 100]) for channel in range(len(sensors)))
    return np.array([complex(at.x, at.y) for at in places])


def test_every_piece_is_recognised_in_every_turn_on_every_cell(kit):
    check_every_piece_is_recognised(kit)


def check_every_piece_is_recognised(kit):
    """On a board full of pieces, each half a millimetre astray."""
    pieces, chance = pieces_in(kit.folder), np.random.default_rng(1)
    tray = TriazzleTray(kit.board, ["north", "south"])
    assert len(pieces) == 27
    t_ms = 0

    def show(discs):
        nonlocal t_ms
        codes = [2048 + field_at(sensors_by_channel(circuit), discs) for circuit in kit.circuits]
        for _ in range(40):
            t_ms += 20
            for section, own in zip(tray.sections, codes, strict=True):
                section.scanned(Scan(t_ms, own))
        return {cell: (it.pose, it.height < 2) for cell, it in tray.occupants.items()}

    for shift in range(27):
        assert show([]) == {}
        discs, expected = [], {}
        for index, cell in enumerate(STAR.cells):
            turn, layout = divmod((index + shift) % 27, 9)
            own, frogs = lay(kit, pieces[9 * (index // 27 % 3) + layout], cell, turn)
            astray = rect(0.5, chance.uniform(0, 6.3))
            discs += [(row, at + astray) for row, at in own]
            expected[cell.id] = (frogs, True)
        assert show(discs) == expected


def test_the_simulators_pieces_are_the_planned_ones(kit):
    sensors = np.concatenate([sensors_by_channel(circuit) for circuit in kit.circuits])
    world, discs = TriazzleWorld(kit.board, seed=1), []
    empty = world.codes(0)
    for piece, cell in zip(pieces_in(kit.folder), STAR.cells[::4], strict=True):
        own, frogs = lay(kit, piece, cell, 1)
        discs += own
        world.put(0, FrogPiece(0, frogs), cell.id, frogs)
    assert np.corrcoef(world.codes(1000) - empty, field_at(sensors, discs))[0, 1] > 0.99


def test_each_cells_light_shows_through_the_floor_and_the_deck(kit):
    check_each_cells_light(kit)


def check_each_cells_light(kit):
    tray, sent = TriazzleTray(kit.board, ["north", "south"]), []
    for section in tray.sections:
        section.link = SimpleNamespace(send_pixels=sent.append)
    places = UnderSockets(kit.board).places
    tray.send_pixels(bytes(index for index in range(len(places)) for _ in "GRB"))
    floor, deck = layer_in(kit.folder, "floor"), layer_in(kit.folder, "deck")
    for circuit, pixels in zip(kit.circuits, sent, strict=True):
        for led, index in zip(led_chain(circuit.board), pixels[::3], strict=True):
            cell = next(cell for cell in STAR.cells if cell.at == places[index])
            assert not any(layer.intersects(circuit.point(led).buffer(3.4)) for layer in (floor, deck))
            assert pocket(cell, STAR.side_mm).contains(circuit.point(led).buffer(3.4))


@pytest.mark.slow
def test_two_designs_are_wired_as_a_file_that_says_nothing_of_turning_is_read(tmp_path):
    """Such are the trays and the files of the release 4040f85."""
    write_json(tmp_path / "mine.json", replace(STAR, turned_section=False))
    kit = run_build(tmp_path / "mine.json", tmp_path / "out")
    assert sorted(path.name for path in kit.folder.glob("tray/*")) == ["section-1", "section-2"]
    kit.board = builtin_triazzle_board()
    check_fits_together(kit)
    check_every_piece_is_recognised(kit)
    check_each_cells_light(kit)


def test_only_a_board_that_looks_the_same_when_turned_gets_one_design():
    lopsided = shifted(STAR, "E5", 0.3)
    designs = [len(plan.plan_triazzle(board_of(file)).designs) for file in (STAR, lopsided)]
    assert designs == [1, 2]
    with pytest.raises(InputError, match="turned_section needs"):
        board_of(replace(lopsided, turned_section=True))


def test_the_simulated_tray_is_read_and_lit_alike_however_it_is_wired():
    shown = []
    for board in (builtin_triazzle_board(), board_of(replace(STAR, turned_section=True))):
        with closing(TriazzleRig(board)) as rig:
            rig.run_for(900)
            asking = rig.pixels(0)[: len(board.sockets)]
            for cell, [tile] in rig.wanted().items():
                rig.world.put(rig.now_ms, FrogPiece(tile.owner, tile.frogs), cell, tile.frogs)
            rig.run_for(1500)
            assert "Line up" not in rig.service.table.game.instruction()
            shown.append(asking)
    assert shown[0] == shown[1] and any(map(any, shown[1][54:]))


@pytest.mark.parametrize("poles", [1, -1], ids=["as planned", "all reversed"])
def test_the_coupon_shows_whether_the_poles_are_right(kit, poles):
    with closing(TriazzleRig(load_board(kit.folder / "coupon/board.json"))) as rig:
        rig.run_for(900)
        assert "Line up" in rig.service.table.game.instruction()
        for cell, [tile] in rig.wanted().items():
            frogs = tuple(poles * half for half in tile.frogs)
            rig.world.put(rig.now_ms, FrogPiece(tile.owner, frogs), cell, frogs)
        rig.run_for(1500)
        assert ("Line up" in rig.service.table.game.instruction()) == (poles < 0)
