"""A design as the sheets of a KiCad schematic, and its symbols as a library."""

from collections.abc import Iterable, Iterator, Mapping
from math import inf
from textwrap import wrap

from hardware.base.board import Point
from hardware.kit.pcb import catalogue, rules, symbols
from hardware.kit.pcb.design import Component, Design, wired
from hardware.kit.pcb.kicad_text import GENERATOR, LIBRARY, PROJECT, fields_of, identity, net_names, quoted, xy
from hardware.kit.pcb.schematic import NORTH_MM, WEST_MM, Placed, arrange, bounds_of
from hardware.kit.pcb.sockets import LIGHTS_BLOCK
from hardware.kit.pcb.symbols import STEP_MM, Symbol
from hardware.kit.pcb.wing import PICO_BLOCK, SUPPLY_BLOCK

ROOT = identity("schematic")
PAPERS = {"A4": (285, 165), "A3": (410, 250), "A2": (585, 375), "A1": (inf, inf)}  # down to the title block
FLAG = catalogue.TEST_POINT._replace(value="power flag", symbol=symbols.POWER_FLAG)
FED_NETS = (rules.REGULATOR_INPUT, rules.POWER_RAIL, rules.GROUND)
NOTES = {
    SUPPLY_BLOCK: "5 V comes in on the left. The sensors and the LEDs each have a fuse, and a transistor that blocks a "
    "reversed supply. The two grounds meet only at the 0R links.",
    PICO_BLOCK: "The Pico lives on USB alone. The series resistors and the pull-ups let either supply be on without "
    "the other.",
    LIGHTS_BLOCK: "One chain: the level shifter, the sockets' LEDs, the level shifter again, and the frame's strip.",
}
NOTE_LETTERS = 120
BANK_NOTE = "Each sensor's number is its channel. The three multiplexers share an enable and feed one ADC pin each."


def schematic_files(design: Design) -> dict[str, str]:
    names = net_names(design)
    flags = [wired(FLAG, (0, 0), 0, SUPPLY_BLOCK, net) for net in FED_NETS]
    for number, flag in enumerate(flags, 1):
        flag.reference = f"#FLG{number}"
    parts = design.components + flags
    blocks = [*NOTES, *sorted({part.block for part in parts} - NOTES.keys())]
    library = "\n".join(_definition(symbol, "") for symbol in dict.fromkeys(part.kind.symbol for part in parts))
    files = {
        f"{PROJECT}.kicad_sch": _page(design.name, ROOT, "A4", [], _contents(blocks)),
        f"{LIBRARY}.kicad_sym": f"(kicad_symbol_lib (version 20241209) {GENERATOR}\n{library})\n",
    }
    for block in blocks:
        sheet = arrange([part for part in parts if part.block == block], narrow=block in (SUPPLY_BLOCK, PICO_BLOCK))
        _, _, east, south = bounds_of(sheet)
        paper = next(name for name, (width, height) in PAPERS.items() if east <= width and south <= height)
        note = [
            f"(text {quoted(line)} (at {WEST_MM} {NORTH_MM - 14 + 4 * row:g} 0) {_font('left', 2)})"
            for row, line in enumerate(wrap(NOTES.get(block, BANK_NOTE), NOTE_LETTERS))
        ]
        items = [*note, *(_instance(placed) for placed in sheet), *_wiring(sheet, names)]
        used = dict.fromkeys(placed.part.kind.symbol for placed in sheet)
        files[_file_of(block)] = _page(f"{design.name}: {block}", identity(f"{block} file"), paper, used, items)
    return files


def _file_of(block: str) -> str:
    return f"{PROJECT}-{block.lower().replace(' ', '-')}.kicad_sch"


def _font(justify: str = "", size: float = 1.27, hidden: bool = False) -> str:
    return f"(effects (font (size {size} {size})){f' (justify {justify})' * bool(justify)}{' (hide yes)' * hidden})"


def _page(title: str, uuid: str, paper: str, used: Iterable[Symbol], items: Iterable[str]) -> str:
    head = f'(kicad_sch (version 20250114) {GENERATOR} (uuid "{uuid}") (paper "{paper}")'
    library = ["(lib_symbols", *(_definition(symbol, f"{LIBRARY}:") for symbol in used), ")"]
    return "\n".join([head, f"(title_block (title {quoted(title)}))", *library, *items, ")\n"])


def _contents(blocks: list[str]) -> Iterator[str]:
    for index, block in enumerate(blocks):
        x, y = 25.4 + 63.5 * (index % 4), 38.1 + 50.8 * (index // 4)
        yield (
            f'(sheet (at {xy((x, y))}) (size 50.8 25.4) (uuid "{identity(block)}") '
            f'(property "Sheetname" "{block}" (at {xy((x, y - 2))} 0) {_font("left", 2)}) '
            f'(property "Sheetfile" "{_file_of(block)}" (at {xy((x, y + 27.5))} 0) {_font("left")}) '
            f'(instances (project "{PROJECT}" (path "/{ROOT}" (page "{index + 2}")))))'
        )
    yield '(sheet_instances (path "/" (page "1")))'


def _definition(symbol: Symbol, prefix: str) -> str:
    """A symbol as a library defines it, with y growing upwards."""
    x, y = symbol.body[0] / 2, symbol.body[1] / 2
    pen = "(stroke (width 0.25) (type default))"
    shapes = [
        f"(polyline (pts {' '.join(f'(xy {x:g} {-y:g})' for x, y in stroke)}) {pen} (fill (type none)))"
        for stroke in symbol.strokes
    ] or [f"(rectangle (start {xy((-x, y))}) (end {xy((x, -y))}) {pen} (fill (type background)))"]
    pins = [
        f"(pin {pin.kind} line (at {xy((pin.at[0], -pin.at[1]))} {90 + 90 * pin.outward}) (length {STEP_MM}) "
        f'(name "{pin.name}" {_font()}) (number "{pin.number}" {_font()}))'
        for pin in symbol.pins
    ]
    plain = "(pin_numbers (hide yes)) (pin_names (hide yes))" if symbol.strokes else "(pin_names (offset 0.5))"
    head = f'(symbol "{prefix}{symbol.name}" {plain} (in_bom yes) (on_board yes) (symbol "{symbol.name}_1_1"'
    return "\n".join([head, *shapes, *pins, "))"])


def _instance(placed: Placed) -> str:
    part, (x, y) = placed.part, placed.at
    kind, top = part.kind, y - part.kind.symbol.body[1] / 2
    fields = fields_of(part) | {"Footprint": _footprint_of(part)}
    shown = {"Reference": top - 3, "Value": top - 1.2}
    properties = " ".join(
        f'(property "{name}" {quoted(text)} (at {xy((x, shown.get(name, y)))} 0) {_font(hidden=name not in shown)})'
        for name, text in fields.items()
    )
    path = f'(path "/{ROOT}/{identity(part.block)}" (reference "{part.reference}") (unit 1))'
    return (
        f'(symbol (lib_id "{LIBRARY}:{kind.symbol.name}") (at {xy(placed.at)} 0) (unit 1) '
        f'(in_bom {"no" if kind.soldered == "never" else "yes"}) (on_board yes) (uuid "{identity(part.reference)}") '
        f'{properties} (instances (project "{PROJECT}" {path})))'
    )


def _footprint_of(part: Component) -> str:
    return "" if part.kind is FLAG else f"{LIBRARY}:{part.kind.package.name}"


def _wiring(sheet: list[Placed], names: Mapping[str, str]) -> Iterator[str]:
    wired_pins = set()
    for placed in sheet:
        if placed.joined:
            own, other, its = placed.joined
            wired_pins |= {(placed.part, own), (other.part, its)}
            start, end = sorted((placed.end_of(own), other.end_of(its)))
            net = placed.part.nets[own.name]
            if names[net] == net:  # a label that leads to other sheets would hide the wire, so it stands on a branch
                fork, tip = (start[0] + STEP_MM / 2, start[1]), (start[0] + STEP_MM / 2, start[1] - STEP_MM)
                yield from (_wire(start, fork), _wire(fork, end), _wire(fork, tip), f"(junction (at {xy(fork)}))")
                yield _label(net, names, tip, 1)
            else:
                yield from (_wire(start, end), _label(net, names, (start[0] + STEP_MM / 2, start[1]), 1))
    for placed in sheet:
        for pin in (pin for pin in placed.part.kind.symbol.pins if (placed.part, pin) not in wired_pins):
            x, y = placed.end_of(pin)
            if pin.name in placed.part.nets:
                tip = (x + pin.outward * STEP_MM / 2, y)
                yield from (_wire((x, y), tip), _label(placed.part.nets[pin.name], names, tip, pin.outward))
            else:
                yield f"(no_connect (at {xy((x, y))}))"


def _wire(start: Point, end: Point) -> str:
    return f"(wire (pts (xy {xy(start)}) (xy {xy(end)})) (stroke (width 0.2) (type default)))"


def _label(net: str, names: Mapping[str, str], at: Point, way: int) -> str:
    place, side = f"(at {xy(at)} {90 - 90 * way})", "left" if way > 0 else "right"
    if names[net] == net:
        return f'(global_label "{net}" (shape passive) {place} {_font(side)})'
    return f'(label "{net}" {place} {_font(f"{side} bottom")})'
