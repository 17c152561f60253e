import json
from itertools import count, permutations, product
from random import Random

import numpy as np
import pytest
from msgspec.structs import replace

from companion.games.core.setup import players_named
from companion.games.triazzle.game import Triazzle
from companion.service.opponent import think
from hardware.base.files import load_board
from hardware.base.triazzle.geometry import TriazzleGeometry, layout_of
from tests.cases import slow_except
from tests.triazzle.positions import GEOMETRY, STAR, Race


def rotations(layout):
    return [layout[turn:] + layout[:turn] for turn in range(3)]


def links_within(cells):
    return [
        (cells.index(cell), edge, cells.index(beyond[0]), beyond[1])
        for cell in cells
        for edge, beyond in enumerate(GEOMETRY.across[cell])
        if beyond and beyond[0] in cells and cell < beyond[0]
    ]


def test_the_solver_counts_what_all_orders_and_turns_of_the_nine_pieces_give():
    cells = STAR.design.colours[0].puzzle
    halves = np.array([rotations(layout) for layout in GEOMETRY.layouts])  # by piece, turn and edge
    orders = np.array(list(permutations(range(9))))
    factors = [
        ((halves[:, None, :, None, edge] == -halves[None, :, None, :, facing])[orders[:, a], orders[:, b]], [9, a, b])
        for a, edge, b, facing in links_within(cells)
    ] + [
        ((halves[:, :, edge] == -half)[orders[:, index]], [9, index])
        for index, cell in enumerate(cells)
        for edge, half in GEOMETRY.printed.get(cell, {}).items()
    ]
    # An order with a pair that matches in no turn adds nothing, so it need not be summed over all 3**9 turns.
    possible = np.all([table.reshape(len(orders), -1).any(axis=1) for table, _ in factors], axis=0)
    operands = [part for table, axes in factors for part in (table[possible].astype(np.int16), axes)]
    total = int(np.einsum(*operands, [9], optimize=("greedy", 10**8)).sum())
    assert [len(solutions) for solutions in GEOMETRY.solutions] == [total] * 3 and total > 1


def test_and_what_trying_every_placement_of_four_random_pieces_gives():
    rng, cells, counts = Random(3), STAR.design.colours[0].puzzle[:4], []
    links = links_within(cells)
    for _ in range(25):
        layouts = rng.sample(sorted({layout_of(frogs) for frogs in product((1, -1, 2, -2), repeat=3)}), 4)
        placements = {turned for order in permutations(layouts) for turned in product(*map(rotations, order))}
        counts.append(
            sum(
                all(it[a][edge] == -it[b][facing] for a, edge, b, facing in links)
                and all(
                    it[n][edge] == -half for n in range(4) for edge, half in GEOMETRY.printed.get(cells[n], {}).items()
                )
                for it in placements
            )
        )
        geometry = TriazzleGeometry(
            replace(STAR.design, layouts=tuple(tuple(map(GEOMETRY.name_of, layout)) for layout in layouts))
        )
        assert len(list(geometry.arrangements(cells))) == counts[-1]
    assert len(set(counts)) > 5


@pytest.mark.parametrize(
    "names", slow_except([["Green", "Blue"], ["Blue", "Orange"], ["Orange", "Green"]], ["Green", "Blue"])
)
def test_legal_moves_lead_each_colour_of_the_built_in_board_from_home_to_the_win(names):
    race, found = Race(players=players_named(names)), None
    for seed in count():
        found = think(Triazzle, race.game.position(found), 1, seed, now=lambda: 0)
        assert seed < 200 and not race.move(*found.plan[0][:3]).startswith("Refused")
        if race.result.finished:
            break
        while race.mover != names[0] or race.game.extra:
            race.do("pass")
    assert race.result.winners == names[:1]


@pytest.fixture
def board_file(pajaggle, tmp_path):
    path = tmp_path / "star.json"
    assert "108 cells" in pajaggle("board", "--board", "triazzle", "--output", path).out
    return path


def test_the_built_in_board_is_written_as_a_file_that_loads_the_same(board_file):
    assert load_board(board_file) == STAR


def change(path, value):
    def edit(content):
        *inside, last = path
        for key in inside:
            content = content[key]
        content[last] = value

    return edit


ALL_HEADS = [list(map(GEOMETRY.name_of, it)) for it in sorted({layout_of(it) for it in product((1, 2, 3), repeat=3)})][
    :9
]


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        (change(["layouts", 0, 0], "green head"), "'green head' is no frog"),
        (change(["layouts", 0], ["striped tail", "plain tail", "striped tail"]), "the same piece, turned"),
        (change(["layouts"], ALL_HEADS), "Green cannot set up"),
        (
            change(["printed"], [{"cell": "A1", "edge": it, "frog": "spotted head"} for it in ("left", "right")]),
            "Green's puzzle has no solution",
        ),
        (change(["printed", 0, "cell"], "Z9"), "unknown cell Z9"),
        (change(["colours", 1, "puzzle", 0], "Z9"), "Blue's puzzle space names the unknown cell Z9"),
        (change(["colours", 1, "home", 0], "L1"), "two homes share a cell"),
        (change(["colours", 1, "name"], "green"), "two colours are called"),
        (change(["kinds", 1], "Spotted"), "two kinds of frog are called"),
        (change(["cells", 1, "id"], "a1"), "used twice"),
        (change(["cells", 40, "at"], [900, 900]), "does not adjoin the rest"),
        (change(["cells", 40, "at"], STAR.design.cells[42].at), "overlap"),
        (change(["format"], 2), "format 2 is unknown"),
    ],
)
def test_a_faulty_board_is_refused_with_its_cause(pajaggle, board_file, edit, words):
    content = json.loads(board_file.read_text())
    edit(content)
    board_file.write_text(json.dumps(content))
    answer = pajaggle("board", "--board", board_file)
    assert answer.failed and words in answer.err and "star.json" in answer.err


def test_a_game_refuses_the_other_games_board(pajaggle, board_file):
    assert "Time needs a Pajaggle board" in pajaggle("simulate", "time", "--board", board_file).err
