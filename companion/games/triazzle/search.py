"""Plans a way to one's Triazzle puzzle and through it, as if the other players stood still.

Near the end there is little room to park a piece, so a half-built solution can be a dead end. The planner then gives
that solution up and heads for another.
"""

from collections.abc import Callable, Sequence
from heapq import heappop, heappush
from itertools import count, cycle
from random import Random
from typing import NamedTuple

from companion.games.triazzle.rules import Outlook, Placed, Step, legal_steps, placed_after
from hardware.base.triazzle.file import Frogs, TriazzleFile
from hardware.base.triazzle.geometry import Arrangement, TriazzleGeometry, geometry_of_file

EXPANSIONS_A_ROUND = 20
# Costs are in steps across the board.
OUT_OF_PLACE = 2.0  # for a piece, beyond its distance, until it lies where the solution has it
IN_THE_WAY = 3.0  # in place of its distance, if it lies wrongly inside the puzzle space
RIVAL_IN_THE_WAY = 4  # for crossing a rival's cell, which only its twin can
NOTHING_NEW = 20.0  # for a position that only recombines placements tried already
EXTRA_MOVE_COST = 0.3  # in turns; it is free, but the other players may not keep still
# What a turn is worth in steps, in one attempt after another. Low finds some plan quickly; high finds a short one.
TURN_WORTHS = (0.5, 2.0, 1.0, 3.5, 0.0, 1.5)
FIRST_PATIENCE, MORE_PATIENCE = 150, 60  # expansions, for each attempt


class Found(NamedTuple):
    """A plan that the search found. Plans compare by their cost, so the smallest is the best."""

    left: float = 0.0  # the cost at the plan's end; none if it wins
    turns: float = 0.0
    plan: tuple[Step, ...] = ()
    given_up: tuple[Placed, ...] = ()  # solutions


class Race(NamedTuple):
    """The position that the search is given."""

    file: TriazzleFile
    colour: int
    view: Outlook
    barred: frozenset[Placed]  # positions that this turn has seen
    earlier: Found = Found()


def search(race: Race, go_on: Callable[[], bool], rng: Random) -> Found:
    """A plan that wins, or one that gets as near as was found; an empty one if no move helps.

    The earlier plan stands until a better one is found, since a fresh plan each turn might never be carried out.
    """
    geometry, own, given_up = geometry_of_file(race.file), race.view.own, race.earlier.given_up
    solutions = [it for it in geometry.solutions[race.colour] if frozenset(it.items()) not in given_up]
    solutions = solutions or geometry.solutions[race.colour]
    expansions, stopped = count(1), False

    def may_expand() -> bool:
        nonlocal stopped
        stopped = stopped or not (next(expansions) % EXPANSIONS_A_ROUND or go_on())
        return not stopped

    best, nearest = _rest_of_plan(geometry, race, solutions), nearest_solution(solutions, own)
    for attempt, worth in enumerate(cycle(TURN_WORTHS)):
        solution = rng.choice(solutions) if attempt % 3 else nearest
        patience = FIRST_PATIENCE + MORE_PATIENCE * attempt
        best = min(best, _best_first(geometry, race, solution, worth, patience, may_expand))
        if not may_expand() or (best.left == 0 and attempt >= len(TURN_WORTHS)):
            break
    if best.plan or race.barred:
        return best._replace(given_up=given_up)
    pinned = len(own) != len(geometry.layouts)  # then it waits for its piece to be uncovered
    steps = [] if pinned else sorted(legal_steps(geometry, race.view))
    return best._replace(
        plan=tuple(rng.sample(steps, min(len(steps), 1))),
        given_up=(*given_up, frozenset(nearest.items())) if len(solutions) > 1 and steps else (),
    )


def nearest_solution(solutions: Sequence[Arrangement], placed: Arrangement) -> Arrangement:
    return max(solutions, key=lambda solution: len(solution.items() & placed.items()))


def _best_first(
    geometry: TriazzleGeometry,
    race: Race,
    solution: Arrangement,
    worth: float,
    patience: int,
    may_expand: Callable[[], bool],
) -> Found:
    cost, start, ties = _costs(geometry, race, solution), frozenset(race.view.own.items()), count()
    best, seen = Found(sum(map(cost, start))), {start, *race.barred}
    tried: dict[float, set[tuple[str, Frogs]]] = {}  # by cost
    queue = [(0.0, 0, best, start)]
    while queue and best.left and (patience := patience - 1) and may_expand():
        _, _, so_far, placed = heappop(queue)
        own = dict(sorted(placed))
        for step in legal_steps(geometry, race.view._replace(own=own)):
            if (following := placed_after(own, step)) not in seen:
                seen.add(following)
                left = so_far.left - cost((step.source, own[step.source])) + cost((step.target, step.frogs))
                found = Found(left, so_far.turns + _turns(step), (*so_far.plan, step))
                best, placements = min(best, found), tried.setdefault(left, set())
                rank = left + worth * found.turns + NOTHING_NEW * (following <= placements)
                placements |= following
                heappush(queue, (rank, next(ties), found, following))
    return best


def _rest_of_plan(geometry: TriazzleGeometry, race: Race, solutions: Sequence[Arrangement]) -> Found:
    """The steps of the earlier plan that remain, as far as they are still legal."""
    own, earlier = race.view.own, race.earlier.plan
    made = sum(own.get(step.target) == step.frogs for step in earlier[:1])
    plan: list[Step] = []
    for planned in earlier[made:]:
        step = next((it for it in legal_steps(geometry, race.view._replace(own=own)) if it[:3] == planned[:3]), None)
        if step is None or (following := placed_after(own, step)) in race.barred:
            break
        own = dict(sorted(following))
        plan.append(step)
    left = sum(map(_costs(geometry, race, nearest_solution(solutions, own)), own.items()))
    return Found(left, sum(map(_turns, plan)), tuple(plan))


def _turns(step: Step) -> float:
    return EXTRA_MOVE_COST if step.extra else 1.0


def _costs(geometry: TriazzleGeometry, race: Race, solution: Arrangement) -> Callable[[tuple[str, Frogs]], float]:
    wanted = set(solution.items())
    distance = geometry.steps_to(solution, dict.fromkeys(race.view.others, RIVAL_IN_THE_WAY))
    return lambda piece: 0.0 if piece in wanted else OUT_OF_PLACE + (distance[piece[0]] or IN_THE_WAY)
