"""Pairs a device that cannot scan: it shows a short code, and somebody confirms that on an owner's page.

The code is no password. Only an owner can confirm one, and only the device that holds its secret is let in.
"""

import asyncio
import secrets
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Literal

from aiohttp import web
from msgspec import Meta, Struct

from companion.web.access import Pairing, new_secret
from companion.web.device_routes import ChosenRole, DeviceName, clean_name, kind_of
from companion.web.gate import give_token
from companion.web.guesses import Guesses
from companion.web.replies import json_response
from companion.web.requests import read_json
from companion.web.rights import ANYONE, OWNER, Role
from hardware.base.errors import InputError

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
    link: str | None  # where an event's television goes, which is not paired at all


class CodeConfirmation(Struct, frozen=True):
    """A code as an owner typed it, and what the device that shows it is to be."""

    code: Annotated[str, Meta(max_length=64)]
    role: Literal[ChosenRole, "spectator"] = "screen"
    name: DeviceName = ""


@dataclass
class WaitingDevice:
    """A device that is showing its code."""

    code: str
    address: str | None
    kind: str
    expires_ms: float
    role: Role | None = None
    token: str | None = None  # once it is confirmed
    link: str | None = None


class PairingCodes:
    """The codes that are on show."""

    def __init__(self, pairing: Pairing, now_ms: Callable[[], float], spectators_link: Callable[[], str]) -> None:
        self._pairing, self._now_ms, self._spectators_link = pairing, now_ms, spectators_link
        self._wrong_codes, self._wrong_secrets = Guesses(now_ms), Guesses(now_ms)
        self._waiting: dict[str, WaitingDevice] = {}  # by secret, the oldest first

    def routes(self) -> list[web.RouteDef]:
        return [ANYONE.post("/pair/code", self._ask), OWNER.post("/api/pairing/confirm", self._confirm)]

    async def _ask(self, request: web.Request) -> web.Response:
        secret = (await read_json(request, CodeRequest)).secret
        self._drop_expired()
        if not self._wrong_secrets.check(request, secret or new_secret(), secret in self._waiting):
            secret = self._add(request.remote, kind_of(request))
        device = self._waiting[secret]
        response = json_response(CodeAnswer(device.code, secret, device.token is not None, device.link))
        if device.token and device.role:
            give_token(response, device.token, device.role)
        return response

    async def _confirm(self, request: web.Request) -> web.Response:
        typed = await read_json(request, CodeConfirmation)
        code = "".join(str(int(character)) for character in typed.code if character.isdecimal())
        self._drop_expired()
        device = next((it for it in self._waiting.values() if it.code == code and not (it.role or it.link)), None)
        if not self._wrong_codes.check(request, code, device is not None) or device is None:
            raise InputError("No device is showing that code. Look at its screen again: the code changes now and then.")
        device.expires_ms = self._now_ms() + LIFE_MS
        if typed.role == "spectator":
            device.link = self._spectators_link()
            return json_response({})
        device.role = Role(typed.role)
        device.token = await asyncio.to_thread(self._pairing.admit, clean_name(typed.name) or device.kind, device.role)
        return json_response({})

    def _add(self, address: str | None, kind: str) -> str:
        """Make a code, and return its secret. A device that keeps asking pushes out only its own codes."""
        own = [secret for secret, it in self._waiting.items() if it.address == address]
        if len(own) >= MAX_PER_ADDRESS:
            del self._waiting[own[0]]
        if len(self._waiting) >= MAX_WAITING:
            raise web.HTTPTooManyRequests(text="Too many devices are waiting to be paired. Try again in a few minutes.")
        taken = {it.code for it in self._waiting.values()}
        while (code := f"{secrets.randbelow(10**DIGITS):0{DIGITS}}") in taken:
            pass
        self._waiting[secret := new_secret()] = WaitingDevice(code, address, kind, self._now_ms() + LIFE_MS)
        return secret

    def _drop_expired(self) -> None:
        self._waiting = {secret: it for secret, it in self._waiting.items() if it.expires_ms > self._now_ms()}
