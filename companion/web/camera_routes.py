"""The camera's routes. They are the only way out for its pictures, and like all others need a paired device."""

import asyncio
from collections.abc import Callable
from concurrent.futures import BrokenExecutor
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import msgspec
from aiohttp import web

from companion.base.settings import set_board
from companion.base.workers import process_worker
from companion.boards.store import BoardStore
from companion.program.running import Companion
from companion.service.camera_choice import CameraChoice
from companion.service.inputs.camera import CameraInput
from companion.service.inputs.camera_watch import Sight
from companion.web.camera_messages import CameraList, CameraWanted, MappedBoard, MappingWanted, PlacedCorners
from companion.web.replies import STATIC, json_response
from companion.web.rights import OWNER, SCREEN
from hardware.base.errors import InputError
from hardware.base.extras import extra_command, missing_libraries
from hardware.vision.mapping import check_size

PICTURES = "companion.web.camera_pictures"  # named, so that OpenCV is loaded off the referee's thread, if at all
VIEW_LASTS_MS = 700
NO_PICTURE = "The camera has no picture just now."


class CameraRoutes:
    """Choosing a camera, setting it up, mapping a board with it, and its live picture."""

    def __init__(self, companion: Companion, folder: Path, changed: Callable[[], object]) -> None:
        self._companion, self._folder, self._changed = companion, folder, changed
        self._made: dict[str, tuple[float, asyncio.Task[Any]]] = {}  # shared by all the pages that are open
        self._empty: Sight | None = None  # of a board that is being mapped
        self._one_mapping = asyncio.Lock()
        companion.before_change.append(self._forget_pictures)

    def routes(self) -> list[web.RouteDef]:
        return [
            OWNER.get("/camera", self._page),
            SCREEN.get("/api/camera/on", self._is_on),
            OWNER.get("/api/camera/list", self._list),
            OWNER.post("/api/camera/choose", self._choose),
            OWNER.get("/api/camera/picture.jpg", self._whole_picture),
            OWNER.get("/api/camera/board.jpg", self._board_picture),
            OWNER.get("/api/camera/view", self._view),
            OWNER.post("/api/camera/corners", self._place_corners),
            OWNER.post("/api/camera/empty", self._take_empty),
            OWNER.post("/api/camera/map", self._map),
        ]

    async def _page(self, request: web.Request) -> web.FileResponse:
        return web.FileResponse(STATIC / "camera/camera.html")

    async def _is_on(self, request: web.Request) -> web.Response:
        camera = self._companion.service.camera
        return json_response({"on": bool(camera and camera.is_on)})

    async def _list(self, request: web.Request) -> web.Response:
        chosen = self._companion.cameras.real
        install = extra_command("camera") if missing_libraries("camera") else None
        return json_response(CameraList(await self._offered(), install, chosen.name if chosen else None))

    async def _offered(self) -> list[CameraChoice]:
        if missing_libraries("camera"):
            return []
        found = await asyncio.to_thread(_call, "hardware.drivers.camera", "find_cameras")
        return [*(CameraChoice(it.id, it.name) for it in found), *self._companion.cameras.stand_ins]

    async def _choose(self, request: web.Request) -> web.Response:
        wanted = msgspec.json.decode(await request.read(), type=CameraWanted).id
        try:
            if wanted is None:
                self._forget_pictures()
                self._companion.turn_camera_off()
            elif choice := next((it for it in await self._offered() if it.id == wanted), None):
                self._companion.use_camera(choice)
            else:
                raise InputError("That camera is no longer there. Check its cable, and look again.")
        finally:
            self._changed()
        return json_response({})

    async def _whole_picture(self, request: web.Request) -> web.Response:
        return _jpeg(await self._shared("whole_picture", 0, self._sight()))

    async def _board_picture(self, request: web.Request) -> web.Response:
        if (sight := self._sight()).corners is None:
            raise InputError(NO_PICTURE)
        return _jpeg(await self._shared("board_picture", 0, sight, self._camera().board))

    async def _view(self, request: web.Request) -> web.Response:
        return json_response(await self._shared("view_of", VIEW_LASTS_MS, self._sight(), self._camera().board))

    async def _place_corners(self, request: web.Request) -> web.Response:
        corners = msgspec.json.decode(await request.read(), type=PlacedCorners).corners
        camera = self._camera()
        camera.place_corners(corners)
        self._companion.cameras.choose(camera.choice)
        return json_response({})

    async def _take_empty(self, request: web.Request) -> web.Response:
        self._companion.refuse_during_a_game()
        self._empty = self._sight()
        return json_response({})

    async def _map(self, request: web.Request) -> web.Response:
        asked = msgspec.json.decode(await request.read(), type=MappingWanted)
        check_size(asked.size_mm)
        async with self._one_mapping:
            self._companion.refuse_during_a_game()
            if self._empty is None:
                raise InputError("Take the picture of the empty board first.")
            pictures = self._empty.picture, self._sight().picture if asked.solved else None
            name = asked.name.strip() or "My board"
            board, doubts = await asyncio.to_thread(_map_apart, *pictures, asked.corners, asked.size_mm, name)
            store = BoardStore(self._folder)
            board = await asyncio.to_thread(store.with_free_name, board)
            file = await asyncio.to_thread(store.add, board)
            self._companion.use_board(board)
            self._changed()
            await asyncio.to_thread(set_board, self._folder, file)
        return json_response(MappedBoard(board.name, board.summary, doubts))

    def _camera(self) -> CameraInput:
        if (camera := self._companion.service.camera) is None:
            raise InputError("The camera is off.")
        return camera

    def _sight(self) -> Sight:
        if (sight := self._camera().sight) is None:
            raise InputError(NO_PICTURE)
        return sight

    async def _shared(self, function: str, lasts_ms: float, sight: Sight, *more: object) -> Any:
        """However many pages ask, it is worked out once for each picture, and one at a time."""
        made = self._made.get(function)
        if made is None or (made[1].done() and sight.t_ms - made[0] > lasts_ms):
            work = asyncio.create_task(asyncio.to_thread(_call, PICTURES, function, sight, *more))
            made = self._made[function] = sight.t_ms, work
        return await asyncio.shield(made[1])

    def _forget_pictures(self) -> None:
        self._made, self._empty = {}, None


def _call(module: str, function: str, *arguments: object) -> Any:
    return resolve_name(f"{module}:{function}")(*arguments)


def _map_apart(*arguments: object) -> Any:
    """In a process of its own, so that the memory comes back afterwards."""
    with process_worker() as worker:
        try:
            return worker.submit(_call, PICTURES, "map_board", *arguments).result()
        except (BrokenExecutor, MemoryError) as error:
            raise InputError("The board could not be mapped, most likely for lack of memory.") from error


def _jpeg(body: bytes) -> web.Response:
    return web.Response(body=body, content_type="image/jpeg", headers={"Cache-Control": "no-store"})
