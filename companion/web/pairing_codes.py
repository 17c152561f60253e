"""Pairs a device that cannot scan: it shows a short code, and somebody confirms that on a paired device.

The code is no password. Only a paired device can confirm one, and only the device that holds its secret is let in.
"""

import secrets
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated

import msgspec
from aiohttp import web
from msgspec import Meta, Struct

from companion.web.access import Pairing, let_in
from companion.web.replies import json_response
from companion.web.rights import ANYONE, OWNER
from hardware.errors import InputError

DIGITS = 6
LIFE_MS = 300_000
MAX_WAITING, MAX_PER_ADDRESS = 30, 3


class CodeRequest(Struct, frozen=True):
    """An unpaired device asks for its code, or how that is getting on."""

    secret: Annotated[str, Meta(max_length=64)] = ""


class CodeAnswer(Struct, frozen=True):
    """The code to show, and the secret with which to ask again."""

    code: str
    secret: str
    paired: bool


class CodeConfirmation(Struct, frozen=True):
    """A code as somebody typed it on a paired device."""

    code: Annotated[str, Meta(max_length=64)]


@dataclass
class WaitingDevice:
    """A device that is showing its code."""

    code: str
    address: str | None
    expires_ms: float
    token: str | None = None  # once it is confirmed


class PairingCodes:
    """The codes that are on show."""

    def __init__(self, pairing: Pairing, now_ms: Callable[[], float]) -> None:
        self._pairing, self._now_ms = pairing, now_ms
        self._waiting: dict[str, WaitingDevice] = {}  # by secret, the oldest first

    def routes(self) -> list[web.RouteDef]:
        return [ANYONE.post("/pair/code", self._ask), OWNER.post("/api/pairing/confirm", self._confirm)]

    async def _ask(self, request: web.Request) -> web.Response:
        secret = msgspec.json.decode(await request.read(), type=CodeRequest).secret
        self._drop_expired()
        if secret not in self._waiting:
            secret = self._add(request.remote)
        device = self._waiting[secret]
        response = json_response(CodeAnswer(device.code, secret, paired=device.token is not None))
        if device.token:
            let_in(response, device.token)
        return response

    async def _confirm(self, request: web.Request) -> web.Response:
        typed = msgspec.json.decode(await request.read(), type=CodeConfirmation).code
        code = "".join(str(int(character)) for character in typed if character.isdecimal())
        self._drop_expired()
        if (device := next((it for it in self._waiting.values() if it.code == code), None)) is None:
            raise InputError("No device is showing that code. Look at its screen again: the code changes now and then.")
        device.token, device.expires_ms = self._pairing.token(), self._now_ms() + LIFE_MS
        return json_response({})

    def _add(self, address: str | None) -> str:
        """One device that asks again and again pushes out only its own codes."""
        own = [secret for secret, it in self._waiting.items() if it.address == address]
        if len(own) >= MAX_PER_ADDRESS:
            del self._waiting[own[0]]
        if len(self._waiting) >= MAX_WAITING:
            raise web.HTTPTooManyRequests(text="Too many devices are waiting to be paired. Try again in a few minutes.")
        taken = {it.code for it in self._waiting.values()}
        while (code := f"{secrets.randbelow(10**DIGITS):0{DIGITS}}") in taken:
            pass
        self._waiting[secret := secrets.token_urlsafe(18)] = WaitingDevice(code, address, self._now_ms() + LIFE_MS)
        return secret

    def _drop_expired(self) -> None:
        self._waiting = {secret: it for secret, it in self._waiting.items() if it.expires_ms > self._now_ms()}
