"""Links for other devices to scan."""

from aiohttp import web


def own_port(request: web.Request) -> int:
    port: int = request.get_extra_info("sockname", (None, 0))[1]
    return port


def qr_code(url: str) -> web.Response:
    import segno

    svg = segno.make(url).svg_inline(scale=8, light="white")
    return web.Response(
        text=svg.replace("<svg", '<svg xmlns="http://www.w3.org/2000/svg"', 1), content_type="image/svg+xml"
    )
