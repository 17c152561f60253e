"""From the files of photos and scans to a proposed board."""

from hardware.base.board import Board
from hardware.base.errors import InputError
from hardware.vision.imaging.corners import FoundBoard, find_board
from hardware.vision.imaging.perspective import Size
from hardware.vision.imaging.pixels import Array
from hardware.vision.imaging.scans import find_scanned_board
from hardware.vision.mapping import check_size
from hardware.vision.mapping.doubts import MissingSocket
from hardware.vision.mapping.mapper import Proposal, propose, with_doublers
from hardware.vision.mapping.picture import Photo, open_photo

NO_SIZE = "this is not a scan that states its resolution. Measure the board, and give its size"


def map_photo(content: bytes, size_mm: Size | None, name: str = "My board") -> Proposal:
    """The board in a picture of it, empty. Only a scan needs no size. A socket in doubt is an InputError."""
    proposal = propose(*_from_above(content, size_mm), name)
    if missing := [doubt for doubt in proposal.doubts if isinstance(doubt, MissingSocket)]:
        more = f"; and {len(missing) - 3} more" if len(missing) > 3 else ""
        raise InputError(
            f"part of the board is unclear ({'; '.join(map(str, missing[:3]))}{more}). Take every piece out and retake "
            "the photo in soft light from the side, and check that the size is the board's, in mm. Or mend these "
            "places in the editor, at /editor on the companion's page"
        )
    return proposal


def map_solved_photo(content: bytes, board: Board) -> Proposal:
    """The board with the doublers that a picture of it, solved, shows."""
    return with_doublers(board, *_from_above(content, board.size_mm))


def locate(photo: Photo, size_mm: Size | None) -> FoundBoard:
    if size_mm:
        check_size(size_mm)
    if photo.pixels_per_mm and (found := find_scanned_board(photo.pixels, photo.pixels_per_mm, size_mm)):
        check_size(found.view.size_mm)
        return found
    if size_mm is None:
        raise InputError(NO_SIZE)
    return find_board(photo.pixels, size_mm)


def _from_above(content: bytes, size_mm: Size | None) -> tuple[Array, FoundBoard]:
    photo = open_photo(content)
    found = locate(photo, size_mm)
    return found.view.from_above(photo.pixels), found
