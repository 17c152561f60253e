"""Sends each browser the latest state. One that reads slowly skips ahead, and one that never reads is dropped."""

import asyncio
from collections.abc import Callable

import msgspec
from aiohttp import WSMsgType, web

from companion.service.service import Service
from companion.web import state
from companion.web.state import Simulator

MAX_BROWSERS = 200
HEARTBEAT_MS = 800
FRAME_MS = 35
SEND_SECONDS = 5


class Feed:
    def __init__(self, service: Service, simulator: Simulator | None, hello: state.Json) -> None:
        self._service, self._simulator = service, simulator
        self._latest = {"hello": msgspec.json.encode(hello), "state": b"", "frame": b""}
        self._browsers: dict[web.WebSocketResponse, asyncio.Event] = {}
        self._stale = True
        self._looked_ms = self._sent_ms = float("-inf")
        service.on_change = self._note_change

    def pump(self, now: bool = False) -> None:
        now_ms = self._service.now_ms()
        if not self._browsers or not (now or now_ms - self._looked_ms >= FRAME_MS):
            return
        self._looked_ms = now_ms
        frame = msgspec.json.encode(state.frame(self._service, self._simulator))
        if self._stale or frame != self._latest["frame"] or now_ms - self._sent_ms >= HEARTBEAT_MS:
            if self._stale:
                self._latest["state"] = msgspec.json.encode(state.state(self._service))
            self._latest["frame"], self._stale, self._sent_ms = frame, False, now_ms
            for news in self._browsers.values():
                news.set()

    async def serve(self, request: web.Request, still_allowed: Callable[[], bool]) -> web.WebSocketResponse:
        if len(self._browsers) >= MAX_BROWSERS:
            raise web.HTTPServiceUnavailable(text=f"At most {MAX_BROWSERS} browsers can watch at once.")
        socket = web.WebSocketResponse(max_msg_size=1024, compress=False, timeout=1)
        await socket.prepare(request)
        news = self._browsers[socket] = asyncio.Event()
        self._stale = True
        self.pump(now=True)
        sender = asyncio.create_task(self._send(request, socket, news, still_allowed))
        try:
            async for _ in socket:
                pass
        finally:
            sender.cancel()
            del self._browsers[socket]
        return socket

    async def close(self, app: web.Application) -> None:
        await asyncio.gather(*(socket.close() for socket in list(self._browsers)))

    async def _send(
        self,
        request: web.Request,
        socket: web.WebSocketResponse,
        news: asyncio.Event,
        still_allowed: Callable[[], bool],
    ) -> None:
        sent: dict[str, bytes] = {}
        try:
            while await news.wait() and (sent.get("state") is self._latest["state"] or still_allowed()):
                news.clear()
                for kind, message in list(self._latest.items()):
                    if sent.get(kind) is not message:
                        sent[kind] = message
                        async with asyncio.timeout(SEND_SECONDS):
                            await socket.send_frame(message, WSMsgType.TEXT)
        except (TimeoutError, ConnectionError):
            pass
        if request.transport:
            request.transport.abort()

    def _note_change(self) -> None:
        self._stale = True
