"""What rough hands do to a simulated board: knocks, lifts, loose pieces and pieces that cling."""

from cmath import rect

import numpy as np

from hardware.base.board import Point
from hardware.base.events import SlotEvent
from hardware.simulator import motion
from hardware.simulator.motion import Path, Roughness
from hardware.simulator.scenes import FumbledGame
from hardware.simulator.world import Body, World

ROUGH = Roughness(tilted=0.5, snug=0.5, flexing=0.8)
KNOCK_MS = 30.0
CLUTTER_EVERY_MS = 6000
KNOCK_CHANCE, LIFT_CHANCE = 0.15, 0.5


def hold(world: World, t_ms: float, piece_id: str, at: Point, height_mm: float, duration_ms: float) -> None:
    """A piece stays a while over the board, in a hand or lying on its face."""
    pose = np.array([*at, height_mm, world.rng.uniform(0, 7)])
    path = Path(t_ms, pose + np.array([0, 0, motion.OUT_OF_REACH_MM, 0]))
    path.then(300, pose)
    path.then(duration_ms, pose)
    motion.take_away(path, 0, world.rng)
    world.add(Body(piece_id, "up" if world.rng.random() < 0.5 else "down", path, leaves_ms=path.end_ms))


def cling(world: World, piece_id: str, carrier: Body) -> Body:
    """A second piece rides on top of one that is on its way in."""
    above = np.array([0, 0, world.board.piece_thickness_mm, 0])
    path = Path(0, above)
    path.times, path.poses = list(carrier.path.times), [pose + above for pose in carrier.path.poses]
    world.add(Body(piece_id, carrier.face, path))
    return world.bodies[-1]


def poke_from_below(world: World, t_ms: float, slot: str) -> float:
    """Lift the board, poke a piece out and dock the board again; gives the time when it is back."""
    back_ms = world.put_back(world.poke(world.lift(t_ms) + 300, slot) + 300)
    world.truth[-1] = SlotEvent(t_ms, back_ms, "removed", slot)
    return back_ms


def knock(world: World, t_ms: float, reach_mm: float = 0.7) -> float:
    """The board jumps to another place in its dock."""
    slip = rect(reach_mm * world.rng.random() ** 0.5, world.rng.uniform(0, 2 * np.pi))
    return world.move_board(t_ms, np.array([slip.real, slip.imag, 0, 0]), KNOCK_MS)


class RoughGame(FumbledGame):
    """A game in which the hands also knock the board, and lift it to poke a Pajiggle out."""

    def __init__(self, world: World) -> None:
        super().__init__(world, hands=ROUGH)

    def place_a_piece(self, hand: int) -> None:
        if self.world.rng.random() < KNOCK_CHANCE:
            knock(self.world, self.hands_free_ms[hand])
        super().place_a_piece(hand)

    def poke_out(self, seated_ms: float, slot: str) -> float:
        world = self.world
        if world.slots[slot].piece == slot or world.rng.random() >= LIFT_CHANCE:
            return super().poke_out(seated_ms, slot)
        back_ms = poke_from_below(world, max(seated_ms, *self.hands_free_ms) + world.rng.uniform(800, 1500), slot)
        self.hands_free_ms = [back_ms + 100] * 2
        return back_ms


def script_clutter(world: World, from_ms: float, to_ms: float) -> None:
    """Every few seconds a handful hangs over the board, and a piece lies between its sockets."""
    board, rng = world.board, world.rng
    pieces, places = list(board.piece), np.array([socket.at for socket in board.sockets])
    for t_ms in np.arange(from_ms, to_ms - CLUTTER_EVERY_MS, CLUTTER_EVERY_MS):
        hand, height_mm = rng.uniform(0, board.size_mm), rng.uniform(20, 40)
        for piece in rng.choice(pieces, 4):
            hold(world, t_ms, piece, tuple(hand + rng.normal(0, 10, 2)), height_mm, rng.uniform(1000, 3000))
        spots = rng.uniform(0, board.size_mm, (50, 2))
        clear = spots[np.linalg.norm(spots[:, None] - places, axis=2).min(axis=1) > 17]
        for spot in clear[:1]:
            hold(world, t_ms + 2000, rng.choice(pieces), tuple(spot), board.piece_thickness_mm, rng.uniform(1000, 3000))
