import os

import pytest

COMMANDS = ("systemctl", "systemd-sysusers", "udevadm", "nmcli", "hostnamectl")


@pytest.fixture(autouse=True)
def commands_run(tmp_path, monkeypatch):
    """Stand-ins come first on the PATH, so nothing here can change the machine that runs the tests."""
    folder, log = tmp_path / "bin", tmp_path / "commands.log"
    folder.mkdir()
    log.touch()
    for name in COMMANDS:
        (folder / name).write_text(f'#!/bin/sh\necho "{name} $*" >> {log}\necho "$REFUSAL" >&2\ntest -z "$REFUSAL"\n')
        (folder / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{folder}:{os.environ['PATH']}")
    return lambda: log.read_text().splitlines()


@pytest.fixture
def root(tmp_path):
    """A scratch Pi."""
    files = {
        "boot/firmware/config.txt": "[pi4]\narm_boost=1\n",
        "etc/hostname": "raspberrypi\n",
        "etc/hosts": "127.0.0.1\tlocalhost\n127.0.1.1\traspberrypi\n",
        "proc/device-tree/model": "Raspberry Pi Zero 2 W Rev 1.0\0",
    }
    for name, text in files.items():
        (tmp_path / "pi" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "pi" / name).write_text(text)
    return tmp_path / "pi"
