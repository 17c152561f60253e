"""The one place where the parts are wired together, for a real Pi and for the simulator alike."""

from functools import partial
from importlib.metadata import entry_points
from typing import NoReturn

from msgspec.structs import replace

from companion.base.settings import OUTPUT_ENTRY_POINTS, Settings, TraySettings
from companion.base.workers import InlineWorker
from companion.program.families import Family
from companion.program.platforms import Platform
from companion.records.writer import RecordWriter
from companion.service.inputs.base import Input
from companion.service.opponent import Opponent
from companion.service.outputs.devices import Device, failure
from companion.service.outputs.outputs import Outputs, layout_for
from companion.service.service import Service
from companion.service.table import Table
from companion.service.timeline import Timeline
from hardware.base.board import Board, BoardKind
from hardware.drivers.buses import GPIO_REMEDY
from hardware.drivers.buttons import Buttons
from hardware.drivers.led_layouts import Pixel
from hardware.drivers.leds import PicoStrip, pwm_strip, spi_strip
from hardware.drivers.outputs import BLANKS, BUILT_IN_OUTPUTS, Signal

PICO_LEDS = "tray's LEDs"
SPI_REMEDY = "Install the pi extra, turn SPI on in raspi-config, and add this user to the spi group."
PWM_REMEDY = 'The PWM pin needs root and clashes with analogue audio; wire the LEDs to GPIO10 and use driver = "spi".'


def family_of(kind: BoardKind) -> Family:
    """The family of a kind of board. It is imported only now, so that a table pays nothing for the other."""
    if kind == "triazzle":
        from companion.program.families import triazzle

        return triazzle.FAMILY
    from companion.program.families import pajaggle

    return pajaggle.FAMILY


def assemble(board: Board, settings: Settings, platform: Platform) -> Service:
    family = family_of(board.kind)
    family.check_trays(board, settings)
    only_a_camera = platform.camera and settings.tray.kind == "none"
    sensing = replace(settings, tray=TraySettings("camera")) if only_a_camera else settings
    settings = replace(settings, leds=family.leds(sensing))
    now_ms, buses = platform.clocks.now_ms, platform.buses
    trays, pico_connections = family.trays(board, settings, platform)
    layout = layout_for(board, settings.leds)
    buttons, problems = None, []
    try:  # before the outputs' threads start, and reach for the same pins
        buttons = Buttons(buses.pin_factory, now_ms) if settings.panel.buttons else None
    except Exception as error:  # noqa: BLE001 - each GPIO back end fails in its own way
        problems.append(failure("buttons", error, GPIO_REMEDY))
    others = [_output(name, platform) for name in settings.panel.switched_on]
    outputs = Outputs(layout, settings.leds, _strips(settings, platform, trays, layout.count), others)
    store = platform.store
    writer = store.shared() if isinstance(store, RecordWriter) else RecordWriter(store, platform.make_worker())
    table = Table(board, trays, writer, Timeline(platform.clocks), platform.rng, platform.simulated)
    service = Service(table, outputs, writer, pico_connections, platform.make_worker(), platform.power_off)
    opponent = Opponent(table, platform.make_thinker, platform.rng)
    service.pollers.append(opponent.poll)
    service.closers += [opponent.close, buses.close]
    service.standing_problems += problems
    if buttons:
        service.pollers.append(partial(service.poll_buttons, buttons))
    return service


def _strips(settings: Settings, platform: Platform, trays: list[Input], count: int) -> list[Device[list[Pixel]] | None]:
    """Each board's LEDs. The first board's hang on the Pi or on its Pico, and all others on their Picos."""
    driver, buses = settings.leds.driver, platform.buses
    strips: list[Device[list[Pixel]] | None] = [
        Device(PICO_LEDS, "", partial(PicoStrip, tray.send_pixels), InlineWorker())
        if tray.abilities.has_leds and driver != "none"
        else None
        for tray in trays
    ]
    if driver == "spi":
        strips[:1] = [Device("LEDs", SPI_REMEDY, lambda: spi_strip(buses.board.SPI(), count), platform.make_worker())]
    elif driver == "pwm":
        strips[:1] = [Device("LEDs", PWM_REMEDY, lambda: pwm_strip(buses.board, count), platform.make_worker())]
    return strips


def _output(name: str, platform: Platform) -> tuple[Signal, Device[object]]:
    """The output of this name, built in or from another package, and the signal that it shows."""
    worker = platform.make_worker()
    try:
        kind = BUILT_IN_OUTPUTS.get(name) or entry_points(group=OUTPUT_ENTRY_POINTS)[name].load()
        if kind.shows not in BLANKS:
            raise ValueError(f"`shows` must be one of {', '.join(BLANKS)}")
        return kind.shows, Device(kind.name, kind.remedy, partial(kind, platform.buses), worker, kind.refresh_ms)
    except Exception as error:  # noqa: BLE001 - another package's code may raise anything
        remedy = "Mend its package and start again, or take it out of panel.outputs in the settings."
        return "timer", Device(f"output {name!r}", remedy, partial(_fail, error), worker)


def _fail(error: Exception) -> NoReturn:
    raise error.with_traceback(None)  # which would otherwise grow with every try
