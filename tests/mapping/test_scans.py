"""Flatbed scans, which know their scale and may be cropped."""

import io

import pytest
from PIL import ExifTags, Image

from hardware.base.errors import InputError
from hardware.vision.mapping.photos import locate, map_photo, open_photo
from tests.cases import slow_except
from tests.mapping.photos import render_scan
from tests.mapping.scoring import score
from tests.mapping.test_mapper import SIZE, SMALL, photo

BLUE = (0.1, 0.25, 0.7)


def scan(glass_mm=(130, 170), at_mm=(8, 9), form="PNG", sideways=False, **changes):
    image, file = render_scan(SMALL, 18, glass_mm, at_mm, **{"plastic": BLUE} | changes), io.BytesIO()
    image.rotate(90 * sideways, expand=True).save(file, form, dpi=(200, 200), compress_level=1, quality=90)
    return file.getvalue()


def test_a_whole_scan_gives_the_size():
    board, doubts = map_photo(scan(turn_degrees=1.5), None)
    assert board.size_mm == pytest.approx(SIZE, abs=0.3)
    assert score(SMALL, board).right and doubts == []


CROPPED = {
    "south": {"glass_mm": (130, 148), "at_mm": (8, 6), "turn_degrees": -0.7, "form": "JPEG"},
    "in the glass's corner": {"glass_mm": (130, 143), "at_mm": (-0.1, 3), "lid": (0.02, 0.02, 0.02)},
    "as wide as the glass": {"glass_mm": (109.8, 146), "at_mm": (-0.1, 4), "sideways": True},
    "white on white": {"glass_mm": (130, 148), "at_mm": (8, 6), "plastic": (0.85, 0.85, 0.82)},
}


@pytest.mark.parametrize("kind", slow_except(CROPPED, "south"))
def test_a_cropped_scan_is_placed_by_the_edges_that_show(kind):
    content = scan(**CROPPED[kind])
    board, doubts = map_photo(content, SIZE)
    assert score(SMALL, board).right and not any("1:1 print" in doubt.text for doubt in doubts)
    with pytest.raises(InputError, match="give its size"):
        map_photo(content, None)


def test_a_scan_cropped_at_both_ends_cannot_say_where_the_sockets_are():
    assert not locate(open_photo(scan((130, 143), (8, -1))), SIZE).edge_sure


def test_a_size_that_the_scan_contradicts_is_queried():
    assert not locate(open_photo(scan()), (113.3, 154.5)).size_agrees


@pytest.mark.parametrize("form", ["PNG", "TIFF", "JPEG"])
def test_the_resolution_is_read_and_follows_the_shrinking(monkeypatch, form):
    monkeypatch.setattr("hardware.vision.mapping.photos.WORKING_PIXELS", 100)
    Image.new("RGB", (400, 300)).save(file := io.BytesIO(), form, dpi=(254, 254))
    assert open_photo(file.getvalue()).pixels_per_mm == pytest.approx(2.5)


def test_a_photo_that_states_a_resolution_is_no_scan():
    image, tags = Image.open(io.BytesIO(photo(rotation_tag=1, tilt_degrees=12))), Image.Exif()
    image.save(file := io.BytesIO(), "JPEG", dpi=(300, 300))
    with pytest.raises(InputError, match="give its size"):
        map_photo(file.getvalue(), None)
    tags.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.FocalLength] = 4.2
    image.save(file := io.BytesIO(), "JPEG", dpi=(300, 300), exif=tags)
    assert open_photo(file.getvalue()).pixels_per_mm is None
