"""Which camera was chosen on the page. No picture is ever kept with it."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct

from hardware.base.errors import InputError
from hardware.base.files import file_errors, parse_json, read_text, write_json

FORMAT = 1
# The dot keeps it out of backups, so that restoring one never switches a camera on.
FILE = ".camera.json"
SIMULATED, VIDEO = "simulated", "video"  # the ids of the cameras that are not real

Share = Annotated[float, Meta(ge=-0.5, le=1.5)]
# As shares of the picture's width and height.
PictureCorners = Annotated[tuple[tuple[Share, Share], ...], Meta(min_length=4, max_length=4)]


class CameraChoice(Struct, frozen=True):
    """A camera, and the board's corners in its picture if they were placed by hand."""

    id: str
    name: str
    corners: PictureCorners | None = None
    format: int = FORMAT


SIMULATED_CAMERA = CameraChoice(SIMULATED, "Simulated camera")


class CameraChoices:
    """The camera of the real table, which is remembered, and that of the simulator. Each is None while it is off."""

    def __init__(self, folder: Path, video: Path | None = None) -> None:
        self._path, self.video = folder / FILE, video and video.absolute()  # opening the pins changes directory
        self.real: CameraChoice | None = None
        self.simulated: CameraChoice | None = None
        with suppress(InputError), file_errors(self._path):  # with a damaged file, the camera stays off
            if self._path.exists():
                self.real = parse_json(read_text(self._path), CameraChoice, FORMAT)

    @property
    def stand_ins(self) -> list[CameraChoice]:
        """The video and the simulated camera, which can be chosen beside the real cameras."""
        return [*([CameraChoice(VIDEO, f"The video {self.video.name}")] if self.video else []), SIMULATED_CAMERA]

    def choose(self, choice: CameraChoice) -> None:
        if choice.id == SIMULATED:
            self.simulated = choice
            return
        self.real = choice
        if choice.id != VIDEO:
            with suppress(InputError):  # on a full disk it lasts until the program ends
                write_json(self._path, choice)

    def turn_off(self) -> None:
        self.real = self.simulated = None
        if self._path.exists():
            with file_errors(self._path):
                self._path.unlink()
