"""Phones as tables, through the routes that their pages use."""

import asyncio
from contextlib import AsyncExitStack

import pytest
from aiohttp.test_utils import TestClient, TestServer

from companion.event import phones
from companion.event.station import ABANDONED_MS, SHOWN_MS
from companion.records.store import Store, records_path
from tests.boards import SMALL
from tests.sites import site_for
from tests.table.helpers import sleep

FULL = len(SMALL.pieces)


class Handset:
    def __init__(self, laptop, path):
        self.laptop, self.path, self.number = laptop, path, int(path.split("/")[2])

    table = property(lambda self: self.laptop.site.event.phones.served[self.number].companion.service.table)

    async def open_page(self):
        self.socket = await self.laptop.client.ws_connect(self.path + "api/live")
        await self.socket.receive()

    async def close_page(self):
        await self.socket.close()
        while self.laptop.site.event.phones.is_attended(self.number):
            await asyncio.sleep(0)

    async def strip(self):
        return (await self.laptop.ask(self.path + "api/event/table"))["table"]

    async def do(self, command, **fields):
        return await self.laptop.ask(self.path + "api/command", do=command, **fields)

    async def sign(self, name):
        await self.laptop.ask(self.path + "api/event", do="sign", name=name, ticket=(await self.strip())["ticket"])

    async def stop_at(self, clock_ms):
        """The command, for sending now or later."""
        seen, table = (await self.laptop.ask(self.path + "api/state"))["seen"], self.table
        return {"t_ms": round(table.game.time.go_ms + clock_ms), "epoch": table.timeline.epoch, "seen": seen}


class Laptop:
    def __init__(self, make_rig, folder):
        self.make_rig, self.folder, self.running = make_rig, folder, AsyncExitStack()

    host = property(lambda self: self.site.event.session.host)

    async def start(self):
        self.rig = self.make_rig(tray="none", store=Store(records_path(self.folder, simulated=True)))
        self.site = site_for(self.rig.service, self.folder)
        self.client = await self.running.enter_async_context(TestClient(TestServer(self.site.app)))

    async def restart(self):
        await self.running.aclose()
        self.rig.service.close()
        self.rig.service.close = lambda: None
        await self.start()

    async def ask(self, path, **body):
        response = await (self.client.post(path, json=body) if body else self.client.get(path))
        assert response.ok, await response.text()
        return await response.json()

    async def do(self, command, **fields):
        await self.ask("/api/event", do=command, **fields)

    async def wait(self, duration_ms):
        for step_ms in (duration_ms, 500, 500):  # each phone's disk gets its turn in between
            self.rig.run_for(step_ms)
            for served in self.site.event.phones.served.values():
                await asyncio.wrap_future(served.companion.service.writer.written)

    async def open(self, count, game="time", seconds=20):
        await self.do("open", terms={"rules": {"game": game, "seconds": seconds, "goal": 0}})
        return [await self.add_phone(f"device-{number}") for number in range(count)]

    async def add_phone(self, device):
        phone = Handset(self, (await self.ask("/api/event/phone", device=device))["path"])
        await phone.open_page()
        await self.wait(1000)
        return phone

    def leaders(self):
        boards = self.host.public_topics.leaderboards
        return [(run.place, run.name, run.pieces, run.time_ms) for board in boards for run in board.leaders]


@pytest.fixture
async def laptop(make_rig, data_folder):
    laptop = Laptop(make_rig, data_folder)
    await laptop.start()
    yield laptop
    await laptop.running.aclose()


async def test_each_phone_is_a_table_of_its_own_and_keeps_it_across_a_restart(laptop):
    one, two = await laptop.open(2)
    assert (one.path, two.path) == ("/table/101/", "/table/102/")
    await one.sign("Zoë")
    await one.do("start")
    await laptop.wait(12_000)
    await one.do("finish", **await one.stop_at(8120))
    await laptop.restart()
    await laptop.wait(1000)
    assert (await laptop.add_phone("device-1")).path == two.path
    assert [(await it.strip())["player"] for it in (one, two)] == ["Ticket P1-2", "Ticket P2-1"]
    assert laptop.leaders() == [(1, "Zoë", FULL, 8120)]
    assert laptop.rig.service.writer.recent == []
    assert (await laptop.client.get("/table/101")).url.path == one.path


async def test_equal_counts_tie_however_early_the_clock_was_stopped(laptop):
    handsets = await laptop.open(3, "countdown", 10)
    for phone in handsets:
        await phone.do("start")
    await laptop.wait(9000)
    await handsets[1].do("finish", **await handsets[1].stop_at(6000))
    await laptop.wait(5000)
    for phone, count in zip(handsets, (4, 4, 3), strict=True):
        await phone.do("answer", choice=count)
    await laptop.wait(0)
    assert [(place, pieces) for place, _, pieces, _ in laptop.leaders()] == [(1, 4), (1, 4), (3, 3)]
    assert not laptop.host.public_topics.leaderboards[0].leaders[0].timed


async def test_a_knockout_starts_together_and_a_run_that_is_given_up_loses(laptop):
    one, two = await laptop.open(2)
    await laptop.do("enqueue", names=["Zoë", "Noor"])
    await laptop.do("draw", entrants=[1, 2])
    await laptop.do("call", who="knockout")
    await laptop.wait(0)
    assert [(await it.strip())["player"] for it in (one, two)] == ["Zoë", "Noor"]  # and nobody is sent to the laptop
    await laptop.do("start")
    await laptop.wait(13_000)
    assert len({it.table.now_ms - it.table.game.time.go_ms for it in (one, two)}) == 1
    await one.do("act", action="stop")
    await laptop.wait(5000)
    await two.do("finish", **await two.stop_at(12_000))
    await laptop.wait(0)
    assert (laptop.host.public_topics.bracket.champion, laptop.leaders()) == ("Noor", [(1, "Noor", FULL, 12_000)])
    assert (await one.strip())["result"]["gave_up"]


@pytest.mark.parametrize("how", ["finish", "give up"])
async def test_a_run_of_under_five_seconds_is_no_run_and_its_player_keeps_their_turn(laptop, how):
    (phone,) = await laptop.open(1)
    await phone.sign("Zoë")
    await phone.do("start")
    await laptop.wait(5000)
    await (phone.do("finish", **await phone.stop_at(2000)) if how == "finish" else phone.do("act", action="stop"))
    await laptop.wait(0)
    strip = await phone.strip()
    assert (strip["activity"], strip["player"], strip["ticket"]) == ("ready", "Zoë", 1)
    assert laptop.host.event.runs.all() == []


@pytest.mark.parametrize("delay", ["past the limit", "past the result", "into the next run", "past a restart"])
async def test_a_stop_that_arrives_late_counts_with_its_true_time(laptop, delay):
    (phone,) = await laptop.open(1)
    await phone.sign("Zoë")
    await phone.do("start")
    stop = await phone.stop_at(15_340)
    await laptop.wait(24_000)
    assert (await phone.strip())["result"]["gave_up"]
    if delay != "past the limit":
        await laptop.wait(SHOWN_MS)
    if delay == "past a restart":
        await laptop.restart()
    if delay == "into the next run":
        await phone.do("start")
    assert ["stale" in await phone.do("finish", **stop) for _ in range(2)] == [False, True]
    await laptop.wait(0)
    assert laptop.leaders() == [(1, "Zoë", FULL, 15_340)]
    assert (phone.table.game.phase == "playing") == (delay == "into the next run")
    await laptop.restart()
    assert laptop.leaders() == [(1, "Zoë", FULL, 15_340)]


@pytest.mark.parametrize("wait_ms", [0, ABANDONED_MS, ABANDONED_MS + SHOWN_MS])
async def test_a_stop_that_is_made_while_the_laptop_is_down_counts(laptop, wait_ms):
    (phone,) = await laptop.open(1)
    await phone.do("start")
    await laptop.wait(9000)
    stop = await phone.stop_at(15_340)
    await laptop.restart()
    await laptop.wait(0)
    await laptop.ask(phone.path + "api/command", do="act", action="pause")  # as a restart does, a moment later
    await laptop.wait(wait_ms)
    await laptop.wait(SHOWN_MS * (wait_ms > ABANDONED_MS))
    await phone.do("finish", **stop)
    await laptop.wait(0)
    assert laptop.leaders() == [(1, "Ticket P1-1", FULL, 15_340)]


async def test_a_stop_after_the_time_allowed_does_not_count(laptop):
    (phone,) = await laptop.open(1)
    await phone.do("start")
    stop = await phone.stop_at(20_500)
    await laptop.wait(25_000 + SHOWN_MS)
    await phone.do("finish", **stop)
    await laptop.wait(0)
    assert (laptop.leaders(), laptop.host.event.runs.count()) == ([], 1)


async def test_a_phone_that_is_away_is_called_to_no_heat_and_its_count_waits_for_it(laptop):
    away, here = await laptop.open(2, "countdown", 5)
    await away.do("start")
    await away.close_page()
    await laptop.wait(ABANDONED_MS + 20_000)
    await laptop.do("call", who="anyone")
    assert laptop.host.event.heats.current.tables == [here.number]
    await away.open_page()
    await laptop.wait(1000)
    await away.do("answer", choice=5)
    await laptop.wait(0)
    assert laptop.leaders() == [(1, "Ticket P1-1", 5, 5000)]


async def test_a_count_is_not_given_up_on_while_the_laptop_sleeps(laptop):
    [phone] = await laptop.open(1, "countdown", 10)
    await phone.do("start")
    await laptop.wait(5000)
    sleep(laptop.rig, 2 * ABANDONED_MS)
    await laptop.wait(1000)
    await phone.do("answer", choice=4)
    await laptop.wait(0)
    assert [pieces for _, _, pieces, _ in laptop.leaders()] == [4]


async def test_a_dismissed_phone_leaves_its_results_and_its_player_goes_back_to_the_queue(laptop):
    one, _ = await laptop.open(2)
    await one.do("start")
    await laptop.wait(10_000)
    await laptop.do("enqueue", names=["Zoë", "Noor"])
    await laptop.do("call", who="queue")
    await one.do("finish", **await one.stop_at(7000))
    for _ in range(2):
        await laptop.do("dismiss", table=one.number)
    await laptop.restart()
    assert (laptop.leaders(), laptop.host.public_topics.event.queue) == ([(1, "Ticket P1-1", FULL, 7000)], ["Noor"])
    assert (await laptop.client.post(one.path + "api/command", json={"do": "start"})).status == 410
    assert (await laptop.client.get(one.path)).url.path == "/event"
    assert (await laptop.add_phone("another device")).number == 103


async def test_phones_are_limited_and_play_only_in_an_open_event(laptop, monkeypatch):
    async def refusal(path, **body):
        return (await (await laptop.client.post(path, json=body)).json())["error"]

    assert "No event is open" in await refusal("/api/event/phone", device="too early")
    (phone,) = await laptop.open(1)
    monkeypatch.setattr(phones, "MAX_PHONES", 1)
    assert "At most 1 phones" in await refusal("/api/event/phone", device="one too many")
    await laptop.do("close")
    await laptop.wait(0)
    assert "open an event" in await refusal(phone.path + "api/command", do="start")
    await laptop.open(0)
    await laptop.wait(0)
    assert (await phone.strip())["activity"] == "ready"


async def test_a_phones_run_goes_on_while_the_host_deletes_a_player(laptop):
    (phone,) = await laptop.open(1)
    await phone.do("start")
    await laptop.wait(10_000)
    session = laptop.site.event.session
    await laptop.do("enqueue", names=["Somebody"])
    await laptop.ask("/api/records/players", do="delete", player=1)
    await laptop.ask("/api/event")
    await phone.do("finish", **await phone.stop_at(7000))
    await laptop.wait(0)
    assert laptop.site.event.session is not session
    assert [board.category for board in laptop.host.public_topics.leaderboards] == ["stopwatch"]
