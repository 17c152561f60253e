"""A knock moves every seated piece alike, so their changes together tell how far the board went."""

from math import hypot

import numpy as np

from hardware.base.magnets import Floats
from hardware.sensing.hall.classifier import Seating, fields_of
from hardware.sensing.hall.sockets import SensedSocket
from hardware.sensing.hall.surface import Surface

KNOCKED_SHARE = 0.4  # of the seated pieces; a pressing finger moves only those near it
MOVED_CODES, MOVED_SHARE = 14.0, 0.05
FADED_SHARE = 0.6  # no knock changes a field by so much
SPREADS_MM = np.array([1.0, 0.5, 0.2])  # x, y and height
NUDGE_MM = 0.1
LEAST_SHIFT_MM, MOST_RISE_MM = 0.08, 0.5


def follow_knock(surface: Surface) -> bool:
    """If the board has shifted in its dock, shift what is expected of its pieces with it, and say so."""
    housed = [(socket, slot) for socket in surface.sockets for slot in socket.residents]
    errors = surface.errors(3)
    allowances = np.full(len(errors), np.inf)
    moved = faded = 0
    for socket, slot in housed:
        size, channels = socket.residents[slot].size, socket.own[slot]
        allowances[channels] = allowance = max(MOVED_CODES, MOVED_SHARE * size)
        change = hypot(*map(errors.item, channels))
        moved += allowance < change < FADED_SHARE * size
        faded += change >= FADED_SHARE * size
    if moved < max(2, KNOCKED_SHARE * len(housed), faded):
        return False
    seatings = [socket.residents[slot].seating for socket, slot in housed]
    heeded = np.flatnonzero(np.isfinite(allowances) & (surface.heeded > 0))
    shift = _fit_shift(seatings, surface.places[heeded], errors[heeded], allowances[heeded])
    if np.hypot(*shift[:2]) < LEAST_SHIFT_MM or abs(shift[2]) > MOST_RISE_MM:
        return False
    shift[2] = 0
    changes = fields_of(seatings, surface.places, shift) - fields_of(seatings, surface.places)
    for (socket, slot), change in zip(housed, changes, strict=True):
        _move(surface, socket, slot, shift, change)
    surface.slip.move(shift[:2])
    for socket in dict(housed):
        surface.absorb(socket, surface.unexplained(socket, 3))
        socket.blurred = len(socket.own) > 1
    return True


def _move(surface: Surface, socket: SensedSocket, slot: str, shift: Floats, change: Floats) -> None:
    resident = socket.residents[slot]
    seating = resident.seating._replace(pose=resident.seating.pose + shift)
    surface.house(socket, socket.residents | {slot: resident._replace(seating=seating, field=resident.field + change)})


def _fit_shift(seatings: list[Seating], sensors: Floats, errors: Floats, allowances: Floats) -> Floats:
    """As a change of pose. Pieces that are being moved by hand fit no shift, and get little weight."""
    before, shift = fields_of(seatings, sensors).sum(axis=0), np.zeros(4)
    slopes = np.array([fields_of(seatings, sensors, nudge).sum(axis=0) - before for nudge in NUDGE_MM * np.eye(4)[:3]])
    slopes /= NUDGE_MM
    misfits = errors
    for reach in (4, 1.5, 0.75):
        weights = slopes / (allowances**2 + (misfits / reach) ** 2) * 4
        shift[:3] += np.linalg.solve(
            weights @ slopes.T + np.diag(SPREADS_MM**-2), weights @ misfits - shift[:3] / SPREADS_MM**2
        )
        misfits = errors - fields_of(seatings, sensors, shift).sum(axis=0) + before
    return shift
