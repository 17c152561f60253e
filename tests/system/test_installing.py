import configparser
import os
import pwd
import shutil
import socket
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from companion.system import flashing, installer, system_files
from tests.boards import ROOT
from tests.programs import program
from tests.table.test_command_line import playing


def files_under(root):
    return {path.relative_to(root).as_posix(): path.read_text() for path in root.rglob("*") if path.is_file()}


@pytest.fixture
def install(pajaggle, root, monkeypatch):
    real = pwd.getpwuid(os.getuid())
    monkeypatch.setattr(pwd, "getpwnam", lambda name: real)
    return lambda *options: pajaggle("install", "--root", root, "--user", "pi", *options)


def test_a_dry_run_lists_the_steps_and_takes_none(install, root, commands_run, data_folder):
    before = files_under(root)
    assert "Would run systemctl enable pajaggle.service" in install("--dry-run", "--hotspot", "--name", "den").out
    assert (files_under(root), commands_run(), list(data_folder.iterdir())) == (before, [], [])


def test_installing_twice_changes_nothing_more_and_uninstalling_puts_all_back(install, root, commands_run, data_folder):
    before = files_under(root)
    assert not install("--hotspot", "--name", "den").failed
    installed = files_under(root)
    assert "User=pi" in installed[installer.UNIT] and 'ID_MM_DEVICE_IGNORE}="1"' in installed[installer.UDEV]
    assert installed["boot/firmware/config.txt"].endswith(
        "[all]\ndtparam=spi=on\ndtparam=i2c_arm=on\n# pajaggle: end\n"
    )
    assert installed["etc/hostname"] == "den\n" and "systemctl enable pajaggle.service" in commands_run()
    assert "write" not in install("--hotspot", "--name", "den").out
    assert files_under(root) == installed
    install("--uninstall")
    assert files_under(root) == before and "systemctl disable --now pajaggle.service" in commands_run()
    assert install("--uninstall").out == "" and (data_folder / "pairing.json").exists()


def test_a_host_starts_its_broker_at_boot_for_as_long_as_it_has_one(install, pajaggle, root, commands_run, data_folder):
    program("mosquitto_passwd")
    pajaggle("event", "broker", "--no-run")
    install()
    assert f"WorkingDirectory={data_folder}/event/broker" in files_under(root)[installer.BROKER_UNIT]
    assert "systemctl enable pajaggle-broker.service" in commands_run()
    shutil.rmtree(data_folder / "event" / "broker")
    install()
    assert installer.BROKER_UNIT not in files_under(root)
    assert "systemctl disable --now pajaggle-broker.service" in commands_run()


def test_the_hotspot_is_a_locked_last_resort_and_the_card_has_its_codes(install, root, data_folder):
    install("--hotspot")
    profile = configparser.ConfigParser()
    profile.read(root / installer.HOTSPOT)
    assert (profile["wifi"]["mode"], profile["connection"]["autoconnect"]) == ("ap", "false")
    assert profile["wifi-security"]["pmf"] == "1"
    assert (root / installer.HOTSPOT).stat().st_mode & 0o077 == 0
    card = ElementTree.parse(data_folder / "pairing-card.svg").getroot()
    assert {profile["wifi-security"]["psk"], "raspberrypi.local:8061"} <= set(card.itertext())
    assert len(card.findall("{*}g/{*}svg")) == 3


def test_cloud_init_is_told_to_keep_the_new_name_until_an_uninstall(install, root):
    (root / installer.CLOUD_CONFIG).parent.mkdir(parents=True)
    install("--name", "den")
    assert files_under(root)[installer.CLOUD_CONFIG] == 'preserve_hostname: true\nfqdn: "den"\n'
    install("--uninstall")
    assert installer.CLOUD_CONFIG not in files_under(root)


def test_a_hotspot_from_an_earlier_install_is_brought_up_to_date_and_keeps_its_password(install, root, commands_run):
    (root / installer.HOTSPOT).parent.mkdir(parents=True)
    (root / installer.HOTSPOT).write_text("[connection]\nautoconnect=true\n[wifi-security]\npsk=kept2345\n")
    install("--name", "den")
    assert files_under(root)[installer.HOTSPOT] == system_files.hotspot("den", "kept2345")
    assert "systemctl enable pajaggle-hotspot.timer" in commands_run()


@pytest.mark.parametrize(
    ("options", "message"),
    [(["--user", "root"], "must not run as root"), (["--name", "a\nb"], "small letters, digits")],
)
def test_a_bad_wish_is_refused_before_anything_changes(install, root, options, message):
    before = files_under(root)
    assert message in install(*options).err and files_under(root) == before


def test_it_refuses_a_machine_that_is_no_pi_and_reports_a_failing_command(install, root, monkeypatch):
    monkeypatch.setenv("REFUSAL", "no such unit")
    assert "`systemd-sysusers` failed: no such unit" in install().err
    shutil.rmtree(root / "boot")
    assert "no Raspberry Pi" in install().err


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="needs systemd")
@pytest.mark.parametrize(
    ("unit", "program"), [(system_files.unit, Path(sys.executable)), (system_files.broker_unit, [sys.executable, "-V"])]
)
def test_systemd_accepts_the_unit(tmp_path, unit, program):
    path = tmp_path / installer.SERVICE
    path.write_text(unit("pi", program, tmp_path / 'my "100%" games'))
    verified = subprocess.run(["systemd-analyze", "verify", path], capture_output=True, text=True)
    assert verified.returncode == 0 and installer.SERVICE not in verified.stderr


def test_the_service_tells_systemd_that_it_is_ready_and_alive(tmp_path):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(str(tmp_path / "notify"))
        systemd.settimeout(20)
        with playing(env=os.environ | {"NOTIFY_SOCKET": str(tmp_path / "notify"), "WATCHDOG_USEC": "200000"}):
            assert {systemd.recv(64) for _ in range(8)} == {b"READY=1", b"WATCHDOG=1"}


def test_flash_copies_every_firmware_file_with_main_last(pajaggle, tmp_path, monkeypatch):
    runs = []
    monkeypatch.setattr(flashing.computer, "run", lambda command, *_: runs.append(command) or "e661aa\r\n")
    assert "whose id is e661aa. " in pajaggle("flash", "--device", "/dev/pico").out
    commands = [part.split("\0") for part in "\0".join(runs[-1][5:]).split("\0+\0")]
    copies = {command[2]: Path(command[1]) for command in commands if command[0] == "cp"}
    assert set(copies.values()) == {ROOT / "firmware_bridge/__init__.py", *ROOT.glob("firmware_bridge/pico/*.py")}
    assert list(copies)[-1] == ":main.py" and copies[":firmware_bridge/pico/wire.py"].name == "wire.py"
    assert commands[-1] == ["reset"]


def test_flash_gives_up_on_a_port_that_does_not_answer(pajaggle, monkeypatch):
    monkeypatch.setattr(flashing, "ANSWER_S", 0)
    assert "check that it is a Pico with MicroPython" in pajaggle("flash", "--device", "/dev/null").err


def test_flash_says_why_real_mpremote_failed(pajaggle, tmp_path):
    assert "could not be flashed (mpremote: failed to access" in pajaggle("flash", "--device", tmp_path / "none").err
