"""The kinds of answer that the routes give."""

import mimetypes
from pathlib import Path
from typing import IO

import msgspec
from aiohttp import web

STATIC = Path(__file__).parent / "static"


def json_response(content: object, status: int = 200) -> web.Response:
    return web.Response(body=msgspec.json.encode(content), status=status, content_type="application/json")


def download(body: bytes | IO[bytes], filename: str) -> web.Response:
    """The file name is ours, never a player's, so no user's text reaches a header."""
    headers = {"Content-Disposition": f'attachment; filename="{filename}"'}
    return web.Response(
        body=body, content_type=mimetypes.guess_type(filename)[0] or "application/octet-stream", headers=headers
    )
