"""Reading what a request holds."""

from typing import TypeVar

import msgspec
from aiohttp import web

from hardware.base.errors import InputError
from hardware.base.files import MAX_TEXT_BYTES, check_json_size

Kind = TypeVar("Kind")


async def read_json(request: web.Request, kind: type[Kind]) -> Kind:
    return msgspec.json.decode(await request.read(), type=kind)


def read_query(request: web.Request, kind: type[Kind]) -> Kind:
    return msgspec.convert(dict(request.query), kind, strict=False)


async def read_body(request: web.Request, what: str, limit: int = MAX_TEXT_BYTES) -> bytes:
    """Read a body that may be larger than most. `what` names it in the refusal, as in "the board"."""
    too_large = InputError(f"{what} is larger than {limit // 2**20} MiB")
    if (request.content_length or 0) > limit:
        raise too_large
    try:
        return await request.clone(client_max_size=limit + 1).read()
    except web.HTTPRequestEntityTooLarge as error:
        raise too_large from error


async def read_board_json(request: web.Request, kind: type[Kind]) -> Kind:
    """Read one of the editor's requests, which may hold a whole board."""
    text = (await read_body(request, "the board")).decode()
    check_json_size(text)
    return msgspec.json.decode(text, type=kind)
