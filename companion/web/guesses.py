"""Slows down a device that guesses at keys or codes."""

from collections.abc import Callable

from aiohttp import web

MAX_WRONG, WINDOW_MS = 10, 60_000


class Guesses:
    """The recent wrong guesses at one secret. A page that keeps asking with one old key has guessed only once."""

    def __init__(self, now_ms: Callable[[], float]) -> None:
        self._now_ms = now_ms
        self._wrong: dict[tuple[str | None, int], float] = {}  # when each address made each guess

    def check(self, request: web.Request, guess: str, is_right: bool) -> bool:
        """Return `is_right`. After too many wrong guesses a right one is refused too, or it would stand out."""
        now_ms = self._now_ms()
        self._wrong = {made: at_ms for made, at_ms in self._wrong.items() if now_ms - at_ms < WINDOW_MS}
        if sum(address == request.remote for address, _ in self._wrong) >= MAX_WRONG:
            raise web.HTTPTooManyRequests(text="There were too many wrong tries. Wait a minute, and try again.")
        if not is_right:
            self._wrong[request.remote, hash(guess)] = now_ms
        return is_right
