"""Triazzle's moves, from the side of one player."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from hardware.base.triazzle.file import Frogs
from hardware.base.triazzle.geometry import Arrangement, TriazzleGeometry, layout_of, turns


class Tile(NamedTuple):
    """One piece: whose it is, and how its frogs lie."""

    owner: int
    frogs: Frogs


Stacks = dict[str, tuple[Tile, ...]]  # bottom first
Placed = frozenset[tuple[str, Frogs]]  # one player's uncovered pieces


class Step(NamedTuple):
    """One piece's move from a cell to a cell, and how it lies there."""

    source: str
    target: str
    frogs: Frogs
    extra: bool = False  # it earns another move


class Outlook(NamedTuple):
    """The board as one player's moves depend on it."""

    own: Arrangement  # uncovered
    others: Arrangement  # on top, or right under one of `own`
    full: frozenset[str]  # two high, with another player's piece on top


def outlook(stacks: Stacks, player: int) -> Outlook:
    own = {cell: stack[-1].frogs for cell, stack in stacks.items() if stack[-1].owner == player}
    others = {cell: stack[-1].frogs for cell, stack in stacks.items() if cell not in own or len(stack) > 1}
    return Outlook(own, others, frozenset(cell for cell, stack in stacks.items() if len(stack) > 1 and cell not in own))


def after(stacks: Stacks, step: Step) -> Stacks:
    *left, tile = stacks[step.source]
    moved = {cell: stack for cell, stack in (stacks | {step.source: tuple(left)}).items() if stack}
    return moved | {step.target: (*moved.get(step.target, ()), Tile(tile.owner, step.frogs))}


def placed_after(own: Arrangement, step: Step) -> Placed:
    return frozenset(own.items() - {(step.source, own[step.source])} | {(step.target, step.frogs)})


def trail_links(geometry: TriazzleGeometry, own: Mapping[str, Frogs]) -> dict[str, list[str]]:
    return {
        cell: [
            it[0]
            for half, it in zip(frogs, geometry.across[cell], strict=True)
            if it and it[0] in own and own[it[0]][it[1]] == -half
        ]
        for cell, frogs in own.items()
    }


def holds_trail(links: dict[str, list[str]], cell: str) -> bool:
    """Whether lifting this piece would split its trail."""
    if len(links[cell]) < 2:
        return False
    reached, queue = {cell, links[cell][0]}, [links[cell][0]]
    for current in queue:
        for beyond in links[current]:
            if beyond not in reached:
                reached.add(beyond)
                queue.append(beyond)
    return not reached.issuperset(links[cell])


def refusal(geometry: TriazzleGeometry, view: Outlook, step: Step) -> str | None:
    """Why an uncovered piece of one's own cannot be moved like this."""
    own, others, full = view
    source, target, frogs, _ = step
    rest = {cell: it for cell, it in own.items() if cell != source}
    if layout_of(frogs) != layout_of(own[source]):
        return f"that is not the piece that was on {source}"
    if holds_trail(trail_links(geometry, own), source):
        return f"lifting {source} breaks the trail"
    if target in rest:
        return "a piece may not hop on to one of its own colour"
    if target in full:
        return f"{target} is two high already"
    if target in others and others[target] != frogs:
        return "a hop must land on the same layout, frog upon frog"
    for edge, half in geometry.printed.get(target, {}).items():
        if frogs[edge] != -half:
            return f"its {geometry.edge_name(target, edge)} edge does not match the frog on the board"
    touching = [(edge, *beyond) for edge, beyond in enumerate(geometry.across[target]) if beyond and beyond[0] in rest]
    for edge, cell, facing in touching:
        if frogs[edge] != -rest[cell][facing]:
            return f"its {geometry.edge_name(target, edge)} edge does not match {cell}"
    return None if touching else "it must match at least one piece of its own colour"


def earns_extra(geometry: TriazzleGeometry, view: Outlook, source: str, target: str, frogs: Frogs) -> bool:
    own, others, _ = view
    if target in others:
        return True
    for half, beyond in zip(frogs, geometry.across[target], strict=True):
        if (
            beyond
            and beyond[0] in others
            and (beyond[0] == source or beyond[0] not in own)
            and others[beyond[0]][beyond[1]] == -half
        ):
            return True
    return False


def legal_steps(geometry: TriazzleGeometry, view: Outlook) -> Iterator[Step]:
    """Every step that `refusal` allows. It works from the open edges, which is fast enough for the search."""
    own, others, full = view
    needs: dict[str, list[tuple[int, int, str]]] = {}  # by cell: the edge, the half that it needs, and who asks
    for cell, frogs in own.items():
        for half, beyond in zip(frogs, geometry.across[cell], strict=True):
            if beyond and beyond[0] not in full:
                needs.setdefault(beyond[0], []).append((beyond[1], -half, cell))
    links = trail_links(geometry, own)
    for source, lifted in own.items():
        if holds_trail(links, source):
            continue
        ways = turns(lifted)
        for target, asked in needs.items():
            if target in own and target != source:
                continue
            fitting, touched = ways, False
            for edge, half, cell in asked:
                if cell != source:
                    fitting, touched = [frogs for frogs in fitting if frogs[edge] == half], True
            for frogs in fitting if touched else ():
                if (
                    (target, frogs) != (source, lifted)
                    and others.get(target, frogs) == frogs
                    and (target not in geometry.printed or geometry.fits(target, frogs, {}))
                ):
                    yield Step(source, target, frogs, earns_extra(geometry, view, source, target, frogs))
