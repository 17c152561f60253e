"""Sends each browser the latest state. One that reads slowly skips ahead, and one that never reads is dropped."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from socket import SO_SNDBUF, SOL_SOCKET

import msgspec
from aiohttp import WSMsgType, web

from companion.program.running import Companion
from companion.web import state

MAX_BROWSERS = 200
HEARTBEAT_MS = 800
FRAME_MS = 35
PING_SECONDS = 10  # and half as long for the answer
GOODBYE_SECONDS = 1
BACKLOG_BYTES = 32 * 1024  # in the kernel, which would otherwise queue minutes of stale states


class Feed:
    """The WebSockets of the open pages."""

    def __init__(self, companion: Companion, pairs: bool) -> None:
        self._companion, self._pairs = companion, pairs
        self._browsers: dict[web.WebSocketResponse, asyncio.Event] = {}
        self._turn = asyncio.Lock()
        self._stale = True
        self._looked_ms = self._sent_ms = float("-inf")
        self._greet()
        companion.after_change.append(self._greet)

    def pump(self, now: bool = False) -> None:
        now_ms = self._companion.service.now_ms()
        if not self._browsers or not (now or now_ms - self._looked_ms >= FRAME_MS):
            return
        self._looked_ms = now_ms
        frame = msgspec.json.encode(state.frame(self._companion.service, self._companion.simulator))
        if self._stale or frame != self._latest["frame"] or now_ms - self._sent_ms >= HEARTBEAT_MS:
            if self._stale:
                self._latest["state"] = msgspec.json.encode(state.state(self._companion.service))
            self._latest["frame"], self._stale, self._sent_ms = frame, False, now_ms
            for news in self._browsers.values():
                news.set()

    async def serve(self, request: web.Request, still_allowed: Callable[[], bool]) -> web.WebSocketResponse:
        if len(self._browsers) >= MAX_BROWSERS:
            raise web.HTTPServiceUnavailable(text=f"At most {MAX_BROWSERS} browsers can watch at once.")
        socket = web.WebSocketResponse(
            max_msg_size=1024, compress=False, timeout=GOODBYE_SECONDS, heartbeat=PING_SECONDS
        )
        await socket.prepare(request)
        if (transport := request.transport) is None:
            return socket
        transport.get_extra_info("socket").setsockopt(SOL_SOCKET, SO_SNDBUF, BACKLOG_BYTES)
        news = self._browsers[socket] = asyncio.Event()
        self._stale = True
        self.pump(now=True)
        sender = asyncio.create_task(self._send(socket, news, still_allowed))
        # Closing would wait for a browser that does not read.
        sender.add_done_callback(lambda _: request.transport.abort() if request.transport else None)
        try:
            async for message in socket:
                await self._answer_ping(socket, message.data)
        finally:
            sender.cancel()
            del self._browsers[socket]
        return socket

    async def close(self, app: web.Application) -> None:
        goodbyes = asyncio.gather(*(socket.close() for socket in list(self._browsers)))
        with suppress(TimeoutError):  # one that does not read must not hold up the end
            await asyncio.wait_for(goodbyes, GOODBYE_SECONDS)

    async def _answer_ping(self, socket: web.WebSocketResponse, ping: str | bytes) -> None:
        """Answer a ping, which is the browser's own time as a bare number, with the table's time."""
        timeline = self._companion.service.table.timeline
        with suppress(msgspec.DecodeError, TypeError, ConnectionError):
            pong = state.PongMessage(msgspec.json.decode(ping, type=float), timeline.now_ms, timeline.epoch)
            await socket.send_frame(msgspec.json.encode(pong), WSMsgType.TEXT)

    async def _send(
        self, socket: web.WebSocketResponse, news: asyncio.Event, still_allowed: Callable[[], bool]
    ) -> None:
        sent: dict[str, bytes] = {}
        with suppress(ConnectionError):
            while await news.wait():
                async with self._turn:  # one browser for each turn of the loop, so that a tray is heard in between
                    await asyncio.sleep(0)
                if sent.get("state") is not self._latest["state"] and not still_allowed():
                    return
                news.clear()
                for kind, message in list(self._latest.items()):
                    if message and sent.get(kind) is not message:
                        sent[kind] = message
                        await socket.send_frame(message, WSMsgType.TEXT)

    def _greet(self) -> None:
        """Prepare the hello for a new service. Browsers that are connected start afresh when they get it."""
        service = self._companion.service
        hello = state.hello(service, self._pairs)
        self._latest = {"hello": msgspec.json.encode(hello), "state": b"", "frame": b""}
        self._stale, self._looked_ms = True, float("-inf")
        service.listeners.append(self._note_change)

    def _note_change(self) -> None:
        self._stale = True
