"""The firmware's own files, under the real interpreter and the real cross-compiler."""

import json
import os
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from firmware_bridge.link import PicoLink
from firmware_bridge.pico import wire, wiring
from hardware.sensing.hall.calibrate import calibrate
from hardware.sensing.hall.detector import Detector
from hardware.simulator.world import World
from tests.boards import FULL, ROOT
from tests.programs import node_package, program
from tests.simulator.scoring import score

PACKAGE = ROOT / "firmware_bridge"


@pytest.mark.parametrize("source", sorted(PACKAGE.glob("pico/*.py")), ids=lambda path: path.name)
def test_it_compiles_for_the_rp2040(source, tmp_path):
    subprocess.run([sys.executable, "-m", "mpy_cross", "-march=armv6m", "-o", tmp_path / "out.mpy", source], check=True)
    assert (tmp_path / "out.mpy").read_bytes().startswith(b"M")


def test_a_pajiggle_and_a_placement_are_sensed_through_real_micropython_and_the_real_link():
    world = World(FULL, seed=5)
    detector = Detector(FULL, calibrate(FULL, world.still_scans(False), world.still_scans(True)))
    wrong = world.seat(500, "D1", "E4")
    world.seat(world.poke(wrong.seated_ms + 400, "E4"), "I5r", "I5r", "down")
    near, far = os.openpty()
    os.set_blocking(near, False)
    now, events = 0, []
    node_package("@micropython")
    command = [program("node"), Path(__file__).with_name("micropython_pico.mjs"), str(near), PACKAGE]
    with (
        closing(PicoLink(os.ttyname(far), FULL.channel_count, lambda: now)) as link,
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, pass_fds=[near], bufsize=0) as pico,
    ):
        assert pico.stdout.readline() == b"[]\n"
        for now in range(0, 2600, 5):
            inputs = [*world.codes(now).astype(int).tolist(), *[0] * 9]
            inputs[wiring.HALF_RAIL_CHANNEL] = 2048
            pico.stdin.write(json.dumps([wire.TICKS_PERIOD - 700_000 + 1000 * now, inputs]).encode())
            pixels = json.loads(pico.stdout.readline())
            events += [event for scan in link.poll() for event in detector.feed(*scan)]
            if now == 2000:
                link.send_pixels(bytes([3, 10, 255]))
    os.close(near)
    os.close(far)
    result = score(world.truth, events)
    assert [event.event for event in events] == ["pajiggle", "removed", "placed"]
    assert result.errors == 0 and max(result.stamp_errors_ms()) < 5
    assert (link.tray_id, link.damaged_frames, pixels) == ("e661030a", 0, [3, 10, 255])
