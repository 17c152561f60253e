"""Routes and checks the built-in circuit boards, and prints their figures. Needs KiCad and ngspice."""

import os
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from hardware.base.pajaggle.builtin import builtin_board
from hardware.base.pajaggle.tray_layout import TrayLayout, tray_for
from hardware.base.triazzle.board import builtin_triazzle_board
from hardware.kit.pajaggle import coupon
from hardware.kit.pcb import catalogue, nets, routing, rules, settling, write_tray
from hardware.kit.pcb.design import Design, Track, wired
from hardware.kit.pcb.placement import lay_out
from hardware.kit.triazzle.plan import coupon_for as frog_coupon_for
from hardware.kit.triazzle.plan import plan_triazzle


def layouts() -> dict[str, TrayLayout]:
    star = plan_triazzle(builtin_triazzle_board())
    return {
        "Pajaggle": tray_for(builtin_board()),
        "Its coupon": tray_for(coupon.coupon_for(builtin_board())),
        "Triazzle": star.designs[0],
        "Triazzle's coupon": frog_coupon_for(star).designs[0],
    }


def stretched(design: Design, lengths: dict[str, float]) -> Design:
    kept = [track for track in design.tracks if track.net not in lengths]
    return replace(design, tracks=kept + [Track(net, rules.TOP, (0, 0), (mm, 0)) for net, mm in lengths.items()])


def cells(found: settling.Settling) -> str:
    lengths = ", ".join(f"{mm:.0f}" for mm in (found.sensor_mm, found.adc_mm, found.select_mm))
    return f"{lengths} | {found.sensor_us:.1f} | {found.reference_us:.1f}"


def main(folder: Path) -> None:
    print("Board | mm | Verdict | Processor s | Sensor, ADC, select mm | Sensor µs | Reference µs")
    for name, layout in layouts().items():
        before = sum(os.times()[:4])
        report = write_tray(layout, folder, route=True)
        seconds, (west, north, east, south) = sum(os.times()[:4]) - before, report.outline.bounds
        found = settling.simulate(routing.routed(lay_out(layout)[0]), folder)
        print(f"{name} | {east - west:.0f} x {south - north:.0f} | {report.verdict} | {seconds:.0f} | {cells(found)}")
    tray = layouts()["Pajaggle"]
    design = routing.routed(lay_out(tray)[0])
    long = stretched(design, {nets.channel(0): 700, nets.adc(0): 700, nets.select(0): 1500})
    capacitor = wired(catalogue.BYPASS, (0, 0), 0, "", nets.HALF_RAIL, rules.GROUND)
    for name, changed, ohms in (
        ("Longer tracks", long, settling.SENSOR_OHMS),
        ("Sensors of 2.5 kΩ", design, 2500),
        ("Sensors of 10 kΩ", design, 10_000),
        ("100 nF on the reference", replace(design, components=[*design.components, capacitor]), settling.SENSOR_OHMS),
    ):
        print(f"{name} | {cells(settling.simulate(changed, folder, ohms))}")


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(Path(scratch))
