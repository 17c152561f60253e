"""The one place where the parts are wired together, for a real Pi and for the simulator alike."""

from functools import partial

from msgspec.structs import replace

from companion.base.settings import Settings, TraySettings
from companion.base.workers import InlineWorker
from companion.program.families import family_of
from companion.program.platforms import Platform
from companion.records.writer import RecordWriter
from companion.service.inputs.base import Input
from companion.service.opponent import Opponent
from companion.service.outputs.devices import Device, failure
from companion.service.outputs.outputs import Outputs, layout_for
from companion.service.service import Service
from companion.service.table import Table
from companion.service.timeline import Timeline
from hardware.base.board import Board
from hardware.drivers.buttons import Buttons
from hardware.drivers.buzzer import Buzzer
from hardware.drivers.led_layouts import Pixel
from hardware.drivers.leds import PicoStrip, pwm_strip, spi_strip
from hardware.drivers.timer_display import TimerDisplay
from hardware.drivers.voice import Voice

PICO_LEDS = "tray's LEDs"
GPIO_REMEDY = "Install the pi extra, and add this user to the gpio group."
REMEDIES = {
    "spi": "Install the pi extra, turn SPI on in raspi-config, and add this user to the spi group.",
    "pwm": 'The PWM pin needs root and clashes with analogue audio; wire the LEDs to GPIO10 and use driver = "spi".',
    "voice": "Install espeak-ng, and check that the Pi has a sound output.",
    "timer": "Install the pi extra, turn I2C on in raspi-config, and check the display's four wires.",
}


def assemble(board: Board, settings: Settings, platform: Platform) -> Service:
    family = family_of(board.kind)
    family.check_trays(board, settings)
    only_a_camera = platform.camera and settings.tray.kind == "none"
    sensing = replace(settings, tray=TraySettings("camera")) if only_a_camera else settings
    settings = replace(settings, leds=family.leds(sensing))
    now_ms, buses = platform.clocks.now_ms, platform.buses
    trays, pico_connections = family.trays(board, settings, platform)
    layout = layout_for(board, settings.leds)
    panel = settings.panel
    timer: Device[str] = Device(
        "timer display", REMEDIES["timer"], lambda: TimerDisplay(buses.board.I2C()), platform.make_worker()
    )
    buzzer: Device[int] = Device("buzzer", GPIO_REMEDY, lambda: Buzzer(buses.pin_factory), platform.make_worker())
    strips = _strips(settings, platform, trays, layout.count)
    voice: Device[tuple[str, int]] = Device("voice", REMEDIES["voice"], Voice, platform.make_worker())
    wired = (timer if panel.timer else None, buzzer if panel.buzzer else None, voice if panel.voice else None)
    outputs = Outputs(layout, settings.leds, strips, *wired)
    store = platform.store
    writer = store.shared() if isinstance(store, RecordWriter) else RecordWriter(store, platform.make_worker())
    table = Table(board, trays, writer, Timeline(platform.clocks), platform.rng, platform.simulated)
    service = Service(table, outputs, writer, pico_connections, platform.make_worker(), platform.power_off)
    opponent = Opponent(table, platform.make_thinker, platform.rng)
    service.pollers.append(opponent.poll)
    service.closers += [opponent.close, buses.close]
    if panel.buttons:
        try:
            service.pollers.append(partial(service.poll_buttons, Buttons(buses.pin_factory, now_ms)))
        except Exception as error:  # noqa: BLE001 - each GPIO back end fails in its own way
            service.standing_problems.append(failure("buttons", error, GPIO_REMEDY))
    return service


def _strips(settings: Settings, platform: Platform, trays: list[Input], count: int) -> list[Device[list[Pixel]] | None]:
    """The first board's LEDs hang on the Pi or on its Pico; those of further boards always on their Picos."""
    driver = settings.leds.driver
    strips: list[Device[list[Pixel]] | None] = [
        Device(PICO_LEDS, "", partial(PicoStrip, tray.send_pixels), InlineWorker())
        if tray.abilities.has_leds and driver != "none"
        else None
        for tray in trays
    ]
    if driver == "spi":
        strips[:1] = [
            Device(
                "LEDs", REMEDIES[driver], lambda: spi_strip(platform.buses.board.SPI(), count), platform.make_worker()
            )
        ]
    elif driver == "pwm":
        strips[:1] = [
            Device("LEDs", REMEDIES[driver], lambda: pwm_strip(platform.buses.board, count), platform.make_worker())
        ]
    return strips
