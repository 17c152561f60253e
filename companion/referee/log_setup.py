"""Works out a game's set-up from the rows of its log."""

from collections import defaultdict

import msgspec
from msgspec.structs import replace

from companion.games import game_named
from companion.games.core.coach import CoachMemory
from companion.games.core.moves import Spot
from companion.games.core.setup import STOPWATCH, TAP, RuleValue, Setup, parse_rule, players_named
from companion.games.pajaggle.paths import OPPOSITE
from companion.referee.log_rows import Row
from companion.referee.preparing import boards_needed, check_setup
from hardware.base.board import Board, Side
from hardware.base.errors import InputError
from hardware.base.files import check_format

FORMAT = 1
ON_STOPWATCH = ("finish", "count")
NEEDS = {
    "join": ("player",),
    "retire": ("socket",),
    "deal": ("player", "piece"),
    "handicap": ("piece",),
    "bag": ("piece",),
    "side": ("player", "value"),
    "rule": ("value",),
    "count": ("value",),
    "format": ("value",),
    "place": ("piece", "socket"),
    "move": ("piece", "socket"),
    "miss": ("piece", "socket"),
    "suggest": ("socket",),
    "rim": ("socket",),
    "seat": ("socket",),
    "pajiggle": ("socket",),
    "uncounted": ("socket",),
    "uncounted-pajiggle": ("socket",),
}


def setup_from(game_name: str, rows: list[Row], board: Board) -> Setup:
    game = game_named(game_name)
    for row in rows:
        for column in NEEDS.get(row.action, ()):
            if not getattr(row, column) and not (column == "piece" and row.action == "place" and row.pose):
                raise InputError(f"row {row.number}: the {column} is missing")
    by_action = defaultdict(list)
    for row in rows:
        by_action[row.action].append(row)
    for row in by_action["format"]:
        check_format({"format": row.value}, FORMAT)
    names = list(dict.fromkeys(row.player for row in rows if row.player))
    if not names:
        raise InputError("no row names a player")
    if by_action["format"] and (joined := {row.player for row in by_action["join"]}):
        for row in rows:
            if row.player and row.player not in joined:
                raise InputError(f"row {row.number}: {row.player} has no join row, as each player in an export has")
    if len(names) > game.player_limits[1]:
        extra = next(row for row in rows if row.player == names[game.player_limits[1]])
        raise InputError(f"row {extra.number}: {extra.player} is one player too many for {game.title}")
    rules = dict(map(_rule, by_action["rule"]))
    if game.boards == "either" and len(names) > 1 and len(by_action["start"]) < 2 and not by_action["format"]:
        rules.setdefault("boards", "each")
    piles = {name: tuple(str(row.piece) for row in by_action["deal"] if row.player == name) for name in names}
    levels = {row.player: int(row.value) for row in by_action["join"] if row.value in ("1", "2", "3")}
    requested_setup = Setup(
        game_name, tuple(replace(it, computer=levels.get(it.name, 0)) for it in players_named(names)), rules
    )
    boards = boards_needed(game, requested_setup)
    if game.boards == "each" and not game(board, requested_setup).board_of(
        names[-1]
    ):  # shared boards, as many as the log uses
        boards = max(boards, 1 + max(row.board or 0 for row in rows))
    # An export always has the stopwatch row; a typed log may leave it out.
    on_stopwatch = any(by_action[action] for action in ("stopwatch", *(() if by_action["format"] else ON_STOPWATCH)))
    setup = Setup(
        game_name,
        requested_setup.players,
        rules,
        inputs=(STOPWATCH if on_stopwatch else TAP,) * boards,
        retired=tuple(str(row.socket) for row in by_action["retire"]),
        preset=tuple(dict.fromkeys(_preset(row, names, boards) for row in by_action["handicap"])),
        piles=piles if by_action["deal"] else {},
        sides={str(row.player): _side(row) for row in by_action["side"]},
        bag=tuple(str(row.piece) for row in by_action["bag"]),
        memory=next((msgspec.json.decode(row.value, type=CoachMemory) for row in by_action["memory"]), None),
    )
    check_setup(board, setup)
    return setup


def _rule(row: Row) -> tuple[str, RuleValue]:
    try:
        return parse_rule(row.value)
    except InputError as error:
        raise InputError(f"row {row.number}: {error}") from error


def _preset(row: Row, names: list[str], boards: int) -> Spot:
    own_board = names.index(row.player) if row.player and boards > 1 else 0
    board = own_board if row.board is None else row.board
    if board >= boards:
        raise InputError(f"row {row.number}: this game has no board {board + 1}")
    return Spot(board, str(row.piece))


def _side(row: Row) -> Side:
    for side in OPPOSITE:
        if side == row.value.casefold():
            return side
    raise InputError(f"row {row.number}: the side must be north, east, south or west, not {row.value!r}")
