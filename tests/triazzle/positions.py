"""Small positions on the built-in star. 1 is the spotted frog, 2 striped and 3 plain; a tail is negative."""

from companion.games.triazzle.rules import Tile
from hardware.base.triazzle.board import builtin_triazzle_board
from hardware.base.triazzle.geometry import geometry_of_file
from tests.games.story import Story

STAR = builtin_triazzle_board()
GEOMETRY = geometry_of_file(STAR.design)


def lying(cell, left, right, flat):
    return (right, flat, left) if GEOMETRY.cell[cell].points == "up" else (flat, right, left)


def pieces(**edges_by_cell):
    return {cell: lying(cell, *edges) for cell, edges in edges_by_cell.items()}


TRAIL = pieces(F4=(-3, -2, -2), F5=(2, 3, 3), F6=(-3, 1, 2))
# F4's piece joins F6 from G6 in two ways. Only the first matches a rival on G7.
MATCHING, PLAIN = lying("G6", -2, -3, -2), lying("G6", -3, -2, -2)
BESIDE = pieces(G7=(3, -3, -3), G8=(3, -1, -3))
WITH_TWIN = pieces(G5=(1, 2, -2), G6=(-2, -3, -2)) | BESIDE
FAR = pieces(D3=(2, 3, 3), D4=(-3, 1, 2))


def stacks_of(*sides):
    return {cell: (Tile(seat, frogs),) for seat, side in enumerate(sides) for cell, frogs in side.items()}


class Race(Story):
    def __init__(self, *sides, **options):
        super().__init__("triazzle", STAR, **{"players": max(len(sides), 2), "tray": "tap"} | options)
        if sides:
            self.game.set_position(stacks_of(*sides))

    def move(self, source, target, frogs=None, **fields):
        self.do("move", target, piece=source, pose=frogs, **fields)
        return self.said

    def refused(self, *move, **fields):
        """The reason, having checked that nothing changed."""
        before = self.game.stacks, self.mover
        said = self.move(*move, **fields)
        assert (self.game.stacks, self.mover) == before and said.startswith("Refused: ")
        return said

    def owners(self, cell):
        return [self.game.players[tile.owner] for tile in self.game.stacks.get(cell, ())]


def one_move_short(solution):
    """The race just before the move that completes `solution`, and that move."""
    rivals = pieces(K2=(2, 3, 3))
    race = Race(solution, rivals)
    away = next(step for step in race.game.steps(0) if step.target not in solution)
    rest = {cell: frogs for cell, frogs in solution.items() if cell != away.source}
    return Race(rest | {away.target: away.frogs}, rivals), (away.target, away.source, solution[away.source])
