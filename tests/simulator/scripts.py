"""Games to film, as lists of what the hands do."""

from collections.abc import Iterable
from random import Random
from typing import Literal, NamedTuple

import numpy as np

from hardware.base.board import Board
from hardware.simulator.camera.shapes import dropping_in
from hardware.simulator.motion import some_manner
from hardware.simulator.world import World
from tests.simulator.mishaps import hold, knock, poke_from_below

EMPTY_MS = 2600.0  # before the first piece sets out
KNOCK_MM, LOOSE_MS = 4.0, 4000.0
PAJIGGLE_CHANCE, TRY_CHANCE, LOOSE_CHANCE, KNOCK_CHANCE = 0.25, 0.15, 0.06, 0.04
MOVES_BEFORE_MENDING = 3


class Deed(NamedTuple):
    """One thing that a hand does. `piece` is the slot's own unless given, and `piece_set` counts from 0.

    "seat" puts a piece in, "try" twists it on the rim and takes it away, "poke" takes it out, "lift" does that with
    the board lifted, and "leave" lets a piece lie half over the slot for a while.
    """

    do: Literal["seat", "try", "poke", "lift", "leave", "knock", "wait"]
    slot: str = ""
    piece: str = ""
    piece_set: int = 0
    pause_ms: float = 0.0  # a further wait before it


def act_out(world: World, deeds: Iterable[Deed], start_ms: float = EMPTY_MS) -> float:
    """Have the deeds happen one after another; gives the time when the last is done."""
    board, rng, t_ms = world.board, world.rng, start_ms
    for deed in deeds:
        t_ms += deed.pause_ms
        world.piece_set, piece = deed.piece_set, deed.piece or deed.slot
        at = board.socket[board.piece[deed.slot].socket].at if deed.slot else (0.0, 0.0)
        if deed.do == "seat":
            manner = some_manner(board, at, rng)._replace(rest_ms=0)
            t_ms = world.seat(t_ms, piece, deed.slot, "up" if rng.random() < 0.5 else "down", manner).seated_ms
        elif deed.do == "try":
            t_ms = world.try_on(t_ms, piece, deed.slot)
        elif deed.do == "poke":
            t_ms = world.poke(t_ms, deed.slot)
        elif deed.do == "lift":
            t_ms = poke_from_below(world, t_ms + 500, deed.slot) + 500
        elif deed.do == "leave":
            aside = rng.uniform(9, 15) * np.exp(1j * rng.uniform(0, 2 * np.pi))
            hold(world, t_ms, piece, (at[0] + aside.real, at[1] + aside.imag), board.piece_thickness_mm, LOOSE_MS)
            t_ms += 300
        elif deed.do == "knock":
            t_ms = knock(world, t_ms, KNOCK_MM)
        t_ms += rng.uniform(350, 750)
    return t_ms


def solving_order(board: Board, seed: int = 0) -> list[str]:
    """The slots at random, but each ring well before its insert, and the centerpiece last."""
    shuffled = Random(seed).sample(list(board.piece), len(board.piece))
    place = {slot: float(number) for number, slot in enumerate(shuffled)}
    for insert in shuffled:
        if ring := board.ring_of(insert):
            place[ring], later = sorted((place[ring], place[insert]))
            place[insert] = max(later, place[ring] + 2.5)
    return sorted(shuffled, key=lambda slot: (slot == board.centerpiece, place[slot]))


def taking_turns(board: Board, sets: int = 3, seed: int = 0, moves: int | None = None) -> list[Deed]:
    """Each colour in turn seats a piece, with no slips."""
    slots = solving_order(board, seed)[:moves]
    return [Deed("seat", slot, piece_set=turn % sets, pause_ms=300) for turn, slot in enumerate(slots)]


def untidy_run(board: Board, sets: int = 1, seed: int = 0) -> list[Deed]:
    """The board is filled, with Pajiggles, pieces tried or left lying, two knocks or so, and one lift."""
    rng, order = Random(seed), solving_order(board, seed)
    fitting = {slot: dropping_in(board, slot) for slot in order}
    deeds: list[Deed] = []
    wrong: dict[int, Deed] = {}  # by the turn at which it is taken out
    for turn, slot in enumerate(order):
        if mended := wrong.pop(turn, None):
            deeds.append(Deed("poke" if any(it.do == "lift" for it in deeds) else "lift", mended.slot))
        # Slips are made where no piece is due for a while, with pieces that are not on the board.
        busy = {it for deed in wrong.values() for it in (deed.slot, deed.piece)}
        later = [it for it in order[turn + 2 * MOVES_BEFORE_MENDING :] if it not in busy]
        singles = [it for it in later if board.piece[it].role == "single"]
        if singles:
            other, piece_set = rng.choice(singles), rng.randrange(sets)
            slips = [(into, piece) for into in singles for piece in fitting[into] if piece in later]
            if slips and rng.random() < PAJIGGLE_CHANCE:
                deeds.append(Deed("seat", *rng.choice(slips), piece_set))
                wrong[turn + MOVES_BEFORE_MENDING] = deeds[-1]
            elif rng.random() < TRY_CHANCE and other != slot and board.piece[slot].role == "single":
                deeds.append(Deed("try", other, slot, piece_set))
            elif rng.random() < LOOSE_CHANCE:
                deeds.append(Deed("leave", other, rng.choice(singles), piece_set))
        if rng.random() < KNOCK_CHANCE:
            deeds.append(Deed("knock"))
        deeds.append(Deed("seat", slot, piece_set=rng.randrange(sets)))
    return deeds
