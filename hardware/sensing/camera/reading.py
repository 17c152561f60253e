"""What one picture shows in one socket.

Nothing is known about skin or sleeves. A socket is read only if the picture shows the board's face around it, and in it
either a floor with a rim, or one even colour with a piece's outline. Anything else leaves it unknown.
"""

from functools import reduce
from typing import NamedTuple

import cv2
import numpy as np

from hardware.sensing.camera.colours import NOISE, shadow_share, share_of, size, typical, unlike
from hardware.sensing.camera.outlines import CLEAN_MISFIT_MM, centre_of, recognise
from hardware.sensing.camera.pose import BoardPose
from hardware.sensing.camera.shapes import RING_MM, BoardShapes, SlotShape, SocketShape
from hardware.vision.imaging.perspective import project
from hardware.vision.imaging.pixels import Array, sample

LEAST_FACE = 0.6  # of the collar must show the board's face
WHOLE_FACE = 0.85
LEAST_CONTRAST = 0.09  # between a piece and the floor, as `unlike` measures it
FLOOR_SHADES = (0.72, 1.08)
LEAST_RIM, CERTAIN_RIM = 0.3, 0.5  # how well the picture's edges must follow an empty socket's outline
MOST_OFFSET_MM = 2.2
MOST_GAP = 0.07  # of an insert's place may show the floor


class SeenPiece(NamedTuple):
    """A piece that is seated."""

    right: bool
    piece: str | None
    colour: Array
    clean: bool  # so exact a fit that one picture is proof
    misfit_mm: float = 0.0
    blur_mm: float = 0.0


class SocketReading(NamedTuple):
    """A slot that is empty has None, and a slot that could not be read is left out."""

    slots: dict[str, SeenPiece | None]
    face: Array  # the colour of the board around the socket
    certain: bool  # the outline shows so well that this is the board, even if its colour has changed
    whole: bool = True  # nothing lies across the socket's edge


class SocketPicture:
    """One socket's samples from one picture, with the light evened out."""

    def __init__(self, frame: Array, pose: BoardPose, socket: SocketShape) -> None:
        self._frame, self.socket = frame, socket
        # Across one socket, perspective is as good as a stretch.
        self._centre, east, south = project(pose.matrix, socket.at + np.array([0, 1, 1j])).tolist()
        self._east, self._south = east - self._centre, south - self._centre
        self._places = socket.points.real * self._east + socket.points.imag * self._south
        colours = sample(frame, self._places + self._centre).astype(np.float32)
        collar, places = colours.reshape(-1, 3)[socket.collar], socket.points.take(socket.collar)
        self.face = typical(collar)
        alike = unlike(collar, self.face, 0.65, 1.45) < 0.09
        self.face_share = float(alike.mean())
        self._evening: Array = np.ones(1, np.float32)
        if self.face_share > LEAST_FACE:
            self._even_out(collar[alike], places[alike])
        self.colours = colours * self._evening

    def _even_out(self, collar: Array, places: Array) -> None:
        """A soft shadow or a sheen is close to a slope of brightness."""
        terms = np.column_stack([np.ones(len(places)), places.real, places.imag])
        light = np.log((size(collar) + NOISE) / (size(self.face) + NOISE))
        level, east, south = np.linalg.solve(terms.T @ terms + np.eye(3), terms.T @ light).tolist()
        self.face = self.face * np.float32(np.exp(level))
        slope = cv2.exp(-east * self.socket.points.real - south * self.socket.points.imag)
        self._evening = cv2.merge([slope] * 3)

    def at(self, samples: Array) -> Array:
        return np.asarray(self.colours.reshape(-1, 3).take(samples, axis=0))

    def around(self, offset: complex) -> Array:
        """The samples again, around a point this far from the socket's centre."""
        centre = self._centre + offset.real * self._east + offset.imag * self._south
        return np.asarray(sample(self._frame, self._places + centre) * self._evening)

    def core(self, slot: SlotShape) -> Array:
        return typical(self.at(slot.core))

    def shows_hole(self) -> bool:
        """Whether a spot in the middle differs from what is around it, as a poke hole does and no piece does."""
        around = self.core(self.socket.slots[-1])
        return bool((unlike(self.at(self.socket.middle), around, 0.8, 1.2) > 0.1).mean() > 0.08)

    def rim_likeness(self) -> float:
        light = cv2.log(cv2.transform(self.colours, np.ones((1, 3), np.float32)) + 3 * NOISE)
        outwards = cv2.Sobel(light, cv2.CV_32F, 0, 1)
        around = cv2.Sobel(light, cv2.CV_32F, 1, 0)
        edges, rim = np.sqrt(cv2.magnitude(outwards, around).take(self.socket.near_rim)), self.socket.rim
        return float(edges @ rim / (len(rim) * (edges.std() + 0.02) * rim.std()))


class SocketReader:
    """Reads the sockets of one board."""

    def __init__(self, shapes: BoardShapes) -> None:
        self.shapes = shapes
        self.by_outline = shapes.has_outlines
        self.floor_tint = np.ones(3, np.float32)  # the floor's colour over the face's
        self._tinted = False

    def learn_floor(self, frame: Array, pose: BoardPose) -> None:
        """The sockets' floor may be of another colour than the face. The poke holes show which sockets are empty."""
        pictures = [SocketPicture(frame, pose, each) for each in self.shapes.sockets if len(each.slots) == 1]
        empty = [each for each in pictures if each.face_share > LEAST_FACE and each.shows_hole()]
        if len(empty) > len(pictures) / 4:
            floor = typical(np.array([each.core(each.socket.slots[0]) for each in empty]))
            face = typical(np.array([each.face for each in empty]))
            self._tinted = bool(unlike(floor, face, *FLOOR_SHADES) > LEAST_CONTRAST / 2)
            self.floor_tint = (floor + 1) / (face + 1) if self._tinted else np.ones(3, np.float32)

    def read(self, frame: Array, pose: BoardPose, socket: SocketShape) -> SocketReading | None:
        picture = SocketPicture(frame, pose, socket)
        if picture.face_share <= LEAST_FACE:
            return None
        outer, floor = socket.slots[0], (picture.face + 1) * self.floor_tint
        colour = picture.core(outer)
        solid = len(socket.slots) == 2 or _is_even(picture, socket.middle, colour, floor)
        if solid and unlike(colour, floor, *FLOOR_SHADES) > LEAST_CONTRAST:
            if piece := self._piece(picture, outer, colour, [floor, picture.face] if self._tinted else [floor]):
                slots = {outer.id: piece} | self._insert(picture, piece, floor)
                return SocketReading(slots, picture.face, piece.clean, picture.face_share > WHOLE_FACE)
        elif _is_bare(picture, outer, floor):
            hole = picture.shows_hole()
            rim = picture.rim_likeness() if self.shapes.has_outlines else CERTAIN_RIM * hole
            if rim > (LEAST_RIM if hole else 0.9 * CERTAIN_RIM):
                return SocketReading({slot.id: None for slot in socket.slots}, picture.face, hole and rim > CERTAIN_RIM)
        return None

    def _piece(self, picture: SocketPicture, slot: SlotShape, colour: Array, grounds: list[Array]) -> SeenPiece | None:
        if not _is_even(picture, slot.core, colour, grounds[0]):
            return None
        grounds = [each for each in grounds if unlike(colour, each, 1, 1) > LEAST_CONTRAST / 2]

        def profile_in(colours: Array) -> Array:
            shares = [_cover(colours[slot.core_rings :], colour, ground) for ground in grounds]
            return self.shapes.profile(reduce(np.minimum, shares), slot.core_rings)

        profile = profile_in(picture.colours)
        offset = centre_of(self.shapes, slot, profile)
        if abs(offset) > MOST_OFFSET_MM or (profile > slot.reach_mm + 2).mean() > 0.2:
            return None
        if not self.shapes.has_outlines:
            whole = (profile < (slot.core_rings + 1) * RING_MM).mean() < 0.1
            return SeenPiece(True, None, colour, False) if whole else None
        if abs(offset) > 0.15:
            profile = profile_in(picture.around(offset))
        match = recognise(self.shapes, slot, profile, offset)
        if match is None:
            return None
        if match.right or not self.by_outline:
            clean = match.right and match.misfit_mm < CLEAN_MISFIT_MM and abs(offset) < 1
            return SeenPiece(True, None, colour, clean, match.misfit_mm, match.blur_mm)
        return SeenPiece(False, match.piece, colour, False, match.misfit_mm, match.blur_mm)

    def _insert(self, picture: SocketPicture, ring: SeenPiece, floor: Array) -> dict[str, SeenPiece | None]:
        socket = picture.socket
        if len(socket.slots) == 1:
            return {}
        slot = socket.slots[1]
        if not ring.right:
            return {slot.id: None}
        colour = picture.core(slot)
        if unlike(colour, floor, *FLOOR_SHADES) < LEAST_CONTRAST or not _is_even(picture, socket.middle, colour, floor):
            return {slot.id: None} if _is_bare(picture, slot, floor) else {}
        if unlike(colour, ring.colour, 0.8, 1.25) > LEAST_CONTRAST:
            piece = self._piece(picture, slot, colour, [floor, ring.colour])
            return {slot.id: piece} if piece else {}
        # An insert of the ring's own colour has no outline to see. A wrong one leaves a gap.
        shadow = shadow_share(colour, floor)
        gap = float((share_of(picture.at(slot.inside), colour, floor) < (1 + shadow) / 2).mean())
        if gap > 1 - 0.55:
            return {}
        right = gap < MOST_GAP or not self.by_outline
        return {slot.id: SeenPiece(right, None, colour, ring.clean and gap < MOST_GAP / 3, gap)}


def _cover(colours: Array, piece: Array, ground: Array) -> Array:
    """How much of each sample the piece covers.

    The shadow in a wrong piece's gap looks half like a dark piece. So each sample is judged against what is beside it.
    """
    share, shadow = share_of(colours, piece, ground), shadow_share(piece, ground)
    if shadow < 0.1:
        return share
    beside = np.clip(cv2.erode(share, np.ones((3, 3), np.uint8)), 0, shadow)
    return np.asarray((share - beside) / (1 - beside))


def _is_bare(picture: SocketPicture, slot: SlotShape, floor: Array) -> bool:
    """Whether the floor shows. Walls shade it, but only the poke hole tells a dark floor from a dark piece."""
    inner = slot is not picture.socket.slots[0]  # a ring's wall is seen too, and tints the floor
    stray = unlike(picture.at(slot.core if inner else slot.inside), floor, 0, 1.25) > LEAST_CONTRAST * (1 + inner / 2)
    if stray.mean() > (0.4 if inner else 0.15):
        return False
    core = picture.core(slot)
    if unlike(core, floor, *FLOOR_SHADES) < LEAST_CONTRAST:
        return True
    return bool(unlike(core, floor, 0.4, 1) < 1.5 * LEAST_CONTRAST) and picture.shows_hole()


def _is_even(picture: SocketPicture, where: Array, colour: Array, ground: Array) -> bool:
    """Whether nearly all of these samples have the colour, judged by how far that is from the ground's."""
    tolerance = np.clip(0.4 * unlike(ground, colour, 1, 1), 0.05, 0.13)
    return bool((unlike(picture.at(where), colour, 0.85, 1.15) > tolerance).mean() < 0.06)
