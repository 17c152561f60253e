"""Options and output that several commands share."""

import json
from pathlib import Path

import click

FILE = click.Path(path_type=Path)
board_option = click.option("--board", "board_file", type=FILE, help="A board file; the built-in board if left out.")
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON only.")


def print_json(content: object) -> None:
    click.echo(json.dumps(content))


def warn(text: str) -> None:
    click.echo(f"pajaggle: warning: {text}", err=True)
