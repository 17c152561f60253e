"""The one interface for displays, buzzers and voices, and the three that are built in."""

import re
import subprocess
from abc import ABC, abstractmethod
from functools import partial
from typing import Any, Literal

from hardware.drivers.buses import GPIO_REMEDY, Buses
from hardware.drivers.pins import BUZZER, TIMER_ADDRESS

Signal = Literal["timer", "note", "speech"]
# What each signal is when there is nothing to show. It is also the last value that an output gets.
BLANKS: dict[Signal, object] = {"timer": "", "note": 0, "speech": ("", 0)}


class Output(ABC):
    """A display, a buzzer or a voice. It is made, shown values and closed on a thread of its own, so it may be slow.

    If it raises an error, the page gives its remedy, and it is closed and made afresh a few seconds later.
    """

    name: str  # as in "The timer display failed"
    shows: Signal
    remedy = "Check how it is connected."
    refresh_ms = float("inf")  # how often it is shown an unchanged value again

    def __init__(self, buses: Buses) -> None:  # noqa: B027
        """Open the device. `buses` has the Pi's pins, I2C and SPI, for a device that needs them."""

    @abstractmethod
    def show(self, value: Any, /) -> None:
        """Show the latest value of the signal that it `shows`.

        The timer is a text of up to four characters, beside points and a colon. A note is in hertz, from 220 to 3520,
        or 0 for silence. Speech is the words and a count, so that the same words can be said twice.
        """

    def close(self) -> None:  # noqa: B027
        """Give the device back."""


class TimerDisplay(Output):
    """The Pajaggle timer: four seven-segment digits on an HT16K33."""

    name, shows = "timer display", "timer"
    remedy = "Install the pi extra, turn I2C on in raspi-config, and check the display's four wires."
    refresh_ms = 1000  # a dip in its power darkens it, and nothing tells the Pi

    def __init__(self, buses: Buses) -> None:
        i2c = buses.board.I2C()
        from adafruit_ht16k33.segments import Seg7x4

        letters = {"K": 0x75}  # it names a row of sockets, and the library draws it as a dash
        self._wake = partial(Seg7x4, i2c, TIMER_ADDRESS, auto_write=False, char_dict=letters)

    def show(self, text: str) -> None:
        digits = self._wake()  # the library starts the chip's oscillator only in its constructor
        digits.print(text)
        digits.show()


class Buzzer(Output):
    """A passive buzzer that plays one note at a time."""

    name, shows, remedy = "buzzer", "note", GPIO_REMEDY

    def __init__(self, buses: Buses) -> None:
        pin_factory = buses.pin_factory
        from gpiozero import TonalBuzzer

        self._buzzer = TonalBuzzer(BUZZER, mid_tone="A5", octaves=2, pin_factory=pin_factory)

    def show(self, hertz: int) -> None:
        from gpiozero.tones import Tone

        self._buzzer.play(Tone(frequency=hertz) if hertz else None)

    def close(self) -> None:
        self._buzzer.close()


class Voice(Output):
    """Speaks through espeak-ng and the Pi's sound output. New words cut the old ones short."""

    name, shows = "voice", "speech"
    remedy = "Install espeak-ng, and check that the Pi has a sound output."
    COMMAND = ("espeak-ng", "-s", "200", "--stdin")  # on standard input, no player's name can become an option

    def __init__(self, buses: Buses) -> None:
        self._speaking: subprocess.Popen[bytes] | None = None
        # With no sound device espeak-ng still ends with status 0, and says so only in a line among ALSA's chatter.
        trial = subprocess.run(self.COMMAND, input=b" ", capture_output=True, timeout=10, check=True)
        if error := re.search(r"^error: (.*)", trial.stderr.decode(errors="replace"), re.MULTILINE):
            raise OSError(f"espeak-ng cannot play sound: {error[1]}")

    def show(self, speech: tuple[str, int]) -> None:
        earlier, self._speaking = self._speaking, None
        if earlier:
            failed = earlier.poll()
            earlier.terminate()
            earlier.wait()
            if failed:
                raise OSError(f"espeak-ng ended with status {failed}")
        if speech[0]:
            self._speaking = subprocess.Popen(self.COMMAND, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL)
            if self._speaking.stdin:
                with self._speaking.stdin as words:
                    words.write(speech[0].replace("[[", "[ [").encode())  # [[ would begin phoneme codes


# By the names that `panel.outputs` uses in the settings.
BUILT_IN_OUTPUTS: dict[str, type[Output]] = {"timer": TimerDisplay, "buzzer": Buzzer, "voice": Voice}
