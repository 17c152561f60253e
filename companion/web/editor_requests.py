"""Reading the editor's requests, which are larger than the page's others."""

from typing import TypeVar

import msgspec
from aiohttp import web
from msgspec import Struct

from hardware.base.board import FORMAT, Board
from hardware.base.errors import InputError
from hardware.base.files import MAX_TEXT_BYTES, check_json_size
from hardware.base.pajaggle.checks import check_board
from hardware.vision.mapping.calipers import with_calipers

Kind = TypeVar("Kind")
BOARD_TOO_LARGE = f"the board is larger than {MAX_TEXT_BYTES // 2**20} MiB"


class Draft(Struct):
    """A board as the editor sends it, with the caliper readings."""

    board: Board
    floor_mm: float | None = None
    piece_mm: float | None = None
    feet_mm: float = 0.0

    def finished(self) -> Board:
        if self.board.format != FORMAT or self.board.design:
            raise InputError(f"the editor writes Pajaggle boards of format {FORMAT} only")
        check_board(self.board)
        return with_calipers(self.board, self.floor_mm, self.piece_mm, self.feet_mm)


async def read_body(request: web.Request, limit: int, too_large: str) -> bytes:
    if (request.content_length or 0) > limit:
        raise InputError(too_large)
    try:
        return await request.clone(client_max_size=limit + 1).read()
    except web.HTTPRequestEntityTooLarge as error:
        raise InputError(too_large) from error


async def decoded(request: web.Request, kind: type[Kind]) -> Kind:
    text = (await read_body(request, MAX_TEXT_BYTES, BOARD_TOO_LARGE)).decode()
    check_json_size(text)
    return msgspec.json.decode(text, type=kind)
