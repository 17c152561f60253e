"""Copies the firmware to a Pico that runs MicroPython."""

import sys
from pathlib import Path

import firmware_bridge
from companion.base import computer
from hardware.base.errors import InputError

PACKAGE = Path(firmware_bridge.__file__).parent
MPREMOTE = (sys.executable, "-m", "mpremote")
ANSWER_S = 20  # mpremote waits for ever on a port that talks without answering
PREPARE = """\
import binascii, machine, os, sys
if sys.implementation.version[:2] < (1, 25):
    raise OSError("it needs MicroPython 1.25 or later, from micropython.org")
print(binascii.hexlify(machine.unique_id()).decode())
for folder in ("firmware_bridge", "firmware_bridge/pico"):
    try:
        os.mkdir(folder)
    except OSError:
        pass
"""


def choose_pico(devices: list[str]) -> str:
    if not devices:
        raise InputError(
            "no Pico with MicroPython is plugged in. For a new one: hold BOOTSEL while plugging it in, and copy the "
            ".uf2 file from micropython.org onto the drive that appears"
        )
    if len(devices) > 1:
        raise InputError(f"several Picos are plugged in; choose with --device among {', '.join(devices)}")
    return devices[0]


def flash(device: str) -> str:
    """Copy the firmware, and give the Pico's id."""
    modules = [PACKAGE / "__init__.py", *(path for path in sorted(PACKAGE.glob("pico/*.py")) if path.name != "main.py")]
    copies = [(path, path.relative_to(PACKAGE.parent).as_posix()) for path in modules]
    copies.append((PACKAGE / "pico/main.py", "main.py"))  # last, so that a pulled cable starts no half of a firmware
    connect = [*MPREMOTE, "connect", device]
    copying = [word for source, target in copies for word in ("cp", str(source), f":{target}", "+")]
    try:
        tray_id = computer.run([*connect, "exec", PREPARE], ANSWER_S).strip()
        computer.run([*connect, *copying, "reset"])
    except InputError as error:
        cause = str(error).partition("failed: ")[2] or error
        advice = "check that it is a Pico with MicroPython, and stop the companion if it is running"
        raise InputError(f"{device} could not be flashed ({cause}); {advice}") from error
    return tray_id
