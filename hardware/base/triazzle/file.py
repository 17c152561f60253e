"""A Triazzle board as its file describes it: triangular cells, and frogs that lie across two pieces."""

from typing import Annotated, Literal

from msgspec import UNSET, Meta, Struct, UnsetType

from hardware.base.events import Pose

Name = Annotated[str, Meta(min_length=1, max_length=40)]
Millimetres = Annotated[float, Meta(ge=0, le=5000)]
EdgeName = Literal["left", "right", "flat"]

# A piece's three halves in the order of its cell's edges: the kind of frog from 1, positive for a head.
Frogs = Pose


class Cell(Struct, frozen=True):
    """One triangle of the board."""

    id: Name
    at: tuple[Millimetres, Millimetres]
    points: Literal["up", "down"]


class Colour(Struct, frozen=True):
    """One player's pieces: the cells where they start, and those where they must end."""

    name: Name
    home: tuple[Name, ...]
    puzzle: tuple[Name, ...]


class Printed(Struct, frozen=True):
    """Half a frog that is printed on the board beside a cell's edge."""

    cell: Name
    edge: EdgeName
    frog: str


class TriazzleFile(Struct, frozen=True):
    """The content of a Triazzle board file."""

    format: int
    game: Literal["triazzle"]
    name: Name
    side_mm: Annotated[float, Meta(ge=20, le=200)]
    kinds: Annotated[tuple[Name, ...], Meta(min_length=1, max_length=9)]
    layouts: Annotated[tuple[tuple[str, str, str], ...], Meta(min_length=1, max_length=9)]  # clockwise
    colours: Annotated[tuple[Colour, ...], Meta(min_length=2, max_length=3)]
    printed: tuple[Printed, ...]
    cells: Annotated[tuple[Cell, ...], Meta(min_length=2, max_length=500)]
    piece_thickness_mm: Annotated[float, Meta(ge=1, le=20)] = 3.0
    gap_mm: Annotated[float, Meta(ge=2, le=15)] = 5.0
    # Whether the tray's southern circuit board is the northern one turned round. While unset, it is no part of `key`.
    turned_section: bool | UnsetType = UNSET
