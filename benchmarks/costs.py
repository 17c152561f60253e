"""The tables of docs/costs.md and the README's prices, from the builds of the built-in boards.

python -m benchmarks.costs    writes them into the manual
"""

import re
from typing import get_args

from hardware.base.pajaggle.tray_layout import tray_for
from hardware.kit import assembly, budget, pcb
from hardware.kit.bill import Group, total
from hardware.kit.pcb import catalogue, prices
from hardware.kit.triazzle.budget import HUB, frog_pieces
from hardware.kit.triazzle.plan import plan_triazzle
from hardware.kit.triazzle.sections import section_layouts
from hardware.kit.workshop import Cut, PieceSet, Structure, making, structure_of
from tests.boards import ROOT
from tests.kit.built_in import built_in_kit

# What version 0.1.0 (commit 4040f85) wrote, as `workshop.cuts_in` and `workshop.piece_set_in` measure its files.
FIRST_DOCK = [
    Cut(3, 0.0968, 2.24),
    Cut(3, 0.0053, 0.71),
    Cut(3, 0.0825, 2.35),
    Cut(3, 0.0814, 2.27),
    Cut(1.2, 0.0825, 4.05),
]
FIRST_PIECES = PieceSet([Cut(2, 0.0944, 8.08), *[Cut(0.5, 0.0944, 6.7)] * 2], 3, 65069)
FIRST_DISCS = {"3x2": 36, "4x2": 12, "5x2": 36, "6x2": 8, "8x2": 5}
FIRST_LAYERS = [
    Cut(3, 0.1498, 1.66),
    Cut(3, 0.1334, 2.6),
    Cut(3, 0.0034, 0.77),
    Cut(1.2, 0.1334, 9.74),
    Cut(1, 0.1334, 12.93),
]
FIRST_FROGS = PieceSet([Cut(2, 0.0098, 1.49), *[Cut(0.5, 0.0098, 1.09)] * 2], 1, 11081)
WINDOWS = pcb.Part("Milled windows for the LEDs", "", 1, 15.0)
CHEAP_SENSOR_USD = 0.10
# Each column's family, and whether it is version 0.1.0's design.
COLUMNS = {
    "Hall tray, 0.1.0": ("pajaggle", True),
    "Hall tray, now": ("pajaggle", False),
    "Triazzle, 0.1.0": ("triazzle", True),
    "Triazzle, now": ("triazzle", False),
}

LEVELS = {
    "Timer and buttons, in a case": ("pajaggle", "timer"),
    "Camera mast, with the timer and an LED frame": ("pajaggle", "camera"),
    "Coupon, wired by hand": ("pajaggle", "coupon"),
    "Coupon, on a circuit board": ("pajaggle", "coupon-board"),
    "Reed tray": ("pajaggle", "reed"),
    "Hall tray": ("pajaggle", "hall"),
    "Each further piece set for the hall tray": ("pajaggle", "pieces"),
    "A game board to cut, if you have none": ("pajaggle", "game-board"),
    "Triazzle's coupon, on a circuit board": ("triazzle", "coupon"),
    "Triazzle's tray, with its board and all pieces": ("triazzle", "hall"),
}
# The start of a row of the README's ladder, and its level.
LADDER = {
    r"\[Stopwatch with buttons\]": "timer",
    r"\[Camera": "camera",
    r"\[Reed tray\]": "reed",
    r"\[Hall tray\]": "hall",
}


def dollars(usd):
    """To the nearest five, which is already finer than the guesses are."""
    return f"${5 * round(usd / 5):,}"


def table(header, rows):
    return "\n".join(
        ["| " + " | ".join(header) + " |", "|---" * len(header) + "|", *("| " + " | ".join(row) + " |" for row in rows)]
    )


def levels():
    budgets = {"Timer and buttons, with no case": total([budget.BASICS, budget.PANEL])}
    budgets |= {title: built_in_kit(family).budgets[level] for title, (family, level) in LEVELS.items()}
    rows = [
        (title, dollars(it.usd()), str(it.hours()), dollars(it.usd("own")), str(it.hours("own")))
        for title, it in budgets.items()
    ]
    return table(("Level", "With a cutting service", "Hours", "With your own machines", "Hours"), rows)


def designs_of(family, first=False):
    """Each design with the number of working boards that are needed of it, today or in version 0.1.0."""
    board = built_in_kit(family).board
    if family == "pajaggle":
        return [(tray_for(board), 1)]
    return [(it, 1) for it in section_layouts(board)] if first else [(plan_triazzle(board).designs[0], 2)]


def orders_of(family, first=False, lit=True, **options):
    """Version 0.1.0 had parts on both faces, and a milled window for each LED."""
    return [
        pcb.order_for(layout if lit else layout._replace(leds=()), copies, faces=1 + first, **options)
        + [WINDOWS] * first
        for layout, copies in designs_of(family, first)
    ]


def ordered(orders):
    return total(budget.circuit("", order, (0, 0), 0, 0) for order in orders)


def first_budget(family):
    """It had no case, no cover, and no frame on these trays."""
    board, orders = built_in_kit(family).board, orders_of(family, first=True)
    bought = dict.fromkeys(("M3 x 20 screw and nut", "Rubber foot"), 6 * len(orders))
    if family == "pajaggle":
        rest = [budget.MAPPING, budget.magnets(FIRST_DISCS, 61), making(Structure(FIRST_DOCK, bought), [FIRST_PIECES])]
    else:
        rest = [HUB, frog_pieces(plan_triazzle(board)), making(Structure(FIRST_LAYERS, bought), [FIRST_FROGS.times(3)])]
    return total([budget.BASICS, ordered(orders), *rest, budget.TRYING])


def bill_of(family, first):
    return first_budget(family) if first else built_in_kit(family).budgets["hall"]


def timer_usd(family, first):
    """What the display and the buttons add to a tray, and today their case."""
    folder = built_in_kit(family).folder
    housed, bare = making(structure_of(folder / assembly.FILE)), making(budget.tray_of(folder, folder))
    return budget.PANEL.usd() + (0 if first else housed.usd() - bare.usd())


def old_and_new():
    bills = [bill_of(*column) for column in COLUMNS.values()]
    timers = [timer_usd(*column) for column in COLUMNS.values()]
    rows = [(group.capitalize(), *(dollars(bill.usd(group=group)) for bill in bills)) for group in get_args(Group)]
    rows += [
        ("**In all**", *(f"**{dollars(bill.usd())}**" for bill in bills)),
        ("With the optional timer", *(dollars(bill.usd() + usd) for bill, usd in zip(bills, timers, strict=True))),
        ("Hours, without it", *(str(bill.hours()) for bill in bills)),
    ]
    return table(("What is paid for", *COLUMNS), rows)


def saved(family, first=False, **options):
    """What ordering the circuit boards in another way takes off the bill, with the tax on it."""
    return ordered(orders_of(family, first)).usd() - ordered(orders_of(family, first, **options)).usd()


def shared(family, first):
    """The smallest order makes two boards. Each maker still needs the parts that are soldered by hand."""
    if any(copies == prices.ASSEMBLED for _, copies in designs_of(family, first)):
        return 0
    alone = ("Screw terminals", "Raspberry Pi Pico")
    parts = [part for order in orders_of(family, first) for part in order if not part.name.startswith(alone)]
    return prices.usd_of(parts) * (1 + budget.IMPORT_TAX) / 2


def routes_of(family, first):
    """The whole bill on each route, or None where the route saves nothing."""
    bill = bill_of(family, first)
    savings = {
        "An assembler that makes a single board, at best": saved(family, first, assembled=1),
        "Soldering the sensors yourself": saved(family, first, at_home="sensors"),
        "Soldering the whole board yourself": saved(family, first, at_home="everything"),
        "Sharing the order with a second maker": shared(family, first),
    }
    own = {f"Your own machines, and {name[0].lower()}{name[1:]}": usd for name, usd in list(savings.items())[1:]}
    return {
        "JLCPCB and a cutting service, as above": bill.usd(),
        **{name: bill.usd() - usd if usd > 0 else None for name, usd in savings.items()},
        "Your own cutter and printer": bill.usd("own"),
        **{name: bill.usd("own") - usd if usd > 0 else None for name, usd in own.items()},
    }


def routes():
    columns = [routes_of(*column) for column in COLUMNS.values()]
    rows = [(name, *(dollars(it[name]) if it[name] else "No saving" for it in columns)) for name in columns[0]]
    return table(("Route", *COLUMNS), rows)


def worth(family):
    """What each change of the design takes off the bill, with the tax on it."""
    [(layout, copies)] = designs_of(family)
    sensors = len(layout.sensors) * prices.ASSEMBLED * prices.SPARE_PARTS * (1 + budget.IMPORT_TAX)
    apart = ordered(pcb.order_for(it) for it, _ in designs_of(family, first=True)).usd()
    together = ordered([pcb.order_for(layout, copies), *[[]] * (copies - 1)]).usd()
    return {
        "Made: assembly on one side, and no milled windows": ordered(orders_of(family, first=True)).usd() - apart,
        "Made: one design for both of Triazzle's sections": apart - together,
        "Not made: two layers in place of four": saved(family, layers=2),
        f"Not made: sensors at ${CHEAP_SENSOR_USD:.2f}": sensors * (catalogue.SENSOR.unit_usd - CHEAP_SENSOR_USD),
        "Not made: LEDs left to the frame": saved(family, lit=False),
        "Not made: a board under 650 cm²": (prices.LARGE_BOARD_USD + prices.LARGE_ASSEMBLY_USD)
        * (1 + budget.IMPORT_TAX),
    }


def savings():
    hall, frogs = worth("pajaggle"), worth("triazzle")
    return table(
        ("Change", "Hall tray", "Triazzle"), [(name, dollars(hall[name]), dollars(frogs[name])) for name in hall]
    )


def manual():
    """The pages with a price in them, as they should read."""
    costs, readme = ROOT / "docs/costs.md", ROOT / "README.md"
    pages = {path: path.read_text(encoding="utf-8") for path in (costs, readme)}
    for made in (levels(), old_and_new(), routes(), savings()):
        [old] = re.findall(rf"(?m)^\|{re.escape(made.split('|')[1])}\|.*(?:\n\|.*)*", pages[costs])
        pages[costs] = pages[costs].replace(old, made)
    for start, level in LADDER.items():
        bill = built_in_kit("pajaggle").budgets[level]
        cell = f" {dollars(bill.usd())}, and {bill.hours()} hours "
        pages[readme] = re.sub(
            rf"(?m)^(\| {start}[^|]*\|[^|]*\|)[^|]*", lambda row, cell=cell: row[1] + cell, pages[readme]
        )
    return pages


if __name__ == "__main__":
    for path, text in manual().items():
        path.write_text(text, encoding="utf-8")
