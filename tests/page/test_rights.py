"""What each kind of device may do with each route."""

import pytest
from aiohttp import web

from tests.sites import site_for


async def test_the_site_does_not_start_with_a_route_that_declares_no_role(make_rig, aiohttp_server, data_folder):
    async def handler(request):
        return web.Response()

    app = site_for(make_rig(tray="none").service, data_folder).app
    app.add_routes([web.get("/api/new", handler)])
    with pytest.raises(LookupError, match=r"/api/new.*does not say who may use it"):
        await aiohttp_server(app)
