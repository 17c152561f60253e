"""Starts the service, real or simulated, and serves its page until told to stop."""

import asyncio
import os
import secrets
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import click
from msgspec.structs import replace

from companion.assembly import assemble, real_ground, system_clocks
from companion.cli.options import Options
from companion.records.store import Store, records_path
from companion.service.commands import Coupon
from companion.service.service import Service
from companion.service.settings import LedSettings, Settings, TraySettings, data_folder, load_settings, sole_instance
from companion.service.workers import thread_worker
from companion.web.access import Pairing
from companion.web.server import listen, serve
from companion.web.state import Simulator
from hardware.files import load_board
from hardware.model.board import Board

SIMULATED_TRAYS = 4


def launch(options: Options, print_pairing: Callable[[int, str], None]) -> None:
    folder = data_folder()
    settings = load_settings(folder)
    if options.coupon:
        settings = replace(settings, tray=TraySettings("hall", ports=settings.tray.ports), leds=LedSettings("pico"))
    board = load_board(options.board_file or settings.board_path(folder))
    pairing = Pairing(folder) if options.lan or settings.web.lan else None
    port = settings.web.port if options.port is None else options.port
    with sole_instance(folder, options.sim), listen(port, pairing is not None) as listener:
        service, simulator = _assemble(options, board, settings, folder)
        if options.coupon:
            service.pollers.append(_coupon_starter(service))

        def announce() -> None:
            bound = listener.getsockname()[1]
            how = (
                "on simulated trays"
                if simulator
                else "on the tray"
                if service.table.trays
                else "by tapping, with no tray"
            )
            click.echo(f"Pajaggle Companion is playing {how}. Open http://127.0.0.1:{bound}/")
            if pairing and "NOTIFY_SOCKET" not in os.environ:  # under systemd the key would land in the log
                print_pairing(bound, pairing.key())
            elif pairing:
                click.echo("`pajaggle pair` prints the code that lets a phone in.")

        with suppress(KeyboardInterrupt):
            asyncio.run(serve(service, simulator, pairing, folder, listener, announce))


def _assemble(options: Options, board: Board, settings: Settings, folder: Path) -> tuple[Service, Simulator | None]:
    store = Store(None if options.coupon else records_path(folder, options.sim))
    if not options.sim:
        service = assemble(board, settings, real_ground(board, settings, folder, store))
        service.on_notice = lambda text: click.echo(text, err=True)
        return service, None
    from companion.simulation.live import LiveSimulator
    from companion.simulation.rig import Rig

    rig = Rig(
        board,
        seed=secrets.randbits(32),
        tray=options.tray or "hall",
        boards=options.boards or SIMULATED_TRAYS,
        leds=settings.leds,
        store=store,
        clocks=system_clocks(),
        make_worker=thread_worker,
    )
    return rig.service, LiveSimulator(rig)


def _coupon_starter(service: Service) -> Callable[[], bool]:
    """Opens the test whenever the coupon is connected and no test is running."""

    def poll() -> bool:
        if service.guide is None and getattr(service.table.trays[0], "link", None):
            Coupon().run(service)
        return False

    return poll
