"""The bills of a build, as a page to read and as tables for a spreadsheet."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from hardware.kit.bill import SECOND_TRIES, WAYS, Budget, Line
from hardware.kit.budget import TITLES
from hardware.kit.text import Row, markdown, markdown_table, write_csv, write_text


def describe_prices(budgets: Mapping[str, Budget]) -> str:
    prices = (f"{TITLES[level].lower()} {_summary(budget)}" for level, budget in _in_order(budgets))
    return f"Guessed cost and work, without the Pi; in brackets with your own cutter and printer: {'; '.join(prices)}."


def prices_as_json(budgets: Mapping[str, Budget]) -> dict[str, object]:
    return {
        "guessed_usd": {level: budget.usd() for level, budget in budgets.items()},
        "guessed_hours": {level: budget.hours() for level, budget in budgets.items()},
        "guessed_usd_own_machines": {level: budget.usd("own") for level, budget in budgets.items()},
        "guessed_hours_own_machines": {level: budget.hours("own") for level, budget in budgets.items()},
    }


def write_budgets(folder: Path, budgets: Mapping[str, Budget]) -> None:
    sections = []
    for level, budget in _in_order(budgets):
        table = folder / "coupon" / "parts.csv" if level == "coupon" else folder / f"parts-{level}.csv"
        write_csv(
            table, ("part", "kind", "count", "guessed_usd_each", "guessed_usd"), _rows(budget.lines_for("service"))
        )
        sections += [f"## {TITLES[level]}: about {_summary(budget)}", *_tables(budget)]
    write_text(
        folder / "parts-and-power.md",
        "# Parts, work and power",
        "Prices, times and currents are guesses. Prices are in US dollars, and allow for minimum orders, whole packs, "
        "postage and import tax. The first figure is with the cutting done by a service, and the one in brackets with "
        "a laser cutter and a printer of your own. Tools, a bought game, and the Pi with its card and supply are not "
        "counted. A coupon comes before a hall tray, and is paid for besides it. A tray is played from a phone, so its "
        "list leaves out the timer: for a display, buttons and a case, buy the timer's list too. The project's "
        "docs/costs.md gives the rates, and ways to pay less.",
        *sections,
    )


def _in_order(budgets: Mapping[str, Budget]) -> list[tuple[str, Budget]]:
    return [(level, budgets[level]) for level in TITLES if level in budgets]


def _summary(budget: Budget) -> str:
    return f"${budget.usd():.0f} and {budget.hours()} hours (${budget.usd('own'):.0f}, {budget.hours('own')})"


def _rows(lines: Sequence[Line]) -> list[Row]:
    return [(line.name, line.kind, f"{line.quantity:g}", f"{line.unit_usd:.2f}", f"{line.usd:.2f}") for line in lines]


def _tables(budget: Budget) -> list[str]:
    header = ("Part", "Kind", "Count", "$ each", "$")
    parts = [markdown_table(header, _rows([line for line in budget.lines if line.way is None]))]
    for way, words in WAYS.items():
        own = _rows([line for line in budget.lines if line.way == way])
        parts += [f"For cutting and printing {words}, add:", markdown_table(header, own)]
    work = [(it.name, WAYS[it.way] if it.way else "", f"{it.minutes / 60:.1f}") for it in budget.tasks if it.minutes]
    parts += [
        markdown_table(("Work", "Only", "Hours"), work),
        f"The total is {SECOND_TRIES:g} times the sum of these, to allow for learning and second tries.",
    ]
    if budget.loads:
        loads = [(load.supply, load.name, round(load.least_ma), round(load.most_ma)) for load in budget.loads]
        supplies = dict.fromkeys(load.supply for load in budget.loads)
        parts += [
            markdown_table(("Supply", "Load", "Least mA", "Most mA"), loads),
            "At most: " + "; ".join(f"{markdown(name)}, {budget.most_ma(name):.0f} mA" for name in supplies) + ".",
        ]
    return parts
