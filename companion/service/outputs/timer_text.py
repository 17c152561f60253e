"""What the timer shows and the buzzer plays."""

from math import ceil

from companion.games.core.view import View
from hardware.base.lights import Meaning

Tune = tuple[tuple[int, int], ...]  # hertz (0 is a rest), milliseconds

TUNES: dict[str, Tune] = {
    "count": ((880, 120),),
    "go": ((1760, 350),),
    "good": ((1568, 45),),
    "bad": ((330, 120), (0, 40), (247, 220)),
    "turn": ((988, 70), (1319, 90)),
    "buzz": ((440, 900),),
    "note": ((660, 80),),
    "win": ((1047, 120), (1319, 120), (1568, 120), (2093, 360)),
}
LAST_SECONDS = 10
GO_SHOWN_MS = 400
WORDS: dict[Meaning | None, str] = {
    "pajiggle": "ooPS",
    "take-out": "oUt",
    "put-in": "In",
    "stuck": "2 In",
    "no-magnet": "LoSt",
    "suspect": "try",
}


def timer_text(view: View, now_ms: float, hidden: bool = False) -> str:
    if view.go_ms is not None and now_ms < view.go_ms + GO_SHOWN_MS and not view.paused:
        return str(ceil((view.go_ms - now_ms) / 1000)) if now_ms < view.go_ms else "Go"
    if view.clock is None:
        return _with_score(view)
    if hidden and view.clock.rate:
        return "run"
    return clock_text(view.clock.at(now_ms), view.clock.rate)


def _with_score(view: View) -> str:
    """The game's readout, followed by the score if it names a player, as in `P1.12`."""
    for number, player in enumerate(view.players, 1):
        if view.readout == f"P{number}" and player.score and 0 < player.score < 100:
            return f"{view.readout}.{player.score:2}"
    return view.readout


def pointed_text(meaning: Meaning | None, socket: str, beat_number: int) -> str | None:
    """The text for a socket that the frame points at: what is wanted, then where, and then None for the usual text."""
    if meaning not in WORDS or beat_number > 1:
        return None
    fits = len(socket) <= 4 and socket.isascii() and socket.isalnum()
    return socket if beat_number and fits else WORDS[meaning]


def clock_text(milliseconds: float, rate: int) -> str:
    """A time in four digits: a stopped one to the hundredth while that fits, a running one to the tenth at first."""
    if rate == 0 and milliseconds < 100_000:
        return f"{int(milliseconds) // 10 / 100:.2f}"
    tenths = ceil(milliseconds / 100) if rate < 0 else int(milliseconds // 100)
    if tenths < 600:
        return f"{tenths / 10:.1f}"
    minutes, seconds = divmod(ceil(tenths / 10) if rate < 0 else tenths // 10, 60)
    return f"{minutes}:{seconds:02}" if minutes < 100 else f"{min(minutes // 60, 9)}H{minutes % 60:02}"


def beat(view: View, now_ms: float) -> tuple[str, int] | None:
    """The tune that the clock asks for, and a number that changes whenever it is to be played again."""
    if view.go_ms is not None and now_ms < view.go_ms + GO_SHOWN_MS:
        return ("count", ceil((view.go_ms - now_ms) / 1000)) if now_ms < view.go_ms else ("go", 0)
    if view.clock and view.clock.rate < 0 and 0 < (seconds := ceil(view.clock.at(now_ms) / 1000)) <= LAST_SECONDS:
        return "count", seconds
    return None


def note_at(tune: Tune, age_ms: float) -> int | None:
    """The note that a tune has reached, in hertz, or None once it is over."""
    for hertz, duration_ms in tune:
        if age_ms < duration_ms:
            return hertz
        age_ms -= duration_ms
    return None
