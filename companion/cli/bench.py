"""Timing the service."""

import os

import click

from companion.cli.options import json_option, print_json
from hardware.base.errors import InputError


@click.command()
@json_option
def bench(as_json: bool) -> None:
    """Time the real service from outside, on simulated trays. It takes five minutes and leaves your data alone."""
    if os.name != "posix":
        raise InputError("the benchmark needs pseudo-terminals, which Linux and macOS have")
    import msgspec

    from companion.bench.trials import BROWSERS, measure
    from hardware.base.pajaggle.builtin import builtin_board

    found = measure(builtin_board(), lambda step: click.echo(f"{step}...", err=True))
    if as_json:
        print_json(msgspec.to_builtins(found))
        return
    for name, delay in (("alone", found.alone), (f"with {BROWSERS} browsers", found.watched)):
        click.echo(
            f"Deciding frame to LED bytes, {name}: median {delay.median_ms:.2f} ms, "
            f"99th percentile {delay.p99_ms:.2f} ms, of {delay.events} pieces"
        )
    click.echo(f"Ready to start a game: {found.ready_s:.2f} s")
    click.echo(f"A still board: {found.still_cpu_percent:.2f}% of a core, {found.still_mib:.0f} MiB")
    click.echo(f"One tray in full play: {found.playing_cpu_percent:.1f}% of a core")
    click.echo(
        f"Eight trays, seating {found.eight_trays_pieces_per_s:.1f} pieces a second: "
        f"{found.eight_trays_cpu_percent:.1f}% of a core, {found.eight_trays_mib:.0f} MiB"
    )


COMMANDS = (bench,)
