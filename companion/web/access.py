"""Who may see and control the game: this computer's own browser, and devices that were paired."""

import hashlib
import hmac
import secrets
from pathlib import Path
from typing import Annotated
from urllib.parse import urlsplit

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware
from msgspec import Meta, Struct

from companion.records.database import is_read_only
from companion.web.replies import STATIC
from companion.web.rights import ANYONE, audience_of
from hardware.errors import InputError
from hardware.files import file_errors, parse_json, read_text, write_json

FORMAT = 1
COOKIE = "pajaggle"
COOKIE_SECONDS = 400 * 24 * 3600
OWN_ADDRESSES = ("127.0.0.1", "::1")
OWN_NAMES = ("localhost", "127.0.0.1", "::1")
PROXY_HEADERS = ("Forwarded", "X-Forwarded-For", "X-Real-IP")
HEADERS = {
    "Content-Security-Policy": (  # a blob is a film that the device plays from its own storage
        "default-src 'self'; media-src 'self' blob:; frame-ancestors 'none'; base-uri 'none'; form-action 'self'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}
UNPAIRED = "This device is not paired. Scan the QR code that `pajaggle pair` prints, or that a paired page shows."


class StoredKey(Struct, frozen=True):
    """The file that holds a key."""

    format: int
    key: Annotated[str, Meta(pattern=r"^[\w-]{20,}\Z")]


class Pairing:
    """The key that lets devices in. In a read-only folder that has none, one lasts as long as the program."""

    def __init__(self, folder: Path, name: str = "pairing.json") -> None:
        self._path = folder / name
        self._unsaved_key: str | None = None
        if not self._path.exists():
            if is_read_only(self._path):
                self._unsaved_key = secrets.token_urlsafe(18)
            else:
                self.renew()
        self.key()

    def renew(self) -> None:
        write_json(self._path, StoredKey(FORMAT, secrets.token_urlsafe(18)))

    def key(self) -> str:
        """Read each time, so that renewing the key shuts devices out of a running service."""
        if self._unsaved_key and not self._path.exists():
            return self._unsaved_key
        try:
            with file_errors(self._path):
                return parse_json(read_text(self._path), StoredKey, FORMAT).key
        except InputError as error:
            raise InputError(f"{error}; delete it and pair again") from error

    def token(self) -> str:
        return hmac.new(self.key().encode(), b"device", hashlib.sha256).hexdigest()


def is_allowed(request: web.Request, pairing: Pairing | None) -> bool:
    # The name matters too: another site can point its own name at 127.0.0.1.
    own = request.remote in OWN_ADDRESSES and _host_name(request) in OWN_NAMES
    if own and not any(header in request.headers for header in PROXY_HEADERS):
        return True
    return pairing is not None and same(request.cookies.get(COOKIE, ""), pairing.token())


def guard(pairing: Pairing | None) -> Middleware:
    @web.middleware
    async def middleware(request: web.Request, handler: Handler) -> web.StreamResponse:
        if request.path == "/pair" and pairing and same(request.query.get("key", ""), pairing.key()):
            response = web.Response(
                status=303, headers={"Location": "/event#table" if "table" in request.query else "/"}
            )
            let_in(response, pairing.token())
            return response
        for_unpaired = not request.match_info.http_exception and audience_of(request.match_info.route) is ANYONE
        if not (for_unpaired or is_allowed(request, pairing)):
            if pairing and request.method == "GET" and "text/html" in request.headers.get("Accept", ""):
                page = (STATIC / "unpaired/unpaired.html").read_bytes()
                return web.Response(status=403, body=page, content_type="text/html")
            raise web.HTTPForbidden(text=UNPAIRED)
        if request.path == "/pair":  # an old QR code, on a device that has been paired since
            raise web.HTTPSeeOther("/")
        foreign_origin = request.headers.get("Origin") not in (None, f"{request.scheme}://{request.host}")
        foreign_fetch = request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site")
        if foreign_origin or (foreign_fetch and "/api/" in request.path):
            raise web.HTTPForbidden(text="Other sites cannot use this page.")
        return await handler(request)

    return middleware


def let_in(response: web.Response, token: str) -> None:
    response.set_cookie(COOKIE, token, max_age=COOKIE_SECONDS, httponly=True, samesite="Lax")


async def add_headers(request: web.Request, response: web.StreamResponse) -> None:
    for name, value in HEADERS.items():
        response.headers.setdefault(name, value)


def _host_name(request: web.Request) -> str | None:
    try:
        return urlsplit(f"//{request.host}").hostname
    except ValueError:
        return None


def same(given: str, secret: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), secret.encode())
