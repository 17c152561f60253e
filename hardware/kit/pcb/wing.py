"""The wing east of the game board: the supply, the regulator, the level shifter and the Pico."""

from collections.abc import Collection
from itertools import pairwise, product

import shapely
from shapely import Polygon, box

from firmware_bridge.pico import wiring
from hardware.base.board import Point
from hardware.base.pajaggle.tray_layout import WING_MM, TrayLayout
from hardware.kit.pcb import catalogue, nets, rules
from hardware.kit.pcb.catalogue import PartType
from hardware.kit.pcb.design import Component, Design, Silkscreen, Track, Via, Zone, wired
from hardware.kit.pcb.fanout import VIA_ROOM_MM, bypass, join_planes, place_near, reserve_escapes
from hardware.kit.pcb.markings import print_label
from hardware.kit.pcb.nets import LIGHTS_BLOCK, PICO_BLOCK, SUPPLY_BLOCK, Chip
from hardware.kit.pcb.planes import Planes
from hardware.kit.pcb.rules import BOTH, GROUND, POWER_GROUND, POWER_RAIL, REGULATOR_INPUT, SENSOR_RAIL, TOP, UNFUSED

SHORTEST_MM = 125.0
INLET_MM = 31.0  # the 5 V planes reach this far south
PICO_FROM_NORTH_MM = 97.0
HEAT_SPREADER = (7, 43, 41, 61)
LONGEST_NAME = 36  # of the widest letters, this many fit
VIAS_FOR_AMPERES = 4
ADJUST, LAMP = "ADJUST", "POWER_LIGHT"
TO_SOCKETS, TO_FRAME, FRAME = (f"{nets.LED_PREFIX}_{name}" for name in ("TO_SOCKETS", "TO_FRAME", "FRAME"))
# Each net, what is printed beside it, and its place.
TEST_POINTS = {
    REGULATOR_INPUT: ("VIN", (16, 33)),
    POWER_RAIL: ("5V", (38, 26)),
    GROUND: ("GND", (5, 65)),
    SENSOR_RAIL: ("3V3", (11, 65)),
    nets.HALF_RAIL: ("HALF", (17, 65)),
    nets.adc(0): ("ADC", (23, 65)),
    nets.select(0): ("SEL", (29, 65)),
}


class Wing:
    """Places the wing's parts, in millimetres east and south of its north-west corner.

    Tall parts keep 9 mm from the west, where the LED frame and the cover's wall stand.
    """

    def __init__(self, layout: TrayLayout, extra_mm: float) -> None:
        _, north, east, south = layout.outline
        self.grown_mm = max(0.0, SHORTEST_MM - (south - north)) + extra_mm
        self.grows_north = layout.margins[0] > 0 and layout.margins[1] == 0  # away from an adjoining tray
        self._west, self._north = east - WING_MM, north - self.grown_mm * self.grows_north
        self._length = south - north + self.grown_mm
        self._leds = len(layout.leds)
        self.shape = self._box(0, 0, WING_MM, self._length)
        self.inlet = self._box(0, 0, WING_MM, INLET_MM)

    def _at(self, east: float, south: float) -> Point:
        return self._west + east, self._north + south

    def _box(self, west: float, north: float, east: float, south: float) -> Polygon:
        return box(*self._at(west, north), *self._at(east, south))

    def _put(self, design: Design, kind: PartType, at: Point, angle: float, *pins: str) -> Component:
        return design.add(wired(kind, self._at(*at), angle, SUPPLY_BLOCK, *pins))

    def _print(self, design: Design, text: str, east: float, south: float, angle: float = 0) -> None:
        print_label(design, Silkscreen(text, self._at(east, south), angle))

    def populate(self, design: Design, planes: Planes, chips: Collection[Chip]) -> None:
        self._print(design, design.name[:LONGEST_NAME], 2, PICO_FROM_NORTH_MM - 1, 90)
        source = self._inlet(design, planes)
        self._regulator(design, planes, source)
        self._test_points(design, planes)
        self._pico(design, planes, chips)
        self._lights(design, planes)

    def _inlet(self, design: Design, planes: Planes) -> Point:
        """Place the supply's terminal and two branches, each with a fuse and a transistor against a reversed supply."""
        terminal = self._put(design, catalogue.INLET, (14.7, 6.2), 0, UNFUSED, POWER_GROUND)
        self._print(design, "+5V IN", 11.5, 12.4)
        self._print(design, "GND", 17.24, 12.4)
        plus, transistors = terminal.pad("PLUS").at, []
        fork = (plus[0], plus[1] + 9.35)  # level with the fuses' northern pads
        for east, kind, fused, load in (
            (7.46, catalogue.SENSORS_FUSE, rules.FUSED_SENSORS, REGULATOR_INPUT),
            (14.5, catalogue.LIGHTS_FUSE, rules.FUSED_LIGHTS, POWER_RAIL),
        ):
            fuse = self._put(design, kind, (east, 17), 270, UNFUSED, fused)
            transistor = self._put(design, catalogue.TRANSISTOR, (east, 23), 90, POWER_GROUND, load, fused)
            _wide_track(design, fused, 1.4, fuse.pad("B").at, transistor.pad("D").at)
            _wide_track(design, UNFUSED, 2.0, fork, fuse.pad("A").at)
            transistors.append(transistor)
        _wide_track(design, UNFUSED, 2.0, plus, fork)
        source = transistors[0].pad("S").at
        _wide_track(design, REGULATOR_INPUT, 1.2, source, (source[0], self._north + 27))
        join_planes(design, planes, transistors[0])
        join_planes(design, planes, transistors[1], VIAS_FOR_AMPERES - 1)
        return source[0], self._north + 27

    def _regulator(self, design: Design, planes: Planes, source: Point) -> None:
        pins = (REGULATOR_INPUT, REGULATOR_INPUT, GROUND, SENSOR_RAIL, ADJUST)
        regulator = self._put(design, catalogue.REGULATOR, (21, 46), 270, *pins)
        before = self._put(design, catalogue.INPUT_BULK, (25.75, 35.5), 0, REGULATOR_INPUT, GROUND)
        after = self._put(design, catalogue.OUTPUT_BULK, (11.5, 37.5), 180, SENSOR_RAIL, GROUND)
        corner, fork = self._at(22.7, 33), self._at(22.7, 35.5)
        _wide_track(design, REGULATOR_INPUT, 1.8, source, (source[0], corner[1]), self._at(16, 33), corner, fork)
        _wide_track(design, REGULATOR_INPUT, 1.1, regulator.pad("IN").at, fork, before.pad("PLUS").at)
        _wide_track(design, REGULATOR_INPUT, 0.5, before.pad("PLUS").at, regulator.pad("EN").at)
        reserve_escapes(design, regulator)
        # The only place where the grounds meet. One link alone is rated for 2 A.
        links = [self._put(design, catalogue.GROUND_LINK, (x, INLET_MM), 270, POWER_GROUND, GROUND) for x in (31, 35)]
        for part in (*links, regulator, after):
            join_planes(design, planes, part, VIAS_FOR_AMPERES)
        join_planes(design, planes, before)
        for kind, ends in ((catalogue.R_3K3, (SENSOR_RAIL, ADJUST)), (catalogue.R_2K, (ADJUST, GROUND))):
            place_near(design, planes, kind, self._at(8, 40), SUPPLY_BLOCK, *ends)
        self._spread_heat(design)

    def _spread_heat(self, design: Design) -> None:
        """Add copper on both faces, and vias into the ground plane, to carry the regulator's heat away."""
        spreader = self._box(*HEAT_SPREADER)
        design.zones += [Zone(GROUND, f"{side}.Cu", spreader) for side in BOTH]
        for at in product(range(11, 33, 2), range(45, 60, 2)):
            if design.copper.is_free(shapely.Point(self._at(*at)), BOTH, VIA_ROOM_MM + 0.2):
                design.add_via(Via(GROUND, self._at(*at)))
        design.copper.take(spreader, BOTH, net=GROUND)

    def _test_points(self, design: Design, planes: Planes) -> None:
        for net, (text, (east, south)) in TEST_POINTS.items():
            reserve_escapes(design, self._put(design, catalogue.TEST_POINT, (east, south), 0, net))
            self._print(design, text, east, south - 2.1)
        light = self._put(design, catalogue.POWER_LIGHT, (36, 65), 0, GROUND, LAMP)
        self._print(design, "POWER", 36, 62.9)
        reserve_escapes(design, light)
        join_planes(design, planes, light)
        place_near(design, planes, catalogue.R_1K, self._at(35, 69), SUPPLY_BLOCK, SENSOR_RAIL, LAMP)

    def _pico(self, design: Design, planes: Planes, chips: Collection[Chip]) -> None:
        """Place the Pico. None of its supply pins is connected, so the tray cannot feed the Pi through USB."""
        selects = {pin: nets.select(bit) for bit, pin in enumerate(wiring.SELECT_PINS)}
        enables = {wiring.BANK_ENABLE_PINS[chip.bank]: nets.enable(chip.bank) for chip in sorted(chips)}
        pins = {"GND": GROUND, "AGND": GROUND}
        pins |= {nets.gpio(pin): nets.gpio(pin) for pin in (*selects, *enables, wiring.LED_PIN)}
        pins |= {nets.gpio(wiring.ADC_PINS[chip.column]): nets.adc(chip.column) for chip in chips}
        east, south = WING_MM / 2 - 1, max(PICO_FROM_NORTH_MM, (self._length - self.grown_mm) / 2)
        pico = design.add(Component(catalogue.PICO_SOCKETS, self._at(east, south), 180, pins, PICO_BLOCK))
        self._print(design, "USB", east, south + 23)
        reserve_escapes(design, pico)
        # These limit what the Pico pushes into multiplexers whose supply is off.
        for pin, line in (selects | enables).items():
            x, y = pico.pad(nets.gpio(pin)).at
            place_near(design, planes, catalogue.R_1K, (x + 8, y), PICO_BLOCK, nets.gpio(pin), line)
        # These keep the sensors off the ADC pins of a Pico whose supply is off.
        for index, line in enumerate(enables.values()):
            near = self._at(east + 17, south - 10 - 4 * index)
            place_near(design, planes, catalogue.R_10K, near, PICO_BLOCK, line, SENSOR_RAIL)

    def _lights(self, design: Design, planes: Planes) -> None:
        """Place the level shifter. One gate raises the data to 5 V; another shields the LEDs from the frame's cable."""
        data = nets.gpio(wiring.LED_PIN)
        pins = {"VCC": POWER_RAIL, "GND": POWER_GROUND, "1A": data, "1Y": TO_SOCKETS, "1OE": POWER_GROUND}
        pins |= {"2A": nets.led_data(self._leds), "2Y": TO_FRAME, "2OE": POWER_GROUND}
        for spare in "34":
            pins |= {f"{spare}OE": POWER_RAIL, f"{spare}A": POWER_GROUND}
        shifter = design.add(Component(catalogue.LEVEL_SHIFTER, self._at(30, 20), 0, pins, LIGHTS_BLOCK))
        terminal = wired(catalogue.FRAME, self._at(30, 6.2), 0, LIGHTS_BLOCK, POWER_RAIL, FRAME, POWER_GROUND)
        for text, east in (("5V OUT", 24.5), ("DATA", 30), ("GND", 35.08)):
            self._print(design, text, east, 12.4)
        self._print(design, "FRAME", 39.8, 6.2, 90)
        for part in (shifter, design.add(terminal)):
            reserve_escapes(design, part)
        join_planes(design, planes, shifter, inward=True)
        join_planes(design, planes, self._put(design, catalogue.INPUT_BULK, (21, 28), 0, POWER_RAIL, POWER_GROUND))
        bypass(design, planes, shifter, "VCC")
        for kind, south, ends in (
            (catalogue.R_10K, 15, (data, POWER_GROUND)),
            (catalogue.R_100, 19, (TO_SOCKETS, nets.led_data(0))),
            (catalogue.R_100, 23, (TO_FRAME, FRAME)),
        ):
            place_near(design, planes, kind, self._at(21, south), LIGHTS_BLOCK, *ends)


def _wide_track(design: Design, net: str, width: float, *points: Point) -> None:
    for start, end in pairwise(points):
        design.add_track(Track(net, TOP, start, end, width))
