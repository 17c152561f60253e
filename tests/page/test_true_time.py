"""A run that a phone times has its true time, whatever sleeps or restarts meanwhile."""

import asyncio
from itertools import product

import pytest
from playwright.async_api import expect

from companion.records.store import Store
from companion.service.service import Service
from companion.service.timeline import Clocks
from tests.cases import slow_except
from tests.page.conftest import CATCH_UP
from tests.sites import site_for
from tests.table.helpers import restart, sleep


class Run:
    """A phone that times a run, at home or as an event's table, and the laptop that serves it."""

    def __init__(self, visitor, folder, serve):
        self.visitor, self.page, self.rig, self.folder, self.serve = visitor, visitor.page, visitor.rig, folder, serve
        self.number = None

    @property
    def served(self):
        site = self.visitor.site
        return site.event.phones.served[self.number] if self.number else site._table

    service = property(lambda self: self.served.companion.service)

    async def join_an_event(self, game="time"):
        async def post(path, **body):
            return await (await self.page.request.post(str(self.visitor.server.make_url(path)), data=body)).json()

        await post("/api/event", do="open", terms={"rules": {"game": game, "seconds": 30}})
        path = (await post("/api/event/phone", device="device-1"))["path"]
        self.number = int(path.split("/")[2])
        await self.page.goto(str(self.visitor.server.make_url(path)))
        await self.wait(0)
        await self.wait(2000)

    async def wait(self, duration_ms):
        self.rig.run_for(duration_ms)
        await asyncio.wrap_future(self.service.writer.written)
        self.served.feed.pump(now=True)
        table, moves = self.service.table, self.service.presenter.moves_shown
        await self.page.evaluate(CATCH_UP, [self.rig.now_ms, table.now_ms, table.token, moves])

    async def start(self, played_ms=5000):
        async with self.page.expect_response("**/api/command"):
            await self.visitor.button("Start").click()
        self.go_ms = self.rig.now_ms + 3000
        await self.wait(3000 + played_ms)

    async def sleep_until(self, played_ms, phone_too=False):
        """The laptop does nothing. On the phone time passes, for its calendar alone if it sleeps too."""
        sleep(self.rig, duration_ms := self.go_ms + played_ms - self.rig.now_ms)
        await self.page.evaluate(
            "([ms, slept]) => { sessionStorage.tableMs = window.tableMs = ms; window.sleptMs += slept; }",
            [self.rig.now_ms, duration_ms * phone_too],
        )

    async def shut_down(self):
        self.port = self.visitor.server.port
        await self.visitor.server.close()
        self.rig.service.close()
        await expect(self.page.locator("#offline")).to_be_visible()

    async def boot(self):
        """The laptop's clock begins anew."""
        rig, booted_ms = self.rig, self.rig.now_ms
        rig.platform = rig.platform._replace(clocks=Clocks(lambda: rig.now_ms - booted_ms, lambda: True))
        restart(rig, Store(self.folder / "records.sqlite3"))
        await self.page.evaluate("(ms) => { sessionStorage.tableMs = window.tableMs = ms; }", rig.now_ms)
        self.visitor.site = site_for(rig.service, self.folder)
        self.visitor.server = await self.serve(self.visitor.site.app, port=self.port)

    async def stop(self):
        await self.page.touchscreen.tap(40, 300)

    async def stored(self):
        await self.page.wait_for_function("() => localStorage[`stops 1 ${location.pathname}`] === '[]'")
        for _ in range(3):
            await self.wait(500)
        result = self.service.view.result
        [time_ms] = result.scores.values()
        [board] = (await self.get("/api/records/kinds"))["kinds"]
        assert [it["best"] for it in await self.get("/api/records/leaderboard", board=board["id"])] == [time_ms]
        exported = await self.get("/api/records/export", format="json", guests="true")
        assert [(it["score"], it["category"]) for it in exported["runs"]] == [(time_ms, "stopwatch")]
        if self.number:
            [board] = self.visitor.site.event.session.host.public_topics.leaderboards
            assert [run.time_ms for run in board.leaders] == [time_ms]
            assert [it["time_ms"] for it in (await self.get("/api/event/export", format="json"))["runs"]] == [time_ms]
        return time_ms, list(result.marks)

    async def get(self, path, **query):
        return await (await self.page.request.get(str(self.visitor.server.make_url(path)), params=query)).json()


PLACES = HOME, EVENT = "at home", "at an event"


@pytest.fixture
async def run(place, visit, data_folder, aiohttp_server):
    visitor = await visit((360, 640), tray="none", records=data_folder / "records.sqlite3")
    run = Run(visitor, data_folder, aiohttp_server)
    if place == EVENT:
        await run.join_an_event()
    await run.start()
    return run


@pytest.mark.parametrize(("place", "phone_too"), slow_except(product(PLACES, [False, True]), (HOME, True)))
async def test_a_run_across_a_sleep_of_twelve_seconds(run, phone_too):
    await run.sleep_until(17_000, phone_too)
    await run.visitor.sees("#timer", "0:17.0")
    await run.wait(6600)
    await run.stop()
    assert await run.stored() == (23_600, [])


@pytest.mark.parametrize("place", slow_except(PLACES, EVENT))
async def test_a_stop_made_during_a_sleep_that_outlasts_every_deadline(run):
    awake = asyncio.Event()
    await run.page.route("**/api/command", lambda route: route.continue_() if awake.is_set() else route.abort())
    await run.sleep_until(23_600)
    await run.stop()
    await run.sleep_until(600_000)
    await run.wait(1000)
    awake.set()
    assert await run.stored() == (23_600, [])


@pytest.mark.parametrize(
    ("place", "killed", "back"),
    slow_except(
        [(place, *it) for place in PLACES for it in [(False, "before"), (True, "reloaded"), (True, "after")]],
        (HOME, True, "reloaded"),
        (EVENT, True, "after"),
    ),
)
async def test_a_run_across_a_restart(run, monkeypatch, killed, back):
    """The page is `back` before the stop or after it."""
    with monkeypatch.context() as patch:
        if killed:
            patch.setattr(Service, "close", lambda service: service.writer.close())
        await run.shut_down()
    await run.sleep_until(20_600 if back == "after" else 17_100)
    if back == "after":
        await run.stop()
    if back == "reloaded":
        address = run.page.url
        await run.page.route("**/blank", lambda route: route.fulfill(body=""))
        await run.page.goto(address + "blank")
    await run.boot()
    if back == "reloaded":
        await run.page.goto(address)
    if back != "after":
        await expect(run.page.locator("#offline")).to_be_hidden()
        await run.visitor.sees("#timer", "0:18.6")
        await run.wait(2000)
        await run.stop()
    assert await run.stored() == (20_600, [])


@pytest.mark.parametrize("played_ms", slow_except([-1000, 5000], 5000))
async def test_an_events_countdown_runs_on_across_a_restart(visit, data_folder, aiohttp_server, played_ms):
    visitor = await visit((360, 640), tray="none", records=data_folder / "records.sqlite3")
    run = Run(visitor, data_folder, aiohttp_server)
    await run.join_an_event("countdown")
    await run.start(played_ms)
    await run.shut_down()
    await run.sleep_until(9000)
    await run.boot()
    await expect(run.page.locator("#offline")).to_be_hidden()
    await run.wait(0)
    game = run.service.table.game
    assert (game.time.paused, run.service.view.result.marks) == (False, [])
    assert run.service.view.clock.at(run.service.table.now_ms) == pytest.approx(30_000 - 10_500, abs=50)
