"""Runs a table for many simulated hours, and prints the process's memory after each.

The real firmware, link, detector, referee, records and page run on a clock that leaps ahead. A game of Time is played
every quarter of an hour, each with a browser of its own. Between games the tray scans only four times a second.
"""

import asyncio
import gc
import os
import sys
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import aiohttp
import click
import psutil

from companion.bench.films import LEAD_IN_MS, SCAN_MS, SETTLE_MS, fill_briskly
from companion.program.running import Companion
from companion.records.store import Store, records_path
from companion.service.timeline import Clocks
from companion.simulation.rig import Rig
from companion.web.app import Site
from companion.web.connection_limiter import ConnectionLimiter
from companion.web.server import listen
from hardware.base.pajaggle.builtin import builtin_board

GAMES_AN_HOUR, STILL_SCAN_MS, TICK_MS = 4, 250, 20
HOUR_MS = 3_600_000


class Hour(NamedTuple):
    games: int  # finished so far
    mib: float
    blocks: int  # that Python has allocated


class Day:
    def __init__(self, folder):
        self.now_ms = self._ticked_ms = 0.0
        store, clocks = Store(records_path(folder, simulated=True)), Clocks(lambda: self.now_ms, lambda: True)
        self.rig = Rig(builtin_board(), store=store, clocks=clocks)
        self.site = Site(Companion(lambda: (self.rig.service, None)), None, folder)

    async def run_to(self, end_ms, scan_ms=SCAN_MS):
        service = self.rig.service
        while self.now_ms < end_ms:
            self.now_ms += scan_ms
            self.rig.step()
            if self.now_ms - self._ticked_ms < TICK_MS:
                service.pico_connections.poll()
            else:
                self._ticked_ms = self.now_ms
                service.tick()
                self.site.feed.pump()
                await asyncio.sleep(0)

    async def play(self, url):
        async def watch(socket):
            async for _ in socket:
                pass

        world = self.rig.worlds[0]
        async with aiohttp.ClientSession(url, raise_for_status=True) as session, session.ws_connect("/api/live") as ws:
            watching = asyncio.create_task(watch(ws))
            await self.run_to(world.dump(self.now_ms) + SETTLE_MS)
            await session.post("/api/command", json={"do": "start"})
            await self.run_to(fill_briskly(world, self.now_ms + LEAD_IN_MS))
            await session.get("/api/records/profile?kind=1&player=1")
            watching.cancel()
        world.truth.clear()  # the simulator's own diary
        return self.rig.service.view.result.finished


async def soak(hours, tell=lambda hour: None):
    found, games = [], 0
    with TemporaryDirectory() as folder, listen(0, lan=False) as listener:
        day, url = Day(Path(folder)), f"http://127.0.0.1:{listener.getsockname()[1]}"
        with closing(day.rig):
            async with ConnectionLimiter(lambda: day.now_ms).open(day.site.app, listener):
                for game in range(1, hours * GAMES_AN_HOUR + 1):
                    games += await day.play(url)
                    await day.run_to(game * HOUR_MS / GAMES_AN_HOUR, STILL_SCAN_MS)
                    if game % GAMES_AN_HOUR == 0:
                        gc.collect()
                        found.append(Hour(games, psutil.Process().memory_info().rss / 2**20, sys.getallocatedblocks()))
                        tell(found[-1])
    return found


@click.command(help=__doc__)
@click.option("--hours", default=24, show_default=True)
def main(hours):
    asyncio.run(soak(hours, lambda hour: print(f"{hour.games:4} games {hour.mib:6.1f} MiB {hour.blocks} blocks")))


if __name__ == "__main__":
    main()
