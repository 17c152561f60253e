"""Whole recordings from the simulator: a still board, or an untidy game with no referee."""

from collections.abc import Iterator

import numpy as np

from firmware_bridge.pico.wiring import SCAN_PERIOD_US
from firmware_bridge.scans import Scan
from hardware.base.board import Board
from hardware.base.events import Face
from hardware.simulator.motion import TIDY, Roughness, some_manner
from hardware.simulator.world import World

STEP_MS = SCAN_PERIOD_US / 1000
CLUTTER_EVERY_MS = 6000
KNOCK_CHANCE, LIFT_CHANCE = 0.15, 0.5
PAJIGGLE_CHANCE, WRONG_RIM_CHANCE, SECOND_THOUGHTS_CHANCE = 0.35, 0.25, 0.06


def script_game(world: World, start_ms: float = 1000, rough: Roughness = TIDY) -> float:
    """Two hands fill the board, fumbling as they go; gives the time when all is still.

    Rough hands also knock the board, and lift it to poke a Pajiggle out.
    """
    board, rng = world.board, world.rng
    hands_free_ms = [start_ms, start_ms + 400]
    socket_free_ms = dict.fromkeys(board.socket, start_ms)
    waiting = list(board.piece)

    def is_open(slot: str) -> bool:
        return slot not in world.slots and board.ring_of(slot) in (None, *world.slots)

    def visit(hand: int, piece: str, slot: str, outcome: str) -> None:
        socket, face = board.piece[slot].socket, _some_face(rng)
        t_ms = max(hands_free_ms[hand], socket_free_ms[socket]) + rng.uniform(100, 500)
        manner = some_manner(board, board.socket[socket].at, rng, rough)
        if outcome == "taken away":
            t_ms = world.try_on(t_ms, piece, slot, face, manner._replace(twist_ms=rng.uniform(200, 700)))
        else:
            t_ms = world.seat(t_ms, piece, slot, face, manner).seated_ms
        if outcome == "poked out" and rough != TIDY and piece != slot and rng.random() < LIFT_CHANCE:
            t_ms = world.poke_from_below(max(t_ms, *hands_free_ms) + rng.uniform(800, 1500), slot)
            hands_free_ms[1 - hand] = t_ms + 100
        elif outcome == "poked out":
            t_ms = world.poke(t_ms + rng.uniform(600, 1500), slot)
        hands_free_ms[hand] = socket_free_ms[socket] = t_ms + 100

    while waiting:
        hand = int(np.argmin(hands_free_ms))
        if rough != TIDY and rng.random() < KNOCK_CHANCE:
            world.knock(hands_free_ms[hand])
        open_slots = [slot for slot in waiting if is_open(slot)]
        piece = open_slots[rng.integers(len(open_slots))]
        for chance, outcome in ((WRONG_RIM_CHANCE, "taken away"), (PAJIGGLE_CHANCE, "poked out")):
            alikes = [other.id for other in board.look_alikes(piece) if is_open(other.id)]
            if alikes and rng.random() < chance:
                visit(hand, piece, alikes[rng.integers(len(alikes))], outcome)
        if rng.random() < SECOND_THOUGHTS_CHANCE:
            visit(hand, piece, piece, "poked out")
        visit(hand, piece, piece, "seated")
        waiting.remove(piece)
    return max(hands_free_ms) + 800


def script_clutter(world: World, from_ms: float, to_ms: float) -> None:
    """Every few seconds a handful hangs over the board, and a piece lies between its sockets."""
    board, rng = world.board, world.rng
    pieces, places = list(board.piece), np.array([socket.at for socket in board.sockets])
    for t_ms in np.arange(from_ms, to_ms - CLUTTER_EVERY_MS, CLUTTER_EVERY_MS):
        hand, height_mm = rng.uniform(0, board.size_mm), rng.uniform(20, 40)
        for piece in rng.choice(pieces, 4):
            world.hold(t_ms, piece, tuple(hand + rng.normal(0, 10, 2)), height_mm, rng.uniform(1000, 3000))
        spots = rng.uniform(0, board.size_mm, (50, 2))
        clear = spots[np.linalg.norm(spots[:, None] - places, axis=2).min(axis=1) > 17]
        for spot in clear[:1]:
            world.hold(t_ms + 2000, rng.choice(pieces), tuple(spot), board.piece_thickness_mm, rng.uniform(1000, 3000))


def scans_of(world: World, from_ms: float, to_ms: float, step_ms: float = STEP_MS) -> Iterator[Scan]:
    return (Scan(t_ms, world.codes(t_ms)) for t_ms in np.arange(from_ms, to_ms, step_ms).tolist())


def record_scene(board: Board, seed: int, scene: str, seconds: float | None) -> Iterator[Scan]:
    world, length_ms = World(board, seed), 1000.0
    if scene == "solved":
        for piece in board.pieces:
            world.seat(-1000, piece.id, piece.id)
    elif scene == "game":
        world.put_back(-1000)
        length_ms = script_game(world)
    return scans_of(world, 0, seconds * 1000 if seconds else length_ms)


def _some_face(rng: np.random.Generator) -> Face:
    return "up" if rng.random() < 0.5 else "down"
