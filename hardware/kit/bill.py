"""A bill: what is bought, what is cut or printed, and the work. Every price and every time here is a guess."""

from collections.abc import Iterable
from math import ceil
from typing import Literal, NamedTuple

Group = Literal["circuit boards", "electronics", "magnets", "small parts", "sheets and pieces", "postage and tax"]
Way = Literal["service", "own"]  # who cuts and prints: a service, or the maker on machines of their own
WAYS: dict[Way, str] = {"service": "by a service", "own": "on your own machines"}
SECOND_TRIES = 1.5  # a first-time maker reads, waits for glue, and does some things twice


class Line(NamedTuple):
    """One thing to pay for."""

    group: Group
    name: str
    kind: str
    quantity: float
    unit_usd: float
    way: Way | None = None  # None: either way

    @property
    def usd(self) -> float:
        return round(self.quantity * self.unit_usd, 2)


class Task(NamedTuple):
    """One kind of work, and the minutes that all of it takes."""

    name: str
    minutes: float
    way: Way | None = None


class Load(NamedTuple):
    """The current that one part draws from one supply."""

    supply: str
    name: str
    least_ma: float
    most_ma: float


class Budget(NamedTuple):
    """The money, the work and the current that a build, or a part of one, takes."""

    lines: tuple[Line, ...] = ()
    tasks: tuple[Task, ...] = ()
    loads: tuple[Load, ...] = ()

    def lines_for(self, way: Way) -> list[Line]:
        return [line for line in self.lines if line.way in (None, way)]

    def usd(self, way: Way = "service", group: Group | None = None) -> float:
        return round(sum(line.usd for line in self.lines_for(way) if group in (None, line.group)), 2)

    def hours(self, way: Way = "service") -> int:
        return ceil(SECOND_TRIES * sum(task.minutes for task in self.tasks if task.way in (None, way)) / 60)

    def most_ma(self, supply: str) -> float:
        return sum(load.most_ma for load in self.loads if load.supply == supply)


def total(budgets: Iterable[Budget]) -> Budget:
    """The sum of several budgets, in which like things share a line."""
    lines, tasks, loads = dict[Line, float](), dict[Task, float](), list[Load]()
    for budget in budgets:
        for line in budget.lines:
            like = line._replace(quantity=0)
            lines[like] = lines.get(like, 0) + line.quantity
        for task in budget.tasks:
            same = task._replace(minutes=0)
            tasks[same] = tasks.get(same, 0) + task.minutes
        loads += budget.loads
    return Budget(
        tuple(line._replace(quantity=quantity) for line, quantity in lines.items()),
        tuple(task._replace(minutes=minutes) for task, minutes in tasks.items()),
        tuple(loads),
    )


def packs(group: Group, name: str, kind: str, needed: int, size: int, usd: float) -> Line:
    """The line for a small thing that shops sell only by the pack."""
    return Line(group, f"{name}: pack of {size}, for {needed}", kind, ceil(needed / size), usd)


def postage(shop: str, usd: float, way: Way | None = None) -> Line:
    return Line("postage and tax", f"Postage from {shop}", "", 1, usd, way)
