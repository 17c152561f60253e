"""Running the companion, and setting it up."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click

from companion.cli.options import FILE, board_option
from hardware.errors import InputError

if TYPE_CHECKING:
    from companion.service.settings import TrayKind


@click.command()
@click.option("--sim", is_flag=True, help="Play on simulated trays, by dragging pieces on the page.")
@click.option("--port", type=click.IntRange(0, 65535), help="The page's port; 0 takes any free one.  [default: 8061]")
@click.option("--lan", is_flag=True, help="Let paired devices on the home network in.")
@board_option
@click.option("--tray", type=click.Choice(["hall", "reed"]), help="With --sim: the kind of tray.  [default: hall]")
@click.option("--boards", type=click.IntRange(1, 8), help="With --sim: how many hall trays.  [default: 4]")
def play(
    sim: bool, port: int | None, lan: bool, board_file: Path | None, tray: "TrayKind | None", boards: int | None
) -> None:
    """Run the companion and print the address of its page."""
    import asyncio
    import secrets

    from companion.assembly import assemble, real_ground, system_clocks
    from companion.records.store import Store, records_path
    from companion.service.settings import data_folder, load_settings, sole_instance
    from companion.service.workers import thread_worker
    from companion.web.access import Pairing
    from companion.web.server import listen, serve
    from hardware.files import load_board

    if not sim and (tray or boards):
        raise click.UsageError(
            "--tray and --boards go with --sim; real trays are named in the settings (pajaggle init)"
        )
    folder = data_folder()
    settings = load_settings(folder)
    board = load_board(board_file or settings.board_path(folder))
    pairing = Pairing(folder) if lan or settings.web.lan else None
    with (
        sole_instance(folder, sim),
        listen(settings.web.port if port is None else port, pairing is not None) as listener,
    ):
        simulator = None
        if sim:
            from companion.simulation.live import LiveSimulator
            from companion.simulation.rig import Rig

            rig = Rig(
                board,
                seed=secrets.randbits(32),
                tray=tray or "hall",
                boards=boards or 4,
                leds=settings.leds,
                store=Store(records_path(folder, simulated=True)),
                clocks=system_clocks(),
                make_worker=thread_worker,
            )
            service, simulator = rig.service, LiveSimulator(rig)
        else:
            service = assemble(board, settings, real_ground(board, settings, folder))
            service.on_notice = lambda text: click.echo(text, err=True)

        def announce() -> None:
            bound = listener.getsockname()[1]
            how = (
                "on simulated trays"
                if sim
                else "with no tray: tap the sockets"
                if not service.table.trays
                else "on the tray"
            )
            click.echo(f"Pajaggle Companion is playing {how}. Open http://127.0.0.1:{bound}/")
            if pairing:
                _print_pairing(bound, pairing.key())

        with suppress(KeyboardInterrupt):
            asyncio.run(serve(service, simulator, pairing, folder, listener, announce))


@click.command()
@click.option("--port", type=click.IntRange(1, 65535), help="The page's port, if not the one in the settings.")
@click.option("--renew", is_flag=True, help="Make a new code, and shut out every device paired so far.")
def pair(port: int | None, renew: bool) -> None:
    """Print the QR code that lets a phone in."""
    from companion.service.settings import data_folder, load_settings
    from companion.web.access import Pairing

    folder = data_folder()
    pairing = Pairing(folder)
    if renew:
        pairing.renew()
    _print_pairing(port or load_settings(folder).web.port, pairing.key())


def _print_pairing(port: int, key: str) -> None:
    import segno

    from companion.web.addresses import pairing_url

    url = pairing_url(port, key)
    segno.make(url).terminal(compact=True)
    click.echo(f"To pair a phone, scan this code or open {url}")


@click.command()
@click.option("--tray", type=click.Choice(["hall", "reed", "none"]), required=True, help="What is under the board.")
@click.option("--laptop", is_flag=True, help="The host has no GPIO pins: no timer, buttons or buzzer.")
def init(tray: "TrayKind", laptop: bool) -> None:
    """Write a first settings file."""
    from companion.service.settings import data_folder, settings_path, starter_settings
    from hardware.files import replacing

    path = settings_path(data_folder())
    if path.exists():
        raise InputError(f"{path} is there already; edit it, or delete it to start afresh")
    if laptop and tray == "reed":
        raise InputError("a reed tray needs a Pi's GPIO pins")
    with replacing(path) as file:
        file.write(starter_settings(tray, on_pi=not laptop).encode())
    click.echo(f"Wrote {path}. Check it against your wiring, then run: pajaggle play")


@click.command()
@board_option
@click.option("--output", type=FILE, help="Write the board to this file, as a start for your own.")
def board(board_file: Path | None, output: Path | None) -> None:
    """Check a board file and describe it."""
    from hardware.files import load_board, write_json

    found = load_board(board_file)
    if output:
        write_json(output, found)
    doublers, families = len(found.pieces) - len(found.sockets), len({piece.family for piece in found.pieces})
    click.echo(
        f"{found.name}: {found.size_mm[0]:g} x {found.size_mm[1]:g} mm, {len(found.sockets)} sockets, "
        f"{len(found.pieces)} pieces in {families} families, {doublers} doublers, {len(found.barriers)} barriers, "
        f"{found.channel_count} channels"
    )


COMMANDS = (play, pair, init, board)
