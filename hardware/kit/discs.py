"""The ferrite discs that a plan may use, how safe each is, and how well two can be told apart."""

from functools import cache
from math import pi

import numpy as np

from hardware.base.board import disc_size
from hardware.base.errors import InputError
from hardware.base.magnets import CODES_PER_MT, discs_of, exact_field
from hardware.base.pajaggle.builtin import IN_LINE_MM
from hardware.kit.fit import COVER_MM, FACE_MM, POCKET_PLAY_MM

THICKNESSES_MM = (2.0, 1.5, 1.0)
RING_DIAMETERS_MM = (2, 3, 4, 5)  # a ring is narrow, and its sensors lie right under its discs
FLUX_INDEX_LIMIT = 50.0
PROBE_MM = 0.4  # a gaussmeter's element lies this far inside its tip
MT_PER_KILOGAUSS = 100.0

# Neighbouring diameters differ by more than the first ratio; only discs two apart differ by more than the second.
LEAST_RATIO, LEAST_RING_RATIO = 1.25, 1.85
_COMPARED_AT_MM = 5.0


@cache
def flux_index(magnet: str) -> float:
    """The toy-safety figure of a ferrite Y30 disc, computed: peak field in kG, squared, times pole area in mm²."""
    diameter, thickness = disc_size(magnet)
    across_pole = np.linspace(0, diameter / 2, 60)
    peak = exact_field(magnet, across_pole, np.array(thickness / 2 + PROBE_MM)).max() / CODES_PER_MT
    return float((peak / MT_PER_KILOGAUSS) ** 2 * pi * diameter**2 / 4)


def check_safe(magnet: str, owner: str) -> None:
    if (index := flux_index(magnet)) >= FLUX_INDEX_LIMIT:
        raise InputError(
            f"{owner} has a {magnet} magnet, whose flux index of {index:.0f} is not under the toy-safety limit of "
            f"{FLUX_INDEX_LIMIT:.0f}; use a smaller disc, or leave the magnet out to have one planned"
        )


@cache
def signal(magnet: str) -> float:
    """What an inner sensor reads under the seated disc, in ADC codes."""
    return float(exact_field(magnet, np.array(abs(IN_LINE_MM[0])), np.array(_COMPARED_AT_MM)))


def told_apart(first: str, second: str, rings: bool = False) -> bool:
    weaker, stronger = sorted((signal(first), signal(second)))
    return stronger / weaker >= (LEAST_RING_RATIO if rings else LEAST_RATIO)


def thinnest_piece_mm(disc_thickness_mm: float) -> float:
    return round(disc_thickness_mm + POCKET_PLAY_MM + 2 * FACE_MM, 3)


def is_covered(magnet: str, piece_thickness_mm: float) -> bool:
    return piece_thickness_mm >= thinnest_piece_mm(disc_size(magnet)[1])


def disc_thickness_mm(piece_thickness_mm: float) -> float:
    """The thickness of the thickest, and so the strongest, discs that such pieces can seal."""
    for thickness in THICKNESSES_MM:
        if piece_thickness_mm >= thinnest_piece_mm(thickness):
            return thickness
    raise InputError(
        f"pieces {piece_thickness_mm:g} mm thick cannot seal even a {thickness:g} mm disc under {COVER_MM} mm on each "
        f"face; set piece_thickness_mm to {thinnest_piece_mm(thickness):g} or more and make replacements that thick"
    )


def discs_in(piece_thickness_mm: float) -> tuple[str, ...]:
    """The discs for singles and inserts, weakest first."""
    return discs_of(disc_thickness_mm(piece_thickness_mm))


def ring_discs_in(piece_thickness_mm: float) -> list[str]:
    """The discs for rings, weakest first. They include thinner ones, since a ring has no room for wide ones."""
    thickest = disc_thickness_mm(piece_thickness_mm)
    return sorted((f"{d}x{t:g}" for d in RING_DIAMETERS_MM for t in THICKNESSES_MM if t <= thickest), key=signal)
