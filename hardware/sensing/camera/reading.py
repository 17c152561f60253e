"""What one picture shows in one socket.

Nothing is known about skin or sleeves. A socket is read only if the picture shows the board's face around it, and in it
either a floor with a rim, or one even colour with a piece's outline. Anything else leaves it unknown.
"""

from functools import reduce
from typing import NamedTuple

import cv2
import numpy as np

from hardware.sensing.camera.colours import SAME_LIGHT, shadow_share, share_of, size, typical, unlike
from hardware.sensing.camera.outlines import centre_of, recognise
from hardware.sensing.camera.pose import BoardPose
from hardware.sensing.camera.shapes import RING_MM, BoardShapes, SlotShape, SocketShape
from hardware.sensing.camera.tuning import CameraTuning, Range
from hardware.vision.imaging.perspective import project
from hardware.vision.imaging.pixels import Array, gradients, sample


class SeenPiece(NamedTuple):
    """A piece that is seated."""

    right: bool
    piece: str | None
    colour: Array
    clean: bool  # so exact a fit that one picture is proof


class SocketReading(NamedTuple):
    """What a socket's slots hold. An empty slot has None, and one that could not be read is left out."""

    slots: dict[str, SeenPiece | None]
    face: Array  # the colour of the board around the socket
    certain: bool  # the outline shows so well that this is the board, even if its colour has changed
    whole: bool = True  # nothing lies across the socket's edge


class SocketPicture:
    """One socket's samples from one picture, with the light evened out."""

    def __init__(self, frame: Array, pose: BoardPose, socket: SocketShape, tuning: CameraTuning) -> None:
        self._frame, self.socket, self._tuning = frame, socket, tuning
        # Across one socket, perspective is as good as a stretch.
        self._centre, east, south = project(pose.matrix, socket.at + np.array([0, 1, 1j])).tolist()
        self._east, self._south = east - self._centre, south - self._centre
        self._places = socket.points.real * self._east + socket.points.imag * self._south
        colours = sample(frame, self._places + self._centre).astype(np.float32)
        collar, places = colours.reshape(-1, 3)[socket.collar], socket.points.take(socket.collar)
        self.face = typical(collar)
        alike = unlike(collar, self.face, tuning.collar_gains, tuning) < tuning.least_contrast
        self.face_share = float(alike.mean())
        self.shows_face = self.face_share > tuning.least_face_share
        self._evening: Array = np.ones(1, np.float32)
        if self.shows_face:
            self._even_out(collar[alike], places[alike])
        self.colours = colours * self._evening

    def _even_out(self, collar: Array, places: Array) -> None:
        """Take out the slope of brightness that a soft shadow or a sheen lays across the socket."""
        terms = np.column_stack([np.ones(len(places)), places.real, places.imag])
        light = np.log((size(collar) + self._tuning.noise_level) / (size(self.face) + self._tuning.noise_level))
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
        around, tuning = self.core(self.socket.slots[-1]), self._tuning
        contrasts = unlike(self.at(self.socket.middle), around, tuning.hole_gains, tuning)
        return bool((contrasts > tuning.hole_contrast).mean() > tuning.hole_share)

    def shows_floor(self, slot: SlotShape, floor: Array) -> bool:
        """Whether a slot is bare. Walls shade its floor, but only the poke hole tells that from a dark piece."""
        tuning, core = self._tuning, self.core(slot)
        tinted = tuning.shaded_floor_ratio * tuning.least_contrast
        if slot is self.socket.slots[0]:
            samples, limit, most_stray = slot.inside, tuning.least_contrast, tuning.stray_share
        else:
            samples, limit, most_stray = slot.core, tinted, tuning.stray_in_ring_share
        if (unlike(self.at(samples), floor, tuning.bare_gains, tuning) > limit).mean() > most_stray:
            return False
        if unlike(core, floor, tuning.floor_gains, tuning) < tuning.least_contrast:
            return True
        return bool(unlike(core, floor, tuning.shaded_floor_gains, tuning) < tinted) and self.shows_hole()

    def is_even(self, samples: Array, colour: Array, ground: Array) -> bool:
        """Whether nearly all of these samples have the colour, judged by how far that is from the ground's."""
        tuning = self._tuning
        limit = np.clip(tuning.even_contrast_share * unlike(ground, colour, SAME_LIGHT, tuning), *tuning.even_contrasts)
        return bool((unlike(self.at(samples), colour, tuning.even_gains, tuning) > limit).mean() < tuning.uneven_share)

    def rim_likeness(self) -> float:
        """How well the picture's edges follow the outline of the empty socket."""
        light = cv2.log(cv2.transform(self.colours, np.ones((1, 3), np.float32)) + 3 * self._tuning.noise_level)
        around, outwards = gradients(light)
        edges, rim = np.sqrt(cv2.magnitude(outwards, around).take(self.socket.near_rim)), self.socket.rim
        return float(edges @ rim / (len(rim) * (edges.std() + self._tuning.rim_noise_log) * rim.std()))


class SocketReader:
    """Reads the sockets of one board."""

    def __init__(self, shapes: BoardShapes) -> None:
        self.shapes, self._tuning = shapes, shapes.tuning
        self.by_outline = shapes.has_outlines
        self.floor_tint = np.ones(3, np.float32)  # the floor's colour over the face's
        self._tinted = False

    def learn_floor(self, frame: Array, pose: BoardPose) -> None:
        """Learn the floor's colour, which may differ from the face's, from the sockets that show a poke hole."""
        tuning = self._tuning
        pictures = [SocketPicture(frame, pose, each, tuning) for each in self.shapes.sockets if len(each.slots) == 1]
        empty = [each for each in pictures if each.shows_face and each.shows_hole()]
        if len(empty) > tuning.least_empty_share * len(pictures):
            floor = typical(np.array([each.core(each.socket.slots[0]) for each in empty]))
            face = typical(np.array([each.face for each in empty]))
            self._tinted = bool(unlike(floor, face, tuning.floor_gains, tuning) > tuning.faint_contrast)
            self.floor_tint = (floor + 1) / (face + 1) if self._tinted else np.ones(3, np.float32)

    def read(self, frame: Array, pose: BoardPose, socket: SocketShape) -> SocketReading | None:
        tuning = self._tuning
        picture = SocketPicture(frame, pose, socket, tuning)
        if not picture.shows_face:
            return None
        outer, floor = socket.slots[0], (picture.face + 1) * self.floor_tint
        colour = picture.core(outer)
        solid = len(socket.slots) == 2 or picture.is_even(socket.middle, colour, floor)
        if solid and self._stands_out(colour, floor, tuning.floor_gains):
            if piece := self._piece(picture, outer, colour, [floor, picture.face] if self._tinted else [floor]):
                slots = {outer.id: piece} | self._insert(picture, piece, floor)
                return SocketReading(slots, picture.face, piece.clean, picture.face_share > tuning.whole_face_share)
        elif picture.shows_floor(outer, floor):
            hole = picture.shows_hole()
            rim = picture.rim_likeness() if self.shapes.has_outlines else tuning.certain_rim_likeness * hole
            if rim > (tuning.least_rim_likeness if hole else tuning.holeless_rim_likeness):
                certain = hole and rim > tuning.certain_rim_likeness
                return SocketReading({slot.id: None for slot in socket.slots}, picture.face, certain)
        return None

    def _stands_out(self, colour: Array, ground: Array, gains: Range) -> bool:
        return bool(unlike(colour, ground, gains, self._tuning) > self._tuning.least_contrast)

    def _piece(self, picture: SocketPicture, slot: SlotShape, colour: Array, grounds: list[Array]) -> SeenPiece | None:
        tuning = self._tuning
        if not picture.is_even(slot.core, colour, grounds[0]):
            return None
        grounds = [each for each in grounds if unlike(colour, each, SAME_LIGHT, tuning) > tuning.faint_contrast]

        def profile_in(colours: Array) -> Array:
            shares = [_cover(colours[slot.core_rings :], colour, ground, tuning) for ground in grounds]
            return self.shapes.profile(reduce(np.minimum, shares), slot.core_rings)

        profile = profile_in(picture.colours)
        offset, overrun = centre_of(self.shapes, slot, profile), profile > slot.reach_mm + tuning.overrun_mm
        if abs(offset) > tuning.most_offset_mm or overrun.mean() > tuning.most_overrun_share:
            return None
        if not self.shapes.has_outlines:
            whole = (profile < (slot.core_rings + 1) * RING_MM).mean() < tuning.most_short_share
            return SeenPiece(True, None, colour, False) if whole else None
        if abs(offset) > tuning.recentre_mm:
            profile = profile_in(picture.around(offset))
        match = recognise(self.shapes, slot, profile, offset)
        if match is None:
            return None
        if match.right or not self.by_outline:
            clean = match.right and match.misfit_mm < tuning.clean_misfit_mm and abs(offset) < tuning.clean_offset_mm
            return SeenPiece(True, None, colour, clean)
        return SeenPiece(False, match.piece, colour, False)

    def _insert(self, picture: SocketPicture, ring: SeenPiece, floor: Array) -> dict[str, SeenPiece | None]:
        socket, tuning = picture.socket, self._tuning
        if len(socket.slots) == 1:
            return {}
        slot = socket.slots[1]
        if not ring.right:
            return {slot.id: None}
        colour = picture.core(slot)
        if not (self._stands_out(colour, floor, tuning.floor_gains) and picture.is_even(socket.middle, colour, floor)):
            return {slot.id: None} if picture.shows_floor(slot, floor) else {}
        if self._stands_out(colour, ring.colour, tuning.same_piece_gains):
            piece = self._piece(picture, slot, colour, [floor, ring.colour])
            return {slot.id: piece} if piece else {}
        # An insert of the ring's own colour has no outline to see. A wrong one leaves a gap.
        shadow = shadow_share(colour, floor, tuning)
        gap = float((share_of(picture.at(slot.inside), colour, floor, tuning) < (1 + shadow) / 2).mean())
        if gap > 1 - tuning.least_fill_share:
            return {}
        right = gap < tuning.most_gap_share or not self.by_outline
        clean = ring.clean and gap < tuning.clean_gap_share * tuning.most_gap_share
        return {slot.id: SeenPiece(right, None, colour, clean)}


def _cover(colours: Array, piece: Array, ground: Array, tuning: CameraTuning) -> Array:
    """How much of each sample the piece covers.

    The shadow in a wrong piece's gap looks half like a dark piece. So each sample is judged against what is beside it.
    """
    share, shadow = share_of(colours, piece, ground, tuning), shadow_share(piece, ground, tuning)
    if shadow < tuning.shadow_shares[0]:
        return share
    beside = np.clip(cv2.erode(share, np.ones((3, 3), np.uint8)), 0, shadow)
    return np.asarray((share - beside) / (1 - beside))
