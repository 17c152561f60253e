"""The board editor's routes. The page holds the draft, so nothing is kept here between requests."""

import asyncio
import tempfile
from collections.abc import Callable
from concurrent.futures import BrokenExecutor
from functools import partial
from pathlib import Path
from typing import Annotated

import msgspec
from aiohttp import web
from msgspec import Meta, Struct

from companion.base.workers import process_worker
from companion.program.running import Companion
from companion.web.editor_boards import SavedBoardRoutes
from companion.web.editor_requests import BOARD_TOO_LARGE, Draft, decoded, read_body
from companion.web.replies import STATIC, json_response
from companion.web.rights import OWNER
from hardware.base.board import FORMAT, MAX_PIECES, Board, Length, Point
from hardware.base.errors import InputError
from hardware.base.extras import extra_command, missing_libraries, require_extra
from hardware.base.files import MAX_TEXT_BYTES, decode_text, file_errors, parse_json
from hardware.base.pajaggle.builtin import builtin_board
from hardware.base.pajaggle.checks import check_board
from hardware.base.pajaggle.outlines import PROFILES, outline
from hardware.base.pajaggle.revisions import with_layout_kept
from hardware.base.pajaggle.tray_layout import SENSOR_ELEMENT_MM
from hardware.vision.mapping import MAX_PHOTO_BYTES, TOO_LARGE, check_size
from hardware.vision.mapping.check_print import check_sheets
from hardware.vision.mapping.layout import propose_ids, propose_links, propose_sides

Share = Annotated[float, Meta(ge=-0.5, le=1.5)]


class PhotoQuery(Struct):
    """The measured size of a photographed board, and its corners if they were placed by hand."""

    size_mm: tuple[float, float] | None = None  # a scan may state it
    corners: Annotated[list[tuple[Share, Share]], Meta(min_length=4, max_length=4)] | None = None


class Places(Struct):
    """The centres of a board's sockets."""

    places: Annotated[list[Point], Meta(min_length=1, max_length=MAX_PIECES)]


class Shape(Struct):
    """The recipe of an outline."""

    shape: str
    tips: Annotated[int, Meta(ge=2, le=60)]
    outer_mm: Length
    inner_mm: Length


class EditorRoutes:
    """The editor's page, and what it asks the companion to work out."""

    def __init__(self, companion: Companion, folder: Path) -> None:
        self._saved = SavedBoardRoutes(companion, folder)
        self._one_photo = asyncio.Lock()  # a Pi has the memory for one

    def routes(self) -> list[web.RouteDef]:
        return [
            OWNER.get("/editor", self._page),
            OWNER.get("/api/editor/start", self._start),
            OWNER.post("/api/editor/photo", self._photo),
            OWNER.post("/api/editor/solved", self._solved),
            OWNER.post("/api/editor/open", self._open),
            OWNER.post("/api/editor/arrange", self._arrange),
            OWNER.post("/api/editor/outline", self._outline),
            OWNER.post("/api/editor/print", self._print),
            *self._saved.routes(),
        ]

    async def _page(self, request: web.Request) -> web.FileResponse:
        return web.FileResponse(STATIC / "editor/editor.html")

    async def _start(self, request: web.Request) -> web.Response:
        return json_response(
            {
                "builtin": builtin_board(),
                "install_photos": extra_command("build") if missing_libraries("build") else None,
                "shapes": list(PROFILES),
                "sensor_element_mm": SENSOR_ELEMENT_MM,
                "max_photo_bytes": MAX_PHOTO_BYTES,
                "too_large": TOO_LARGE,
            }
        )

    async def _photo(self, request: web.Request) -> web.Response:
        query = msgspec.json.decode(request.query.get("with", "{}"), type=PhotoQuery)
        if query.size_mm:
            check_size(query.size_mm)
        return await self._read(request, partial(_read_photo, query=query), MAX_PHOTO_BYTES)

    async def _solved(self, request: web.Request) -> web.Response:
        return await self._read(request, _read_solved_photo, MAX_PHOTO_BYTES + MAX_TEXT_BYTES)

    async def _read(self, request: web.Request, read: Callable[[Path], bytes], limit: int) -> web.Response:
        require_extra("build", "reading a photo")
        async with self._one_photo:
            with tempfile.TemporaryDirectory() as folder:
                await _receive(request, photo := Path(folder, "photo"), limit)
                return json_response(await asyncio.to_thread(_read_apart, read, photo))

    async def _open(self, request: web.Request) -> web.Response:
        content = await read_body(request, MAX_TEXT_BYTES, BOARD_TOO_LARGE)
        return json_response(await asyncio.to_thread(_read_board, content))

    async def _arrange(self, request: web.Request) -> web.Response:
        places = (await decoded(request, Places)).places
        proposals = {"ids": propose_ids, "links": propose_links, "sides": propose_sides}
        return json_response({key: await asyncio.to_thread(propose, places) for key, propose in proposals.items()})

    async def _outline(self, request: web.Request) -> web.Response:
        asked = await decoded(request, Shape)
        if asked.shape not in PROFILES:
            raise InputError(f"the shapes are {', '.join(PROFILES)}")
        if asked.inner_mm > asked.outer_mm:
            raise InputError("the inner radius is larger than the outer")
        return json_response(outline(asked.shape, asked.tips, asked.outer_mm, asked.inner_mm))

    async def _print(self, request: web.Request) -> web.Response:
        draft = await decoded(request, Draft)
        return json_response(await asyncio.to_thread(lambda: check_sheets(draft.finished())))


async def _receive(request: web.Request, photo: Path, limit: int) -> None:
    if (request.content_length or 0) > limit:
        raise InputError(TOO_LARGE)
    with photo.open("wb", buffering=0) as file:
        async for chunk in request.content.iter_any():
            if file.tell() + len(chunk) > limit:
                raise InputError(TOO_LARGE)
            with file_errors(photo):
                file.write(chunk)


def _read_apart(read: Callable[[Path], bytes], photo: Path) -> msgspec.Raw:
    """In a process of its own, so that the memory comes back afterwards, and running out of it spares the game."""
    with process_worker() as worker:
        try:
            return msgspec.Raw(worker.submit(read, photo).result())
        except (BrokenExecutor, MemoryError) as error:
            raise InputError(
                "the photo could not be read, most likely for lack of memory; try a smaller one"
            ) from error


def _read_photo(photo: Path, query: PhotoQuery) -> bytes:
    """As JSON, which the server can pass on without loading OpenCV."""
    from companion.web.editor_photo import read_photo

    return msgspec.json.encode(read_photo(photo, query.size_mm, query.corners))


def _read_solved_photo(photo: Path) -> bytes:
    from companion.web.editor_photo import read_solved_photo

    return msgspec.json.encode(read_solved_photo(photo))


def _read_board(content: bytes) -> Board:
    board = parse_json(decode_text(content), Board, FORMAT)
    check_board(board)
    return with_layout_kept(board)
