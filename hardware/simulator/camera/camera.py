"""The simulated camera. It puts the layers of a picture together: table, board, moving pieces, arms, light."""

from collections.abc import Callable, Sequence

import cv2
import numpy as np

from hardware.base.magnets import Floats
from hardware.simulator.camera.arms import LIMBS, Arms, Limb
from hardware.simulator.camera.board_face import CIRCLE, BoardFace
from hardware.simulator.camera.lens import Lens, corners_of, turned
from hardware.simulator.camera.light import COARSE, Lighting
from hardware.simulator.camera.shapes import best_fit, edges_of
from hardware.simulator.camera.studio import Bitmap, Shade, Studio, bgr
from hardware.simulator.world import Body, World

BOARD_THICKNESS_MM = 7.0
TURN_PER_MM = 0.004  # a knock turns the board as well as shifting it
LIFTED_ABOVE_MM = 1.0
ROUNDING = ((1.0, 0.72), (0.86, 0.88), (0.62, 1.0))  # a limb is paler towards its middle: (width, brightness)
SUBPIXEL_BITS = 4


class SimulatedCamera:
    """A camera above a simulated world. Ask for pictures in the order of their times."""

    def __init__(self, world: World, studio: Studio | None = None, seed: int = 0) -> None:
        self.world, self.studio = world, studio or Studio()
        rng = np.random.default_rng(seed)
        self._lens = Lens(world.board, self.studio)
        self._face = BoardFace(world.board, self.studio, self._lens)
        self._arms = Arms(world.board, self.studio.player_side)
        self._lighting = Lighting(self.studio, self.pixels_per_mm, rng)
        grain = cv2.resize(rng.normal(1, 0.05, (90, 6)), self.studio.size, interpolation=cv2.INTER_CUBIC)
        self._table = np.clip(grain[..., None].astype(np.float32) * bgr(self.studio.table), 0, 255).astype(np.uint8)
        self._pose: Floats = np.full(4, np.nan)
        self._ground = self._still = self._scene = self._table
        self._hands: object = None  # as `_scene` shows them
        self._board_mask = np.zeros(self._table.shape[:2], np.float32)
        self._last_ms: float | None = None

    @property
    def pixels_per_mm(self) -> float:
        return self._lens.pixels_per_mm()

    def picture(self, t_ms: float) -> Bitmap:
        elapsed_ms, self._last_ms = 0.0 if self._last_ms is None else max(t_ms - self._last_ms, 0), t_ms
        bodies, pose = self.world.bodies_at(t_ms), self.world.board_pose(t_ms)
        seated = [body for body in bodies if _is_seated(body, t_ms)]
        moving = [body for body in bodies if body.path.times[0] <= t_ms and not _is_seated(body, t_ms)]
        moved = not np.array_equal(pose, self._pose)
        if moved:
            self._move_board(pose)
        if changed := self._face.show(seated) or moved:
            self._draw_board()
        lifted = self._placed(corners_of(self.world.board), pose) if pose[2] > LIFTED_ABOVE_MM else None
        self._arms.follow(bodies, t_ms, elapsed_ms, lifted)
        hands = [arm.grip.tolist() for arm in self._arms.both], moving
        if changed or moving or hands != self._hands:
            self._scene, self._hands = self._with_hands(moving, t_ms), hands
        return self._lighting.exposed(self._scene, t_ms, elapsed_ms)

    def _placed(self, points: Floats, pose: Floats) -> Floats:
        """The x, y and height of points of the board. A lifted board is also drawn aside and tipped."""
        x, y, height, turn = pose
        middle = np.array(self.world.board.size_mm) / 2
        around = turned(points - middle, turn + TURN_PER_MM * (x - y) + height / 600)
        flat = around + middle + (x + height / 5, y + height / 2)
        return np.column_stack([flat, height * (1 - around[:, 1] / (3 * middle[1]))])

    def on_board(self, points: Floats, pose: Floats) -> Floats:
        """Where points of the board are in the picture."""
        placed = self._placed(points, pose)
        return self._lens.project(placed[:, :2], placed[:, 2])

    def _shadow_of(self, placed: Floats, drop_mm: float = 0.0) -> Floats:
        return self._lens.project(placed[:, :2] + (placed[:, 2:] + drop_mm) * self.studio.shadow_slope, -drop_mm)

    def _move_board(self, pose: Floats) -> None:
        self._pose, rim = pose, self._placed(self._face.rim, pose)
        shadow = np.zeros(self._lighting.coarse_size[::-1], np.uint8)
        _fill(shadow, [self._shadow_of(rim, BOARD_THICKNESS_MM) / COARSE - 0.5], 255)
        self._ground = self._lighting.shaded(self._table, shadow, (2 + pose[2] / 10) * self.pixels_per_mm)
        _fill(
            self._ground, [self._lens.project(rim[:, :2], rim[:, 2] - BOARD_THICKNESS_MM)], bgr(self.studio.board) / 2
        )
        mask = np.zeros(self._board_mask.shape, np.uint8)
        _fill(mask, [self._lens.project(rim[:, :2], rim[:, 2])], 255)
        self._board_mask = mask.astype(np.float32) / 255

    def _draw_board(self) -> None:
        corners = corners_of(self.world.board)
        flat, seen = self._face.pixels_of(corners), self.on_board(corners, self._pose)
        warp = cv2.getPerspectiveTransform(flat.astype(np.float32), seen.astype(np.float32))
        board = self._lighting.with_glare(
            np.asarray(cv2.warpPerspective(self._face.picture, warp, self.studio.size), np.uint8)
        )
        self._still = np.asarray(cv2.blendLinear(board, self._ground, self._board_mask, 1 - self._board_mask), np.uint8)

    def _with_hands(self, moving: list[Body], t_ms: float) -> Bitmap:
        shadow, limbs = np.zeros(self._lighting.coarse_size[::-1], np.uint8), self._limbs()
        for limb, ends in limbs:
            _fill(shadow, [self._shadow_of(_rod(ends, limb.radius_mm)) / COARSE - 0.5], 255)
        scene = self._lighting.shaded(self._still, shadow, 6 * self.pixels_per_mm)
        for body in moving:
            for face, brightness in zip(self._piece_faces(body, t_ms), (0.5, 1.0), strict=True):
                _fill(scene, face, self.studio.piece_colour(body.piece_set) * brightness)
        for limb, ends in limbs:
            colour = bgr(self.studio.sleeve if limb.clothed else self.studio.skin)
            for width, brightness in ROUNDING:
                _fill(scene, [self._rod_outline(ends, limb.radius_mm * width)], colour * brightness)
        return scene

    def _limbs(self) -> list[tuple[Limb, Floats]]:
        """Every limb with its two ends, the lower arm's first."""
        arms = sorted(self._arms.both, key=lambda arm: arm.grip[2])
        return [each for arm in arms for each in zip(LIMBS, arm.limb_ends().reshape(-1, 2, 3), strict=True)]

    def _rod_outline(self, ends: Floats, radius_mm: float) -> Floats:
        rod = _rod(ends, radius_mm)
        return self._lens.project(rod[:, :2], rod[:, 2])

    def _piece_faces(self, body: Body, t_ms: float) -> list[list[Floats]]:
        """The outlines of the lower and the upper face of a piece that is in a hand, on a rim or lying loose."""
        board, (x, y, height, turn) = self.world.board, body.path.at(t_ms)
        if body.slot:
            turn += best_fit(board.piece[body.piece], board.piece[body.slot]).turn - body.path.at(body.seated_ms)[3]
        if (arm := self._arms.carrying(body)) and t_ms < min(body.seated_ms, body.path.times[2]):
            x, y = arm.grip[:2]  # a hand that had no warning is still on its way
        edges = [
            self._placed(turned(edge, turn) + np.array([x, y]), self._pose) for edge in edges_of(board, body.piece)
        ]
        heights_mm = max(height - board.piece_thickness_mm, 0), height
        return [[self._lens.project(edge[:, :2], edge[:, 2] + above_mm) for edge in edges] for above_mm in heights_mm]


class SimulatedWebcam:
    """A simulated camera that is read like a real one, by the clock."""

    def __init__(self, world: World, now_ms: Callable[[], float], studio: Studio | None = None, seed: int = 0) -> None:
        self.camera = SimulatedCamera(world, studio, seed)
        self._now_ms = now_ms
        self._frame_number: float | None = None

    def read(self) -> tuple[Bitmap, float] | None:
        """A picture and its time, or None if no new frame is due."""
        t_ms = self._now_ms()
        if (number := t_ms * self.camera.studio.frames_per_second // 1000) == self._frame_number:
            return None
        self._frame_number = number
        return self.camera.picture(t_ms), t_ms

    def close(self) -> None:
        self._frame_number = None


def _is_seated(body: Body, t_ms: float) -> bool:
    """Whether to draw a piece in its socket. One that is tipped out with the rest stays until the board is up."""
    return body.seated_ms <= t_ms and (t_ms < body.leaves_ms or body.path.poses[-1] is body.path.poses[-2])


def _rod(ends: Floats, radius_mm: float) -> Floats:
    x, y, _ = ends[1] - ends[0]
    round_end = np.column_stack([turned(CIRCLE[:17:2], np.arctan2(y, x) + np.pi / 2) * radius_mm, np.zeros(9)])
    return np.vstack([ends[0] + round_end, ends[1] - round_end])


def _fill(picture: Bitmap, outlines: Sequence[Floats], colour: Shade | Floats | float) -> None:
    polygons = [np.rint(outline * (1 << SUBPIXEL_BITS)).astype(np.int32) for outline in outlines]
    cv2.fillPoly(picture, polygons, np.atleast_1d(colour).tolist(), cv2.LINE_AA, SUBPIXEL_BITS)
