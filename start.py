#!/usr/bin/env python3
"""Installs the companion into .venv, then runs it.

python3 start.py            time your own board, or play on screen
python3 start.py test ...   run the tests; further words go to pytest
python3 start.py ...        any pajaggle command
"""

import hashlib
import os
import shutil
import signal
import subprocess
import sys
import venv
from ctypes.util import find_library
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
PI_MODEL = Path("/proc/device-tree/model")
# For each extra that an owner may add, on the page or with pip, a package that only it brings.
EXTRA_SIGNS = {"camera": "cv2_enumerate_cameras", "build": "manifold3d", "route": "scipy", "pwm": "rpi_ws281x"}
EXTRA_SIGNS |= {"rpi-gpio": "RPi.GPIO", "bench": "open_spiel"}
IS_32_BIT = sys.maxsize < 2**32
USE_64_BITS = "The 64-bit Raspberry Pi OS needs none of this, and runs on the Zero 2 W and on every Pi from the 3 on."


def succeeds(*command: str | Path) -> bool:
    return subprocess.call(command, cwd=ROOT, stdout=sys.stderr) == 0


def run_to_its_end(command: list[str], folder: Path | None = None) -> int:
    """Run a program, and leave Ctrl+C to it. Python would otherwise kill it while it is still saving."""
    signal.signal(signal.SIGINT, lambda *_: None)  # unlike SIG_IGN, a handler is not inherited
    return subprocess.call(command, cwd=folder)


def install_packages(extras: list[str]) -> None:
    advice = "Check the connection to the internet, and try again."
    if "pi" in extras and IS_32_BIT:  # its wheels come from piwheels, which lags, and whose numpy needs OpenBLAS
        if not find_library("openblas"):
            sys.exit(f"start.py: on a 32-bit system, first run: sudo apt install libopenblas0\n{USE_64_BITS}")
        advice = f"On a 32-bit system, some packages may have to be compiled. {USE_64_BITS}"
    print("Installing into .venv; this takes a minute, once.", file=sys.stderr)
    project = f".[{','.join(extras)}]" if extras else "."
    if not succeeds(PYTHON, "-m", "pip", "install", "--quiet", "--prefer-binary", "--editable", project):
        sys.exit(f"start.py: pip could not install {project}\n{advice}")


def added_extras() -> list[str]:
    """The extras that .venv has now. They are found by their files, since its Python may be gone."""
    found = [path.name.partition("-")[0] for path in VENV.glob("**/site-packages/*.dist-info")]
    names = {name.lower().replace(".", "_") for name in found}
    noted = {extra for stamp in VENV.glob("made-*") for extra in stamp.read_text().split()}
    return [extra for extra, sign in EXTRA_SIGNS.items() if extra in noted or sign.lower().replace(".", "_") in names]


def install(extras: list[str]) -> None:
    """Add the extras to .venv. It is made afresh when pyproject.toml, Python or this folder's place has changed."""
    recipe = (ROOT / "pyproject.toml").read_bytes() + f"{sys.version}{ROOT}".encode()
    stamp = VENV / f"made-{hashlib.sha256(recipe).hexdigest()[:12]}"
    if not stamp.exists():
        kept = added_extras()
        venv.create(VENV, clear=True, with_pip=True, symlinks=os.name != "nt")
        stamp.write_text(" ".join(kept))  # before pip, which may fail and be tried again
    installed = stamp.read_text().split()
    if not {"base", *extras} <= set(installed):
        install_packages(extras if "base" in installed else [*installed, *extras])
        stamp.write_text(" ".join(["base", *installed, *extras]))


def install_test_tools() -> None:
    """Fetch what the tests need. If Node's packages or a browser cannot be had, the other tests still run."""
    npm = shutil.which("npm")
    install(["dev"] if npm else ["dev", "node"])
    if npm is None:  # the wheel's `node` is a script that passes no signals on, so the tests get Playwright's
        folders = [*VENV.glob("**/site-packages/playwright/driver"), os.environ.get("PATH", "")]
        npm, os.environ["PATH"] = str(PYTHON.with_name("npm")), os.pathsep.join(map(str, folders))
    receipt = ROOT / "node_modules/.package-lock.json"  # npm writes it last
    is_current = receipt.exists() and receipt.stat().st_mtime >= (ROOT / "package.json").stat().st_mtime
    if not (is_current or succeeds(npm, "install", "--loglevel=error", "--no-audit", "--no-fund", "--no-package-lock")):
        print("start.py: npm failed. Check the connection to the internet, and try again.", file=sys.stderr)
    has_browser = any(map(shutil.which, ["chromium-headless-shell", "chromium", "chromium-browser"]))
    if not (has_browser or succeeds(PYTHON, "-m", "playwright", "install", "--only-shell", "chromium")):
        print("start.py: no browser could be fetched. Install one: sudo apt install chromium", file=sys.stderr)


def main(words: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036 - this file must be able to say so
        sys.exit("start.py: Python 3.11 or newer is needed")
    if words[:1] == ["test"]:
        install_test_tools()
        return run_to_its_end([str(PYTHON), "-m", "pytest", "--numprocesses=auto", *words[1:]], ROOT)
    install(["pi"] if PI_MODEL.exists() and "Raspberry Pi" in PI_MODEL.read_text() else [])
    command = [str(PYTHON), "-P", "-m", "companion", *(words or ["play"])]
    if os.name != "nt":
        os.execv(command[0], command)  # so that signals reach the companion itself
    return run_to_its_end(command)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
