"""The libraries that a Pi need not install."""

import os
import shlex
import subprocess
import sys
from importlib.util import find_spec

from hardware.base.errors import InputError

LIBRARIES = {
    "build": ("cv2", "ezdxf", "manifold3d", "PIL", "pillow_heif", "shapely", "trimesh"),
    "route": ("scipy",),
    "camera": ("cv2", "cv2_enumerate_cameras"),
}


def missing_libraries(extra: str) -> list[str]:
    return [name for name in LIBRARIES[extra] if find_spec(name) is None]


def extra_command(extra: str) -> str:
    """Works from any folder: pip finds the companion installed in this Python, and adds only what the extra lists."""
    join = subprocess.list2cmdline if os.name == "nt" else shlex.join
    return join([sys.executable, "-m", "pip", "install", f"pajaggle-companion[{extra}]"])


def require_extra(extra: str, task: str) -> None:
    if missing_libraries(extra):
        raise InputError(
            f"{task} needs one more download, the extra '{extra}'. Install it with: {extra_command(extra)}"
        )
