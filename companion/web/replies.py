"""The kinds of answer that the routes give."""

import mimetypes
from pathlib import Path
from typing import IO

import msgspec
from aiohttp import web
from aiohttp.typedefs import Handler

STATIC = Path(__file__).parent / "static"


def json_response(content: object, status: int = 200) -> web.Response:
    return web.Response(body=msgspec.json.encode(content), status=status, content_type="application/json")


def download(body: bytes | IO[bytes], filename: str) -> web.Response:
    """An answer that the browser saves. The file name must be ours, so that no user's text reaches a header."""
    headers = {"Content-Disposition": f'attachment; filename="{filename}"'}
    return web.Response(
        body=body, content_type=mimetypes.guess_type(filename)[0] or "application/octet-stream", headers=headers
    )


def page(name: str) -> Handler:
    """A handler that answers with one of the pages in the folder `static`."""

    async def answer(request: web.Request) -> web.FileResponse:
        return web.FileResponse(STATIC / name)

    return answer


def own_port(request: web.Request) -> int:
    port: int = request.get_extra_info("sockname", (None, 0))[1]
    return port


def qr_code(url: str) -> web.Response:
    import segno

    svg = segno.make(url).svg_inline(scale=8, light="white")
    return web.Response(
        text=svg.replace("<svg", '<svg xmlns="http://www.w3.org/2000/svg"', 1), content_type="image/svg+xml"
    )
