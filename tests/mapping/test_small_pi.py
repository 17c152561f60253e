"""Photos on a computer with little memory."""

import io
import os

import numpy as np
import psutil
import pytest
from PIL import Image

from hardware.base.errors import InputError
from hardware.vision import mapping
from hardware.vision.mapping.photos import ORIENTATION, open_photo
from tests.mapping.test_editor import client, send_photo  # noqa: F401


def saved(image, form, **options):
    file = io.BytesIO()
    image.save(file, form, **options)
    return file.getvalue()


@pytest.mark.parametrize("gigabytes", [0.5, 2])
def test_only_a_small_pi_refuses_what_it_has_no_memory_for(monkeypatch, gigabytes):
    memory = psutil.virtual_memory()._replace(total=gigabytes * 0.9 * 2**30)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: memory)
    monkeypatch.setattr("hardware.vision.mapping.photos.SMALL_PI_PIXELS", 9999)
    image = Image.new("RGB", (100, 100))
    open_photo(saved(image, "JPEG"))
    mapping.check_size((216, 305))
    for attempt in (
        lambda: open_photo(saved(image, "WEBP")),
        lambda: open_photo(saved(image, "JPEG", progressive=True)),
        lambda: open_photo(saved(image, "JPEG") + bytes(mapping.SMALL_PI_PHOTO_BYTES)),
        lambda: mapping.check_size((600, 600)),
    ):
        if gigabytes < 1:
            with pytest.raises(InputError, match="memory"):
                attempt()
        else:
            attempt()


@pytest.mark.parametrize("form", ["JPEG", "PNG", "WEBP", "TIFF"])
def test_a_photo_is_shrunk_without_seams_and_turned_upright_once(monkeypatch, form):
    monkeypatch.setattr("hardware.vision.mapping.photos.WORKING_PIXELS", 200)
    y, x = np.mgrid[:290, :370]
    image = Image.fromarray(np.uint8(128 + 60 * np.sin(y / 5) + x / 6)).convert("RGB")
    tags = Image.Exif()
    tags[ORIENTATION] = 6
    found = open_photo(saved(image, form, exif=tags, **{"quality": 98} if form in ("JPEG", "WEBP") else {})).pixels
    expected = np.rot90(np.asarray(image.resize((200, 157)), int), -1)
    assert found.shape == expected.shape and np.abs(found - expected).max() <= 5


def run_out_of_memory(photo, query):
    os._exit(9)


async def test_a_reader_that_the_system_kills_leaves_the_server_with_a_message(client, monkeypatch):  # noqa: F811
    monkeypatch.setattr("companion.web.editor_routes._read_photo", run_out_of_memory)
    assert "lack of memory" in (await send_photo(client, b"a photo"))["error"]
