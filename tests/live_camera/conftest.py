import pytest

from tests.live_camera.home import Home
from tests.live_camera.owner import Owner


@pytest.fixture
async def make_home(data_folder, monkeypatch, aiohttp_server):
    homes = []

    async def make(**options):
        homes.append(await Home(data_folder, monkeypatch, aiohttp_server, **options).start())
        return homes[-1]

    yield make
    for home in homes:
        await home.stop()


@pytest.fixture
def come_home(make_home, browser):
    errors = []

    async def come(size=(1280, 720), **options):
        home = await make_home(**options)
        page = await browser.new_page(viewport={"width": size[0], "height": size[1]}, has_touch=True)
        page.set_default_timeout(30_000)
        page.on("pageerror", lambda error: errors.append(error.stack))
        await page.goto(str(home.url))
        return Owner(page, home)

    yield come
    assert errors == []
