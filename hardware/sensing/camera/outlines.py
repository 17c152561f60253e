"""Which piece has the outline that was seen, and whether it lies in the socket or only on it."""

from typing import NamedTuple

import numpy as np

from hardware.sensing.camera.shapes import BLURS_MM, DIRECTIONS, RAYS, BoardShapes, SlotShape
from hardware.vision.imaging.pixels import Array

WORST_RAY_MM = 1.5  # a ray counts as no more wrong than this, so that a fingertip or a neighbour spoils little
INSET_MM = (-0.5, 0.15)  # play, blur and lighting make a piece look smaller or larger by this much
MOST_MISFIT_MM = 0.62
CLEAN_MISFIT_MM = 0.42
LEAST_LEAD_MM = 0.22  # another piece must fit better than the slot's own by this much
MOST_RIVAL_SHARE = 0.7  # and have no more than this share of its misfit, since a false Pajiggle is the worse error
LEAST_FILL = 0.55  # a piece that fills less of a socket only lies in it
MOST_SPILL = 0.09  # and one with more of itself outside the socket lies on top
RIVALS = 6
TURNS = np.arange(RAYS)


class OutlineMatch(NamedTuple):
    """The piece that was recognised in a slot."""

    right: bool
    piece: str
    misfit_mm: float
    blur_mm: float


def centre_of(shapes: BoardShapes, slot: SlotShape, profile: Array) -> complex:
    """How far the piece lies from where the slot's own would. Rays that run on into another piece are left out."""
    own = shapes.profiles[0, slot.number]
    reach = np.where(profile > slot.reach_mm + 2, own, profile)
    seen, expected = ((each**3 @ DIRECTIONS) / (1.5 * each @ each) for each in (reach, own))
    return complex(seen - expected)


def recognise(shapes: BoardShapes, slot: SlotShape, profile: Array, offset: complex) -> OutlineMatch | None:
    """`profile` is taken around the piece's centre, which is `offset` from the socket's."""
    turned = (TURNS - np.array([[-1], [0], [1]])) % RAYS
    own = _misfits(profile, shapes.profiles[:, slot.number][:, turned]).min(axis=1)
    right = OutlineMatch(True, slot.id, float(own.min()), BLURS_MM[int(own.argmin())])
    if right.misfit_mm < LEAST_LEAD_MM:
        return right
    rival, shown = _best_rival(shapes, slot, profile)
    leads = right.misfit_mm**2 - rival.misfit_mm**2 >= LEAST_LEAD_MM**2
    if not leads or rival.misfit_mm > MOST_RIVAL_SHARE * right.misfit_mm:
        return right if right.misfit_mm < MOST_MISFIT_MM else None
    socket = shapes.profiles[0, slot.number]
    shown = shown + (offset * DIRECTIONS.conj()).real
    within = np.minimum(shown, socket)
    fill, spill = within @ within / (socket @ socket), 1 - within @ within / (shown @ shown)
    return rival if rival.misfit_mm < MOST_MISFIT_MM and fill > LEAST_FILL and spill < MOST_SPILL else None


def _best_rival(shapes: BoardShapes, slot: SlotShape, profile: Array) -> tuple[OutlineMatch, Array]:
    """The other piece that fits best in any turn, and its profile in that turn."""
    soft = shapes.profiles[1]
    agreement = np.fft.irfft(shapes.spectra[1] * np.fft.rfft(profile), RAYS)
    errors = soft.var(axis=1) - 2 * agreement.max(axis=1) / RAYS + (soft.mean(axis=1) - profile.mean()) ** 2
    errors[slot.number] = np.inf
    numbers = np.argsort(errors)[:RIVALS]
    turned = (TURNS - agreement[numbers].argmax(axis=1)[:, None]) % RAYS
    shown = shapes.profiles[:, numbers[:, None], turned]
    misfits = _misfits(profile, shown)
    blur, best = divmod(int(misfits.argmin()), len(numbers))
    match = OutlineMatch(False, shapes.piece_ids[numbers[best]], float(misfits[blur, best]), BLURS_MM[blur])
    return match, shown[0, best]


def _misfits(profile: Array, expected: Array) -> Array:
    errors = np.clip(profile - expected, -WORST_RAY_MM, WORST_RAY_MM)
    errors -= np.clip(errors.mean(axis=-1, keepdims=True), *INSET_MM)
    return np.asarray(np.sqrt((errors * errors).mean(axis=-1)))
