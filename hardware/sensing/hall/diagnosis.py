"""Names what is wrong with a build, each fault with its remedy."""

from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from hardware.base.board import Board, Piece
from hardware.base.errors import InputError
from hardware.base.magnets import FULL_SCALE, Floats, piece_field, sensor_places
from hardware.sensing.hall.calibration import Calibration, Finding
from hardware.sensing.hall.solved_fit import HEIGHT, STRENGTH, SolvedFit, X
from hardware.sensing.hall.templates import seated_grid
from hardware.sensing.hall.tuning import TUNING

BLANK_CODES = 45.0
ZERO_REACH = 250.0  # a DRV5055's zero lies within 75 codes of mid-scale
MISSING_SHARE, WEAK_SHARE, STRONG_SHARE = 0.25, 0.72, 1.38
ALIGNED_MM = 1.0
LISTED_AT_MOST = 8
PIECE_FINDINGS = {
    "missing-magnet",
    "weak-magnet",
    "strong-magnet",
    "upside-down-magnet",
    "presence-only",
    "thin-margin",
}


def level_and_noise(scans: Floats) -> tuple[Floats, Floats]:
    """Each channel's mean and standard deviation, with spikes clipped."""
    low, high = np.percentile(scans, [2.5, 97.5], axis=0)
    clipped = np.clip(scans, low, high)
    return clipped.mean(axis=0), clipped.std(axis=0) * 1.045


def check_scenes(board: Board, empty: Floats, solved: Floats, zeros: Floats, signal: Floats) -> None:
    """Refuse scans that are not of a still, empty board and a still, solved one."""
    for name, scans in (("empty", empty), ("solved", solved)):
        parts = np.array([np.median(part, axis=0) for part in np.array_split(scans, 4)])
        wander, jitter = np.ptp(parts, axis=0), np.median(np.abs(np.diff(scans, axis=0)), axis=0)
        if (wander > BLANK_CODES + 3 * jitter).sum() > 1:
            raise InputError(f"something moved over the {name} board; keep hands and pieces still, and try again")
    pieces = len(board.pieces)
    if _pieces_above(board, zeros - FULL_SCALE / 2, ZERO_REACH) > pieces / 3:
        cause = "its sensors have no power" if shows_pieces(board, solved) else "it was swapped with the solved one"
        raise InputError(f"the empty board is not empty, or {cause}")
    seated = _pieces_above(board, signal, BLANK_CODES)
    if seated < 0.75 * pieces:
        raise InputError(f"the solved board shows only {seated} of {pieces} pieces; seat them all, face up")


def shows_pieces(board: Board, scans: Floats) -> bool:
    """Before the zeros are known, only the stronger magnets stand out. Any solved board has plenty of those."""
    signal = np.median(scans, axis=0) - FULL_SCALE / 2
    return _pieces_above(board, signal, 0.6 * ZERO_REACH) > len(board.pieces) / 10


def is_same_scene(board: Board, first: Floats, second: Floats) -> bool:
    change = np.median(first, axis=0) - np.median(second, axis=0)
    return _pieces_above(board, change, 0.6 * ZERO_REACH) <= len(board.pieces) / 10


def _pieces_above(board: Board, signal: Floats, codes: float) -> int:
    return sum(bool(np.abs(signal[piece.channels]).max() > codes) for piece in board.pieces)


def faulty_sensors(board: Board, zeros: Floats, noises: Floats, signal: Floats) -> tuple[list[int], list[Finding]]:
    usual = max(float(np.median(noises)), 1.0)
    frozen = float(np.median(noises)) / 10
    ignored, findings = [], []
    for piece in board.pieces:
        for channel in piece.channels:
            zero = zeros[channel]
            if not ZERO_REACH < zero < FULL_SCALE - ZERO_REACH:
                fault = ("dead", f"reads {zero:.0f}, at a supply rail", "Resolder its three pins, or replace it.")
            elif noises[channel] < frozen and abs(signal[channel]) < 1:
                fault = ("stuck", "never changes", "Look for a solder bridge on its output, or replace it.")
            elif noises[channel] > 4 * usual:
                problem = f"is {noises[channel] / usual:.0f} times as noisy as the rest"
                fault = ("noisy", problem, "Resolder its output and check its decoupling capacitor.")
            elif abs(zero - np.median(zeros)) > ZERO_REACH:
                fault = (
                    "stuck",
                    f"rests at {zero:.0f}",
                    "Clear pieces and magnets from it; if none is there, replace it.",
                )
            elif _is_deaf(piece, channel, signal, usual):
                fault = ("dead", "does not answer to its magnet", "Resolder its supply pin, or replace it.")
            else:
                continue
            ignored.append(channel)
            where = f"The sensor on channel {channel}, under {board.describe(piece.id)},"
            findings.append(Finding(f"{fault[0]}-sensor", f"{where} {fault[1]}.", fault[2], (piece.id,)))
    return ignored, findings


def _is_deaf(piece: Piece, channel: int, signal: Floats, noise: float) -> bool:
    """Of an inner pair, one reads nothing while the other reads plenty. An outer sensor may rightly read nothing."""
    pair = piece.channels[:2]
    if piece.role == "ring" or channel not in pair:
        return False
    return bool(abs(signal[channel]) < noise and np.abs(signal[pair]).max() > 2 * BLANK_CODES)


def swapped_sensors(
    board: Board, signal: Floats, heeded: NDArray[np.bool_], fit: SolvedFit, noise: float
) -> tuple[list[int], list[Finding]]:
    """Find pairs of channels whose exchange makes ill-fitting pieces fit."""
    places, total = sensor_places(board), fit.fields.sum(axis=0)
    spreads = np.array([fit.tolerances.drilling_mm, fit.tolerances.depth_mm, fit.tolerances.strength])
    odd = {
        index: piece
        for index, piece in enumerate(board.pieces)
        if np.abs(fit.misfits[piece.channels]).max() > 4
        or (np.abs(fit.errors[index, [X, HEIGHT, STRENGTH]]) > 3.5 * spreads).any()
    }
    if len(odd) > 12:
        return [], []

    def shapes(piece: Piece) -> Floats:
        turns = np.linspace(0, 2 * np.pi / piece.circle[0], 30 if piece.role == "ring" else 1, endpoint=False)
        x, y = np.add(board.socket[piece.socket].at, fit.offset_mm)
        grid = seated_grid(TUNING)
        near = grid[np.hypot(*grid.T) < 1.1]
        poses = np.array([(x + dx, y + dy, fit.gap_mm, turn) for dx, dy in near for turn in turns])
        fields = fit.scale * piece_field(str(piece.magnet), piece.circle, places[piece.channels], poses)
        return np.concatenate([fields * share for share in (0.88, 1, 1.12, -0.88, -1, -1.12)])

    expected = {index: shapes(piece) for index, piece in odd.items()}

    def misfit(index: int, readings: Floats) -> float:
        channels = odd[index].channels
        own = (readings - total + fit.fields[index])[channels]
        error = 5 * noise + 2 * TUNING.gain_share * np.abs(expected[index]).max(axis=1, keepdims=True)
        return float((((own - expected[index]) / error * heeded[channels]) ** 2).sum(axis=1).min())

    before = {index: misfit(index, signal) for index in odd}
    owner = {channel: index for index, piece in odd.items() for channel in piece.channels if heeded[channel]}
    gains = []
    for first, second in combinations(owner, 2):
        readings, involved = signal.copy(), {owner[first], owner[second]}
        readings[[first, second]] = signal[[second, first]]
        after = [misfit(index, readings) for index in involved]
        if max(after) < 4 and (gain := sum(before[index] for index in involved) - sum(after)) > 16:
            gains.append((gain, first, second))
    swapped: list[int] = []
    findings, explained = [], set[int]()
    for _, first, second in sorted(gains, reverse=True):
        if not explained & (involved := {owner[first], owner[second]}):
            explained |= involved
            swapped += [first, second]
            problem = f"The sensors on channels {first} and {second} seem to be swapped."
            remedy = "Exchange their wires, or their channel numbers in the board file."
            findings.append(
                Finding("swapped-sensors", problem, remedy, tuple(odd[index].id for index in sorted(involved)))
            )
    return swapped, findings


def misaligned_tray(board: Board, fit: SolvedFit) -> list[Finding]:
    findings = []
    rows = np.array([board.socket[piece.socket].at[1] for piece in board.pieces])
    rows -= rows.mean()
    skew_mm = abs(float(fit.errors[:, X] @ rows / (rows @ rows + 1e-9))) * float(np.abs(rows).max())
    if (offset_mm := float(np.hypot(*fit.offset_mm))) + skew_mm > ALIGNED_MM:
        problem = f"The board lies {offset_mm:.1f} mm off the sensors and is turned by {skew_mm:.1f} mm at its ends."
        findings.append(
            Finding("misaligned-tray", problem, "Push the board against the dock's stops, or move the stops.")
        )
    if fit.gap_mm > board.gap_mm + 1.5:
        problem = f"The magnets are {fit.gap_mm:.1f} mm above the sensors; the board file expects {board.gap_mm:g}."
        findings.append(Finding("wide-gap", problem, "Clear whatever lies between the board and the tray."))
    return findings


def led_interference(dark: Floats, lit: Floats | None, heeded: NDArray[np.bool_], noise: float) -> list[Finding]:
    if lit is None:
        return []
    shift = float(np.abs(level_and_noise(lit)[0] - level_and_noise(dark)[0])[heeded].max())
    if shift < 3 * noise:
        return []
    remedy = "Give the LEDs their own ground wire back to the supply, or lower leds.max_milliamps."
    return [Finding("led-interference", f"Lighting the LEDs moves the sensors by up to {shift:.0f} codes.", remedy)]


def faulty_pieces(board: Board, calibration: Calibration) -> list[Finding]:
    findings = []
    upright = 1 if sum(piece.polarity for piece in calibration.pieces.values()) >= 0 else -1
    for piece in board.pieces:
        measured, name, slots = calibration.pieces[piece.id], board.describe(piece.id), (piece.id,)
        share = measured.strength / calibration.scale
        if sum(channel not in calibration.ignored_channels for channel in piece.channels) < 2:
            continue
        if share < MISSING_SHARE:
            findings.append(lost_magnet(board, piece.id))
            continue
        if not WEAK_SHARE <= share <= STRONG_SHARE:
            problem = f"The magnet in {name} has {share:.0%} of its planned strength."
            remedy = f"Check that the right piece is fully seated there and holds a {piece.magnet} mm ferrite magnet."
            findings.append(Finding("weak-magnet" if share < 1 else "strong-magnet", problem, remedy, slots))
        if measured.polarity != upright:
            remedy = "If the piece lay face down, turn it over and calibrate again; if not, this is allowed for."
            findings.append(Finding("upside-down-magnet", f"The magnet in {name} is upside down.", remedy, slots))
    if thin := tuple(slot for slot, measured in calibration.pieces.items() if measured.rating == "marginal"):
        problem = f"These slots have too thin a margin, and will now and then misjudge a piece: {_listed(thin)}."
        remedy = (
            f"Bring the board closer to the sensors: the gap is {calibration.gap_mm:.1f} mm, and 5 mm is usual. If that"
            " does not help, quieten their supply, or use magnets of one batch."
        )
        findings.append(Finding("thin-margin", problem, remedy, thin))
    if blunt := tuple(slot for slot, measured in calibration.pieces.items() if measured.rating == "presence"):
        problem = f"These slots sense presence only, and will take a look-alike as right: {_listed(blunt)}."
        remedy = "Mend their sensors, or give their look-alikes magnets further apart in strength."
        findings.append(Finding("presence-only", problem, remedy, blunt))
    return findings


def _listed(slots: tuple[str, ...]) -> str:
    more = len(slots) - LISTED_AT_MOST
    return ", ".join(slots[:LISTED_AT_MOST]) + (f" and {more} more" if more > 0 else "")


def lost_magnet(board: Board, piece_id: str) -> Finding:
    return Finding(
        "missing-magnet",
        f"No magnet shows in {board.describe(piece_id)}. If its piece is seated, the magnet has come out.",
        "Stop and find it now: a swallowed magnet can cause grave injury. If a child may have swallowed it, get "
        "medical help at once. Then replace the piece.",
        (piece_id,),
        safety=True,
    )
