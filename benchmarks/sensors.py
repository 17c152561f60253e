"""Prints the detector's errors with cheaper sensors in the tray. All of it is simulated."""

import click

from benchmarks.tolerances import play
from hardware.base.errors import InputError
from hardware.simulator.build import Errors
from tests.simulator.scoring import total

BUILT_FOR_MV_PER_MT = 60.0  # the DRV5055A1 at 3.3 V
# Millivolts for each millitesla at 3.3 V, and noise as a multiple of the nominal.
SENSORS = [
    ("DRV5055A1", 60, 1),
    ("HAL403SO", 41, 1),
    ("HAL403SO", 41, 2),
    ("HAL403SO", 41, 4),
    ("MT9102ET", 16, 1),
    ("GH39FKSW", 12, 1),
]


@click.command(help=__doc__)
@click.option("--games", default=4, show_default=True, help="For each row; each is on another build.")
@click.option("--first-seed", default=1000, show_default=True)
def main(games: int, first_seed: int) -> None:
    print("| Sensor | mV/mT | Noise, codes | Builds that calibrate | Errors in 1,000 events |\n|---|---|---|---|---|")
    for name, sensitivity, noise in SENSORS:
        errors, scores = Errors(noise_codes=noise * Errors().noise_codes), []
        for seed in range(first_seed, first_seed + games):
            try:
                scores.append(play(seed, errors, sensitivity / BUILT_FOR_MV_PER_MT))
            except InputError as refusal:
                click.echo(f"{name}, seed {seed}: {refusal}", err=True)
        rate = f"{1000 * total(scores).errors / total(scores).events:.1f}" if scores else ""
        print(f"| {name} | {sensitivity} | {errors.noise_codes:g} | {len(scores)} of {games} | {rate} |", flush=True)


if __name__ == "__main__":
    main()
