import asyncio
import socket
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, closing
from dataclasses import dataclass

from aiohttp import web
from aiohttp.typedefs import Handler

MAX_CONNECTIONS = 500
PATIENCE_MS = 20_000  # for a request's whole head, and for any progress with its body or its answer
REQUEST_MS = 600_000
FULL = f"At most {MAX_CONNECTIONS} connections can be open at once.".encode()
REFUSAL = b"HTTP/1.1 503 Service Unavailable\r\nConnection: close\r\nContent-Length: %d\r\n\r\n%s" % (len(FULL), FULL)


@dataclass
class Visit:
    """One open connection, and when it last made progress."""

    transport: asyncio.Transport
    since_ms: float  # idle, or without progress
    request: web.Request | None = None
    ends_ms: float = float("inf")
    progress: tuple[int, int] | None = None

    def is_overdue(self, now_ms: float) -> bool:
        if self.request is not None:
            body, unsent = self.request.content, self.transport.get_write_buffer_size()
            if (body.is_eof() and not unsent) or self.progress != (body.total_bytes, unsent):
                self.since_ms, self.progress = now_ms, (body.total_bytes, unsent)
        return now_ms >= min(self.since_ms + PATIENCE_MS, self.ends_ms)


class ConnectionLimiter:
    """Limits the open connections, and hangs up on those that are idle, slow or stuck."""

    def __init__(self, now_ms: Callable[[], float]) -> None:
        self._now_ms = now_ms
        self.visits: dict[web.RequestHandler, Visit] = {}

    @asynccontextmanager
    async def open(self, app: web.Application, listener: socket.socket) -> AsyncIterator[None]:
        loop, runner = asyncio.get_running_loop(), web.AppRunner(app, shutdown_timeout=1)
        app.middlewares.insert(0, self._attend)
        await runner.setup()
        try:
            with closing(await loop.create_server(lambda: _Connection(self, runner), sock=listener)):
                yield
        finally:
            await runner.cleanup()

    def sweep(self) -> None:
        now_ms = self._now_ms()
        for connection, visit in list(self.visits.items()):
            if visit.is_overdue(now_ms):
                self._hang_up(connection)

    def admit(self, connection: web.RequestHandler, transport: asyncio.Transport) -> None:
        """Let a new connection in. If there are too many, the one that has been idle longest makes room."""
        if len(self.visits) >= MAX_CONNECTIONS:
            idle = [other for other, visit in self.visits.items() if visit.request is None]
            if not idle:
                transport.write(REFUSAL)
                return transport.close()
            self._hang_up(min(idle, key=lambda other: self.visits[other].since_ms))
        self.visits[connection] = Visit(transport, self._now_ms())
        return None

    def _hang_up(self, connection: web.RequestHandler) -> None:
        self.visits.pop(connection).transport.abort()

    @web.middleware
    async def _attend(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        visit, answering = self.visits.get(request.protocol), asyncio.current_task()
        if visit and answering:

            def rest(_: object) -> None:
                visit.request, visit.since_ms, visit.ends_ms = None, self._now_ms(), float("inf")

            watching = "Upgrade" in request.headers
            visit.request, visit.since_ms = request, self._now_ms()
            visit.ends_ms = float("inf") if watching else self._now_ms() + REQUEST_MS
            answering.add_done_callback(rest)
        try:
            return await handler(request)
        except ConnectionError:
            raise web.HTTPRequestTimeout from None  # a visitor who left is nothing for the log


class _Connection(web.RequestHandler):
    def __init__(self, limiter: ConnectionLimiter, runner: web.AppRunner) -> None:
        assert runner.server
        super().__init__(runner.server, loop=asyncio.get_running_loop(), access_log=None)  # type: ignore[arg-type]
        self._limiter = limiter

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        super().connection_made(transport)
        assert self.transport
        self._limiter.admit(self, self.transport)

    def connection_lost(self, exc: BaseException | None) -> None:
        self._limiter.visits.pop(self, None)
        super().connection_lost(exc)
