"""The shipped firmware on real MicroPython on an emulated RP2040: its scan rates, and a game's delays.

All times are the emulated chip's. The host's own work takes none of them; `pajaggle bench` measures that.
"""

import json
from contextlib import closing

import click

from benchmarks.chip.emulated_pico import EmulatedPico
from benchmarks.chip.game import whole_game
from benchmarks.chip.rates import scan_rates
from hardware.base.pajaggle.builtin import builtin_board


@click.command(help=__doc__)
@click.option("--json", "as_json", is_flag=True, help="Print the figures as JSON.")
def main(as_json):
    with closing(EmulatedPico()) as pico:
        pico.flash()
        figures = scan_rates(pico) | {"game": whole_game(pico, builtin_board())}
    if as_json:
        print(json.dumps({"format": 1} | figures, indent=1))
    else:
        for name, values in figures.items():
            print(name.replace("_", " ").capitalize())
            for label, value in values.items():
                print(f"  {label.replace('_', ' '):28}{value}")


main()
