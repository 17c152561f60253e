"""Browsers that watch the page's feed, from a process of their own."""

import asyncio
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from subprocess import PIPE, Popen

import aiohttp

NICENESS = 19  # real browsers run on other devices, and take no processor from the table


@contextmanager
def watching(port: int, count: int) -> Iterator[Callable[[], list[int]]]:
    """Start the browsers. Gives a call that waits for the service to end, and says how many states each got."""
    with Popen([sys.executable, "-m", __name__, str(port), str(count)], stdout=PIPE, text=True) as process:
        try:
            yield lambda: [int(word) for word in process.communicate()[0].split()]
        finally:
            process.kill()


async def _watch(session: aiohttp.ClientSession, port: str) -> int:
    async with session.ws_connect(f"ws://127.0.0.1:{port}/api/live") as socket:
        return sum(['"type":"state"' in str(message.data)[:20] async for message in socket])


async def _watch_all(port: str, count: str) -> list[int]:
    async with aiohttp.ClientSession() as session:
        return await asyncio.gather(*(_watch(session, port) for _ in range(int(count))))


if __name__ == "__main__":
    os.setpriority(os.PRIO_PROCESS, 0, NICENESS)
    print(*asyncio.run(_watch_all(*sys.argv[1:])))
