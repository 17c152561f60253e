"""The routes that pair an owner's phone, list the paired devices, and change or shut out one of them."""

import asyncio
from collections.abc import Callable
from typing import Annotated, Literal

from aiohttp import web
from msgspec import Meta, Struct

from companion.web.access import Pairing, same
from companion.web.addresses import pairing_url
from companion.web.gate import GATE, give_token, role_of, token_of
from companion.web.guesses import Guesses
from companion.web.replies import json_response, own_port, qr_code
from companion.web.requests import read_json
from companion.web.rights import ANYONE, OWNER, Role
from hardware.base.errors import InputError

DeviceName = Annotated[str, Meta(max_length=60)]
ChosenRole = Literal["owner", "screen"]
# A word of a browser's User-Agent, and what a person would call that device. The first that is found counts.
KINDS = {
    "TV": "Television",
    "iPhone": "iPhone",
    "iPad": "iPad",
    "Mobile": "Android phone",
    "Android": "Android tablet",
    "CrOS": "Chromebook",
    "Macintosh": "Mac or iPad",
    "Windows": "Windows computer",
    "Linux": "Linux computer",
}


class ListedDevice(Struct, frozen=True):
    """A paired device, as an owner sees it."""

    id: str
    name: str
    role: str
    table: str | None
    paired_at: float
    connected: bool
    asking: bool  # it is the one that asks for the list


class DeviceChange(Struct, frozen=True, forbid_unknown_fields=True):
    """The name and the role that a device is to have."""

    name: DeviceName
    role: ChosenRole


class DeviceRoutes:
    """Answers the owners' QR code, and the list of devices."""

    def __init__(self, pairing: Pairing, now_ms: Callable[[], float]) -> None:
        self._pairing, self._guesses = pairing, Guesses(now_ms)

    def routes(self) -> list[web.RouteDef]:
        return [
            ANYONE.get("/pair", self._pair),
            OWNER.get("/api/pairing.svg", self._code),
            OWNER.post("/api/pairing/key", self._change_key),
            OWNER.get("/api/devices", self._list),
            OWNER.post("/api/devices/{id}", self._change),
            OWNER.post("/api/devices/{id}/shut-out", self._shut_out),
        ]

    async def _pair(self, request: web.Request) -> web.Response:
        response = web.Response(status=303, headers={"Location": "/"})
        if role_of(request) is Role.OWNER:
            return response
        key = request.query.get("key", "")
        # Borrowed phones may remember a link with "table", which once held the owners' key.
        if not self._guesses.check(request, key, same(key, self._pairing.key())) or "table" in request.query:
            raise web.HTTPForbidden(text="This QR code is out of date. Scan a new one.")
        token = await asyncio.to_thread(self._pairing.admit, kind_of(request), Role.OWNER, None, token_of(request))
        give_token(response, token, Role.OWNER)
        return response

    async def _code(self, request: web.Request) -> web.Response:
        return qr_code(pairing_url(own_port(request), self._pairing.key()))

    async def _change_key(self, request: web.Request) -> web.Response:
        return await apply_change(request, self._pairing.change_key)

    async def _list(self, request: web.Request) -> web.Response:
        from companion.records.reports import table_label

        gate = request.app[GATE]
        asking = gate.device_of(request)
        return json_response(
            [
                ListedDevice(
                    id=device.id,
                    name=device.name,
                    role=device.role,
                    table=table_label(device.table) if device.table else None,
                    paired_at=device.paired_at,
                    connected=gate.is_connected(device),
                    asking=device == asking,
                )
                for device in self._pairing.devices()
            ]
        )

    async def _change(self, request: web.Request) -> web.Response:
        change = await read_json(request, DeviceChange)
        if not (name := clean_name(change.name)):
            raise InputError("A device needs a name.")
        return await apply_change(
            request, lambda: self._pairing.change(request.match_info["id"], name, Role(change.role))
        )

    async def _shut_out(self, request: web.Request) -> web.Response:
        return await apply_change(request, lambda: self._pairing.shut_out(lambda it: it.id == request.match_info["id"]))


async def apply_change(request: web.Request, change: Callable[[], None]) -> web.Response:
    """Change the pairing, off the referee's thread, and hang up on the devices that this shuts out."""
    try:
        await asyncio.to_thread(change)
    finally:
        request.app[GATE].check_sockets()
    return json_response({})


def kind_of(request: web.Request) -> str:
    """The name that a device has until an owner gives it a better one."""
    agent = request.headers.get("User-Agent", "")
    return next((kind for word, kind in KINDS.items() if word in agent), "Device")


def clean_name(typed: str) -> str:
    """One line without control characters, since `pajaggle pair --list` prints it."""
    return "".join(filter(str.isprintable, " ".join(typed.split())))
