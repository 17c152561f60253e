"""The referees of the phones that are tables at an event. They outlive a change of the host's own board."""

import asyncio
from collections.abc import Collection
from random import Random

from aiohttp import web

from companion.base.computer import knows_the_date
from companion.base.settings import LedSettings
from companion.base.workers import InlineWorker
from companion.program.running import Companion
from companion.service.outputs.outputs import Outputs, layout_for
from companion.service.service import Service
from companion.service.table import Table
from companion.service.timeline import Clocks, Timeline
from companion.web.access import Pairing
from companion.web.served_table import ServedTable
from hardware.base.board import Board


class PhoneTables:
    """Gives each phone an ordinary service with no sensors and no outputs, on the host's records."""

    def __init__(self, host: Companion, pairing: Pairing | None, app: web.Application) -> None:
        self._host, self._pairing, self._app = host, pairing, app
        self.served: dict[int, ServedTable] = {}
        self._goodbyes: set[asyncio.Task[None]] = set()

    def service(self, table: int) -> Service:
        """A phone's service. An idle one is started afresh if the host has changed to another board."""
        board = self._host.board_in_use()
        if served := self.served.get(table):
            present, writer = served.companion.service.table, served.companion.service.writer
            if writer is not self._host.service.writer or (present.board.key != board.key and present.saved is None):
                self._close(table)
        if table not in self.served:
            self.served[table] = ServedTable(Companion(lambda: (self._start(board, table), None)), self._pairing)
        return self.served[table].companion.service

    def is_attended(self, table: int) -> bool:
        return self.served[table].open_pages > 0

    def tick(self) -> None:
        for served in self.served.values():
            served.companion.tick()

    def pump(self) -> None:
        for served in self.served.values():
            served.feed.pump()

    def keep_only(self, tables: Collection[int]) -> None:
        for table in self.served.keys() - tables:
            self._close(table)

    async def close_pages(self, app: web.Application) -> None:
        await asyncio.gather(*(served.feed.close(app) for served in self.served.values()))

    def _start(self, board: Board, station: int) -> Service:
        writer, leds = self._host.service.writer.shared(), LedSettings()
        timeline = Timeline(Clocks(self._host.service.now_ms, knows_the_date))
        table = Table(board, [], writer, timeline, Random(), simulated=False, station=station)
        outputs = Outputs(layout_for(board, leds), leds)
        return Service(table, outputs, writer, None, InlineWorker(), power_off=lambda: None)

    def _close(self, table: int) -> None:
        served = self.served.pop(table)
        served.companion.service.close()
        self._goodbyes.add(goodbye := asyncio.create_task(served.feed.close(self._app)))
        goodbye.add_done_callback(self._goodbyes.discard)
