"""Where an event's files lie. A companion that is in no event imports nothing else from this package."""

from pathlib import Path

SPECTATORS_KEY = "spectators.json"


def secrets_folder(folder: Path) -> Path:
    """The folder of the event's passwords and keys, which backups leave out."""
    return folder / "event"


def membership_path(folder: Path) -> Path:
    return secrets_folder(folder) / "membership.json"


def broker_folder(folder: Path) -> Path:
    return secrets_folder(folder) / "broker"


def open_marker(folder: Path, simulated: bool) -> Path:
    """An empty file that is there while this computer hosts an event, so that a start need not look further."""
    return folder / ("events-simulated.open" if simulated else "events.open")
