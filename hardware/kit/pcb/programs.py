"""Runs the two programs that check a circuit board."""

import subprocess
from pathlib import Path

from hardware.base.errors import InputError

PATIENCE_S = 600


def run(folder: Path, *command: str) -> str:
    try:
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True, timeout=PATIENCE_S)
    except subprocess.TimeoutExpired as error:
        raise InputError(f"{folder}: {command[0]} did not finish within {PATIENCE_S} s") from error
    except subprocess.CalledProcessError as error:
        cause = (error.stderr or error.stdout).strip().rpartition("\n")[2]
        raise InputError(f"{folder}: {command[0]} failed: {cause}") from error
    return done.stdout
