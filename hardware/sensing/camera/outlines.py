"""Which piece has the outline that was seen, and whether it lies in the socket or only on it."""

from typing import NamedTuple

import numpy as np

from hardware.sensing.camera.shapes import DIRECTIONS, RAYS, BoardShapes, SlotShape
from hardware.sensing.camera.tuning import CameraTuning
from hardware.vision.imaging.pixels import Array

TURNS = np.arange(RAYS)


class OutlineMatch(NamedTuple):
    """The piece that was recognised in a slot."""

    right: bool
    piece: str
    misfit_mm: float


def centre_of(shapes: BoardShapes, slot: SlotShape, profile: Array) -> complex:
    """How far the piece lies from where the slot's own would. Rays that run on into another piece are left out."""
    own = shapes.profiles[0, slot.number]
    reach = np.where(profile > slot.reach_mm + shapes.tuning.overrun_mm, own, profile)
    seen, expected = ((each**3 @ DIRECTIONS) / (1.5 * each @ each) for each in (reach, own))
    return complex(seen - expected)


def recognise(shapes: BoardShapes, slot: SlotShape, profile: Array, offset: complex) -> OutlineMatch | None:
    """The piece that is seated, if any. `profile` is taken around its centre, which is `offset` from the socket's."""
    tuning, turned = shapes.tuning, (TURNS - np.array([[-1], [0], [1]])) % RAYS
    own = _misfits(profile, shapes.profiles[:, slot.number][:, turned], tuning)
    right = OutlineMatch(True, slot.id, float(own.min()))
    if right.misfit_mm < tuning.least_lead_mm:
        return right
    rival, shown = _best_rival(shapes, slot, profile)
    leads = right.misfit_mm**2 - rival.misfit_mm**2 >= tuning.least_lead_mm**2
    if not leads or rival.misfit_mm > tuning.most_rival_share * right.misfit_mm:
        return right if right.misfit_mm < tuning.most_misfit_mm else None
    socket = shapes.profiles[0, slot.number]
    shown = shown + (offset * DIRECTIONS.conj()).real
    within = np.minimum(shown, socket)
    fill, spill = within @ within / (socket @ socket), 1 - within @ within / (shown @ shown)
    seated = fill > tuning.least_fill_share and spill < tuning.most_spill_share
    return rival if seated and rival.misfit_mm < tuning.most_misfit_mm else None


def _best_rival(shapes: BoardShapes, slot: SlotShape, profile: Array) -> tuple[OutlineMatch, Array]:
    """The other piece that fits best in any turn, and its profile in that turn."""
    soft = shapes.profiles[1]
    agreement = np.fft.irfft(shapes.spectra[1] * np.fft.rfft(profile), RAYS)
    errors = soft.var(axis=1) - 2 * agreement.max(axis=1) / RAYS + (soft.mean(axis=1) - profile.mean()) ** 2
    errors[slot.number] = np.inf
    numbers = np.argsort(errors)[: shapes.tuning.rival_pieces]
    turned = (TURNS - agreement[numbers].argmax(axis=1)[:, None]) % RAYS
    shown = shapes.profiles[:, numbers[:, None], turned]
    misfits = _misfits(profile, shown, shapes.tuning)
    blur, best = divmod(int(misfits.argmin()), len(numbers))
    match = OutlineMatch(False, shapes.piece_ids[numbers[best]], float(misfits[blur, best]))
    return match, shown[0, best]


def _misfits(profile: Array, expected: Array, tuning: CameraTuning) -> Array:
    errors = np.clip(profile - expected, -tuning.worst_ray_mm, tuning.worst_ray_mm)
    errors -= np.clip(errors.mean(axis=-1, keepdims=True), *tuning.inset_mm)
    return np.asarray(np.sqrt((errors * errors).mean(axis=-1)))
