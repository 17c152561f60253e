"""The play page and the replay beside Records, in a real browser at the size of a phone."""

from playwright.async_api import expect

from companion.games.core.setup import players_named
from companion.records.mending import RunChange
from companion.service.commands import Choose, Tap
from tests.page.test_stopwatch_page import PHONE, run_for


async def change(visitor, seat, do, to=""):
    writer = visitor.rig.service.writer
    writer.change(RunChange(writer.recent[0].id, seat, do, to)).result()
    await visitor.wait()


async def test_each_of_two_players_has_their_own_best_and_a_correction_reaches_the_table(visit, data_folder):
    visitor = await visit(PHONE, tray="none", records=data_folder / "records.sqlite3")
    for times_ms in ((7000, 9000), (8000, 8500)):
        Choose("time", players_named(["Ann", "Bo"])).run(visitor.rig.service)
        await visitor.wait()
        for played_ms in times_ms:
            await visitor.press("Start")
            await run_for(visitor, played_ms)
            await visitor.sends(visitor.page.touchscreen.tap(40, 300))
        await visitor.sees("#best", f"Bo's best{times_ms[1] / 1000:.2f} s")
    await visitor.sees("#instruction", "A new best for Bo!")
    await change(visitor, 1, "correct", "6.5")
    for selector, text in (("#headline", "Bo wins."), ("#players", "Bo ★"), ("#timer", "0:06.50"), ("#best", "6.50")):
        await visitor.sees(selector, text)
    await change(visitor, 1, "strike")
    await visitor.sees("#best", "Bo's best9.00 s")
    await expect(visitor.page.locator("#instruction")).not_to_contain_text("new best")

    Choose("tournament", players_named(["Ann", "Bo"])).run(visitor.rig.service)
    await visitor.wait()
    await visitor.press("Start")
    await run_for(visitor, 12_000)
    await visitor.sends(visitor.page.locator('[data-stop="Bo"]').tap())
    visitor = await visit(PHONE, tray="none", records=data_folder / "records.sqlite3")
    await visitor.sees("#recent", "Ann \N{EN DASH} · Bo 12.00 s ★")
    await visitor.sees("#recent", "Bo \N{EN DASH}Time")


async def test_a_replay_says_when_the_records_differ(visit, data_folder):
    visitor = await visit(PHONE, tray="none", records=data_folder / "records.sqlite3")
    page, service = visitor.page, visitor.rig.service
    Choose("time", players_named(["Ann"]), input="tap").run(service)
    service.table.start(service.table.now_ms)
    await run_for(visitor, 9000)
    while spots := visitor.game.playable("Ann"):
        Tap(spots[0].slot).run(service)
    await visitor.wait()
    replay = page.locator("#recent [data-game]")
    await replay.dispatch_event("click")
    await expect(page.locator("#replay-call")).to_be_visible()
    await expect(page.locator("#dialog .notice")).to_have_count(0)
    await page.keyboard.press("Escape")
    await change(visitor, 0, "correct", "11")
    await visitor.sees("#recent", "11.00 s")
    await replay.dispatch_event("click")
    await visitor.sees("#dialog .notice", "The records now say: Ann 11.00 s")
    await visitor.sees("#replay-call", "9.00 s · Pajaggle!")
