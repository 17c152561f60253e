"""Calibrations that many tests need, each worked out once."""

from hardware.sensing.hall.calibrate import calibrate

_made = {}


def calibrate_once(board, empty, solved):
    """Like `calibrate`, but the very same board and scans get the earlier answer."""
    key = board.key, hash(empty.tobytes()), hash(solved.tobytes())
    if key not in _made:
        _made[key] = calibrate(board, empty, solved)
    return _made[key]
