"""The programs that some tests need. Without one, those tests are skipped with the remedy, or in CI they fail."""

import os
import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest

NODE_MODULES = Path(__file__).parents[1] / "node_modules"
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
BROWSERS = ["chromium-headless-shell", "chromium", "chromium-browser"]  # the first takes far less of the processor
CHROMIUM = {"executable_path": next(filter(None, map(shutil.which, BROWSERS)), None), "args": QUIET}
REMEDIES = {
    "node": "`python3 start.py test` fetches Node.js and its packages",
    "chromium": "install Chromium (sudo apt install chromium-headless-shell), or let `python3 start.py test` fetch it",
    "mosquitto_passwd": "install Mosquitto (sudo apt install mosquitto, brew install mosquitto, or mosquitto.org)",
}


def lacking(what, remedy):
    __tracebackhide__ = True
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}: {remedy}")


def program(name):
    """The path of a program."""
    return shutil.which(name) or lacking(name, REMEDIES[name])


def node_package(name):
    """The folder of one of the packages in package.json."""
    return NODE_MODULES / name if (NODE_MODULES / name).exists() else lacking(name, REMEDIES["node"])


@contextmanager
def starting_chromium():
    """Gives the options for Playwright's `launch`. Its own download may be absent, or lack the system's libraries."""
    from playwright.sync_api import Error

    try:
        yield CHROMIUM
    except Error as error:
        if CHROMIUM["executable_path"]:
            raise
        lacking("a browser", f"{REMEDIES['chromium']}. Playwright's own said: {error.message.splitlines()[0]}")
