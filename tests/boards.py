from pathlib import Path

from msgspec.structs import replace

from companion.games import all_games
from hardware.base.board import Board, Piece, Socket
from hardware.base.pajaggle.builtin import builtin_board

ROOT = Path(__file__).parent.parent
DATA = ROOT / "tests" / "data"
FULL = builtin_board()


def _rows_of(board, rows):
    sockets = tuple(
        replace(socket, sides=(*socket.sides, *{rows[0]: ["north"], rows[-1]: ["south"]}.get(socket.id[0], [])))
        for socket in board.sockets
        if socket.id[0] in rows
    )
    pieces = [piece for piece in board.pieces if piece.socket[0] in rows]
    first = pieces[0].channels[0]
    pieces = [replace(p, sensors=tuple(replace(s, channel=s.channel - first) for s in p.sensors)) for p in pieces]

    def within(pairs):
        return tuple(pair for pair in pairs if {pair[0][0], pair[1][0]} <= set(rows))

    return replace(
        board,
        name="Small",
        sockets=sockets,
        pieces=tuple(pieces),
        links=within(board.links),
        barriers=within(board.barriers),
    )


# Three rows of the built-in board: 21 pieces. D1 and E4 are look-alikes, and so are D5 and F3. E3 is the centerpiece.
SMALL = _rows_of(FULL, "DEF")


def grid(*rows, barriers=""):
    """A square grid with sockets A1, A2, ...: o is a single, d a doubler and c the centerpiece."""
    sockets, pieces, links = [], [], []
    for y, row in enumerate(rows):
        for x, kind in enumerate(row):
            name = f"{chr(65 + y)}{x + 1}"
            edges = {"north": y == 0, "south": y == len(rows) - 1, "west": x == 0, "east": x == len(row) - 1}
            sockets.append(Socket(name, (20.0 + 34 * x, 20.0 + 34 * y), tuple(side for side in edges if edges[side])))
            parts = {"o": {"": "single"}, "c": {"": "center"}, "d": {"r": "ring", "i": "insert"}}[kind]
            pieces += [Piece(name + suffix, name, role, role) for suffix, role in parts.items()]
            links += [(f"{chr(65 + y)}{x}", name)] * (x > 0) + [(f"{chr(64 + y)}{x + 1}", name)] * (y > 0)
    blocked = tuple(tuple(pair.split("-")) for pair in barriers.split())
    return Board(1, "Grid", (400, 400), tuple(sockets), tuple(pieces), tuple(links), blocked)


PAJAGGLE_GAMES = [name for name, game in all_games().items() if game.board_kind == "pajaggle"]
