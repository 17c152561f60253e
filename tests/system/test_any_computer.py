"""What differs between owners' computers: adapters, encodings, Ctrl+C and missing programs."""

import os
import signal
import socket
import subprocess
import sys
from types import SimpleNamespace

import click
import psutil
import pytest

import start
from companion.base import computer
from companion.cli import pajaggle as commands
from companion.web.addresses import home_address
from tests import programs

REAL = "3c:22:fb:01:02:03"
NOT_FOR_PHONES = [
    ("eth0", "192.168.0.9", REAL, False),
    ("lo", "127.0.0.1", "00:00:00:00:00:00", True),
    ("Ethernet", "169.254.3.4", REAL, True),
    ("docker0", "172.17.0.1", REAL, True),
    ("br-0123456789ab", "192.168.16.1", REAL, True),
    ("virbr0", "192.168.122.1", REAL, True),
    ("Ethernet 2", "192.168.56.1", "0A-00-27-00-00-0C", True),
    ("VMware Network Adapter VMnet8", "192.168.40.1", "00-50-56-C0-00-08", True),
    ("vEthernet (WSL (Hyper-V firewall))", "192.168.208.1", "00-15-5D-01-02-03", True),
    ("utun3", "192.168.200.7", None, True),
    ("tailscale0", "100.64.0.7", None, True),
]


def plug_in(monkeypatch, adapters):
    def entries(address, hardware):
        found = {socket.AF_INET: address, socket.AF_INET6: "fe80::1", psutil.AF_LINK: hardware}
        return [SimpleNamespace(family=family, address=it) for family, it in found.items() if it]

    monkeypatch.setattr(psutil, "net_if_addrs", lambda: {it[0]: entries(*it[1:3]) for it in adapters})
    monkeypatch.setattr(psutil, "net_if_stats", lambda: {it[0]: SimpleNamespace(isup=it[3]) for it in adapters})


@pytest.mark.parametrize("name", ["wlan0", "en0", "Wi-Fi", "br0", "vEthernet (External)"])
@pytest.mark.parametrize("address", ["192.168.1.20", "10.0.0.5", "172.20.10.2"])
def test_codes_hold_the_address_on_the_home_network(monkeypatch, name, address):
    plug_in(monkeypatch, [*NOT_FOR_PHONES, ("bridge100", "192.168.64.1", REAL, True), (name, address, REAL, True)])
    assert home_address() == address


def test_with_no_home_network_codes_hold_the_hotspots_address_or_the_computers_name(monkeypatch):
    plug_in(monkeypatch, [*NOT_FOR_PHONES, ("wlan0", "10.42.0.1", REAL, True)])
    assert home_address() == "10.42.0.1"
    plug_in(monkeypatch, NOT_FOR_PHONES)
    monkeypatch.setattr(socket, "gethostname", lambda: "kitchen.local")
    assert home_address() == "kitchen.local"


def every_command(group=commands, words=()):
    for name, command in group.commands.items():
        yield [*words, name]
        if isinstance(command, click.Group):
            yield from every_command(command, [*words, name])


def test_no_command_crashes_in_a_cp1252_pipe(tmp_path):
    runs = [["pair"], ["board", "--output", str(tmp_path / "板.json")], ["init", "--tray", "none"]]
    runs += [[*words, "--help"] for words in every_command()]
    script = f"""
import sys
from companion.cli import main
for sys.argv[1:] in {runs!a}:
    try:
        main()
    except SystemExit as end:
        assert not end.code, end.code
"""
    environment = os.environ | {"PYTHONIOENCODING": "cp1252", "PAJAGGLE_DATA": str(tmp_path / "Łucja é")}
    done = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, encoding="cp1252")
    assert done.returncode == 0, done.stderr
    assert "\\u0141ucja é" in done.stdout and "/pair?key=" in done.stdout and "\\u258" not in done.stdout


def test_another_programs_output_may_be_in_any_encoding():
    assert computer.run([sys.executable, "-c", r"import os; os.write(1, b'Caf\x81')"]).startswith("Caf")


def interrupted(script):
    """Runs a script that presses Ctrl+C itself, in a process group of its own."""
    command = [sys.executable, "-c", script]
    return subprocess.run(command, capture_output=True, text=True, start_new_session=True, timeout=60)


@pytest.mark.skipif(os.name == "nt", reason="needs process groups")
def test_start_waits_for_a_companion_that_is_still_saving_after_ctrl_c():
    saving = """
import os, signal, time
try:
    time.sleep(0.1)
    os.killpg(0, signal.SIGINT)
    time.sleep(30)
except KeyboardInterrupt:
    time.sleep(0.4)  # subprocess.call alone would kill it after a quarter of a second
    print("saved")
"""
    done = interrupted(f"import start, sys; sys.exit(start.run_to_its_end([sys.executable, '-c', {saving!r}]))")
    assert (done.returncode, done.stdout, done.stderr) == (0, "saved\n", "")


def test_a_second_ctrl_c_does_not_cut_the_last_save_short():
    done = interrupted(f"""
import signal, sys
from companion.cli import launch, main
from companion.service.service import Service
press, close = lambda *_: signal.raise_signal({signal.SIGINT:d}), Service.close
launch._announce, Service.close = press, lambda self: (press(), close(self), print("saved"))
sys.argv[1:] = ["play", "--port", "0"]
main()
""")
    assert (done.returncode, done.stdout) == (0, "saved\n"), done.stderr


def test_ctrl_c_ends_a_simulator_whose_output_hangs(data_folder):
    (data_folder / "settings.toml").write_text('[panel]\noutputs = ["voice"]\n')
    done = interrupted(f"""
import os, sys, threading
from companion.cli import launch, main
from companion.service.outputs import devices
from hardware.drivers.outputs import Voice
ready = threading.Event()
def hang(*_):
    ready.wait()
    print("hanging", flush=True)
    os.kill(os.getpid(), {signal.SIGINT:d})
    threading.Event().wait()
Voice.__init__, launch._announce = hang, lambda *_: ready.set()
launch.LEAVING_SECONDS = devices.CLOSING_SECONDS = 0.1
sys.argv[1:] = ["play", "--sim", "--tray", "reed", "--port", "0"]
main()
""")
    assert (done.returncode, done.stdout) == (0, "hanging\n"), done.stderr


def test_without_npm_start_fetches_node_and_goes_on_when_a_download_fails(tmp_path, monkeypatch, capsys):
    installed, run = [], []
    (tmp_path / "package.json").touch()
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(start, "ROOT", tmp_path)
    monkeypatch.setattr(start, "install", installed.extend)
    monkeypatch.setattr(start.subprocess, "call", lambda command, **_: run.append(" ".join(map(str, command))) or 1)
    start.install_test_tools()
    assert installed == ["dev", "node"] and "npm install" in run[0] and "playwright install" in run[1]
    assert "apt install chromium" in capsys.readouterr().err


@pytest.mark.parametrize(("ci", "outcome"), [("", pytest.skip.Exception), ("true", pytest.fail.Exception)])
def test_a_missing_program_is_named_with_its_remedy_and_fails_in_ci(tmp_path, monkeypatch, ci, outcome):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("CI", ci)
    with pytest.raises((pytest.skip.Exception, pytest.fail.Exception), match="apt install mosquitto") as raised:
        programs.program("mosquitto_passwd")
    assert raised.type is outcome
