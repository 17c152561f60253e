"""A real companion with no sensors, worked through its routes, on a clock that the test advances."""

from contextlib import AsyncExitStack
from datetime import UTC, datetime
from random import Random

import msgspec
from aiohttp.test_utils import TestClient, TestServer

from companion.base.settings import LedSettings
from companion.base.workers import InlineWorker
from companion.event.messages import UP, account
from companion.games.core.moves import Spot
from companion.records.store import Store, records_path
from companion.records.writer import RecordWriter
from companion.service.outputs.outputs import Outputs, layout_for
from companion.service.service import Service
from companion.service.table import Table
from companion.service.timeline import SLEEP_MS, Clocks, Timeline
from tests.boards import SMALL
from tests.sites import site_for


class Clock:
    ms = 1_700_000_000_000

    def time_ns(self):
        return self.ms * 10**6

    def date(self, ms=None):
        return datetime.fromtimestamp((ms or self.ms) // 1000, UTC)


class Household:
    def __init__(self, folder, clock):
        self.folder, self.clock, self._running = folder, clock, AsyncExitStack()
        folder.mkdir()

    async def start(self):
        self.store, leds = Store(records_path(self.folder, simulated=False)), LedSettings()
        writer, timeline = RecordWriter(self.store, InlineWorker()), Timeline(Clocks(lambda: self.clock.ms, bool))
        timeline.tell_date(self.clock.date())
        table = Table(SMALL, [], writer, timeline, Random(0), simulated=False)
        outputs = Outputs(layout_for(SMALL, leds), leds)
        self.service = Service(table, outputs, writer, None, InlineWorker(), power_off=lambda: None)
        self._running.callback(self.service.close)
        self.site = site_for(self.service, self.folder)
        self.site.event.phones.is_attended = lambda table: True
        self.client = await self._running.enter_async_context(TestClient(TestServer(self.site.app)))

    async def stop(self):
        await self._running.aclose()

    host = property(lambda self: self.site.event.open_session().host)

    async def get(self, path):
        response = await self.client.get(path)
        assert response.ok, await response.text()
        return await response.read()

    async def post(self, path, **body):
        response = await self.client.post(path, json=body)
        assert response.ok, await response.text()
        return await response.json()

    def wait(self, duration_ms=0, ticks=4):
        for step_ms in (duration_ms, *[300] * ticks):
            self.clock.ms += step_ms
            self.service.tick()

    async def play(self, times, path="/", table=None):
        """Start the game that is set up, and stop the stopwatch for each player in turn. It gives the game's id."""
        table = table or self.service.table
        table.timeline.tell_date(self.clock.date())
        for player, time in times:
            await self.post(path + "api/command", do="start")
            self.wait(ticks=2)
            game_id, stop_ms = table.saved.id, round(table.game.time.go_ms + time)
            while left_ms := stop_ms - table.now_ms:  # a tapped game would take a long step for a sleep
                self.wait(left_ms if table.game.on_stopwatch else min(left_ms, SLEEP_MS), ticks=0)
            if table.game.on_stopwatch:
                stop = {"t_ms": stop_ms, "epoch": table.timeline.epoch, "player": player}
                await self.post(path + "api/command", do="finish", **stop)
            while table.game.phase == "playing":
                self.service.controls.tap(Spot(0, table.game.playable(player)[0].slot), None)
            self.wait()
        return game_id

    def hear(self, table, report):
        """As from a Pi, through the broker."""
        self.host.receive(UP + account(table), msgspec.json.encode(report))
        self.site.event.work()
        self.wait()
