"""Planned boards played on the simulator, through the real calibration and detector."""

from msgspec.structs import replace

from hardware.base.board import disc_size
from hardware.kit.parts.pieces import pocket_heights
from hardware.sensing.hall.calibrate import calibrate
from hardware.sensing.hall.detector import Detector
from hardware.simulator.scenes import scans_of, script_game
from hardware.simulator.world import World
from tests.simulator.scoring import score


def resized(board, share=1.0, thickness=3.0):
    """As a mapper would give it, with no magnets. The floor stays as thick as it was."""
    pieces = tuple(
        replace(
            it,
            magnet=None,
            magnet_circle=None,
            sensors=(),
            outline=tuple((share * x, share * y) for x, y in it.outline),
        )
        for it in board.pieces
    )
    gap = board.gap_mm + (thickness - board.piece_thickness_mm) / 2
    return replace(board, pieces=pieces, piece_thickness_mm=thickness, gap_mm=gap)


def played(board, seed):
    """One untidy game. Each disc lies on its pocket's floor, which can be a little below the piece's middle."""
    world = World(board, seed)
    for name, magnets in world.build.magnets.items():
        magnet, thickness = board.piece[name].magnet, board.piece_thickness_mm
        middle = pocket_heights(magnet, thickness)[0] + disc_size(magnet)[1] / 2
        world.build.magnets[name] = magnets._replace(depths=magnets.depths + middle - thickness / 2)
    detector = Detector(board, calibrate(board, world.still_scans(False), world.still_scans(True)))
    world.put_back(-1000)
    end_ms = script_game(world)
    return score(world.truth, [event for scan in scans_of(world, 0, end_ms) for event in detector.feed(*scan)])
