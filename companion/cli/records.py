"""The stored records: backups."""

from functools import partial
from pathlib import Path

import click

from companion.cli.options import FILE, FileWriter


@click.command(cls=FileWriter)
@click.option("--output", type=FILE, required=True, help="The zip file to write.")
def backup(output: Path) -> None:
    """Save records, settings and calibrations in one file."""
    from companion.base.settings import data_folder
    from companion.records.backups.writing import write_backup
    from hardware.base.files import file_errors, replacing

    with replacing(output) as file, file_errors(output):
        write_backup(data_folder(), file, output.parent, partial(click.echo, err=True))


@click.command()
@click.argument("backup_file", metavar="BACKUP", type=FILE)
def restore(backup_file: Path) -> None:
    """Put a BACKUP back. Games that it lacks are kept, and what it replaces is backed up first."""
    from companion.base.settings import data_folder
    from companion.records.backups.restoring import restore_backup
    from companion.records.database import sole_instance

    folder = data_folder()
    with sole_instance(folder, simulated=False), sole_instance(folder, simulated=True):
        before = restore_backup(folder, backup_file, partial(click.echo, err=True))
    click.echo(f"Restored. What was there before is in {before}.")


COMMANDS = (backup, restore)
