from pathlib import Path

from aiohttp import web


class EditorRoutes:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def routes(self) -> list[web.RouteDef]:
        return []
