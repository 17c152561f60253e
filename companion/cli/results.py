"""Taking results out of the records."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from companion.cli.options import FILE, FileWriter

if TYPE_CHECKING:
    from companion.records.exports import ExportFormat


@click.command(cls=FileWriter)
@click.option("--format", "kind", type=click.Choice(["csv", "json", "lss"], case_sensitive=False), required=True)
@click.option("--output", type=FILE, required=True)
@click.option("--player", help="Only this player's runs.")
@click.option("--category", help='Only runs of this category, such as "clean" or "tapped".')
@click.option("--simulated", is_flag=True, help="The simulated records, in place of the real ones.")
@click.option(
    "--all", "guests", is_flag=True, help="The runs of events' guests too, with a column that names the event."
)
def export(
    kind: "ExportFormat", output: Path, player: str | None, category: str | None, simulated: bool, guests: bool
) -> None:
    """Write the records as CSV, JSON or LiveSplit splits."""
    from companion.base.settings import data_folder
    from companion.records import exports
    from companion.records.store import reading, records_path
    from hardware.base.files import replacing

    with reading(records_path(data_folder(), simulated)) as store:
        content = exports.export(store, kind, exports.Wanted(player, category, guests))
    with replacing(output) as file:
        file.write(content)


COMMANDS = (export,)
