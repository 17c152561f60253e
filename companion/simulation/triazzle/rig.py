"""Triazzle in the simulator: its tray, a hand, and players who race to the end."""

from collections import Counter
from collections.abc import Callable
from typing import Any

from companion.base.settings import Settings, TriazzleSettings
from companion.games.triazzle.game import Triazzle
from companion.games.triazzle.rules import Stacks, Step, Tile, after, legal_steps, outlook
from companion.games.triazzle.search import Found
from companion.games.triazzle.solo import TriazzleSolo
from companion.service.opponent import think
from companion.simulation.rig import Activity, Rig
from hardware.base.board import Board
from hardware.base.errors import InputError
from hardware.base.magnets import Floats
from hardware.base.triazzle.board import tray_sections
from hardware.base.triazzle.file import Frogs
from hardware.drivers.led_layouts import OFF, Pixel
from hardware.simulator.pico import SimulatedPico
from hardware.simulator.ports import DeviceEnd
from hardware.simulator.triazzle import FrogPiece, TriazzleWorld

NOTICE_MS = 330  # for the companion to have seen a piece lie still
HOP_SEEKING_MOVES = 1000  # on some boards no hop is possible
WHIM_STEPS = 4
PLAYERS_LEVEL = 2


class TriazzleRig(Rig):
    """A rig with Triazzle's tray, and a hand that moves its pieces."""

    def __init__(self, board: Board, *, seed: int = 0, **options: Any) -> None:
        self.world = TriazzleWorld(board, seed, options.get("errors"))
        super().__init__(board, seed=seed, **options)

    def _make_trays(self, tray: str, boards: int, open_port: Callable[[], DeviceEnd], calibrated: bool) -> Settings:
        if tray == "reed":
            raise InputError("reeds cannot tell frogs apart; Triazzle is played on a hall tray, or by tapping")

        def section(first: int, last: int) -> Callable[[float], Floats]:
            return lambda t_ms: self.world.codes(t_ms)[first : last + 1]

        ids = []
        for index, cells in enumerate(tray_sections(self.board) if tray == "hall" else ()):
            ids.append(f"52{index:02}".ljust(16, "0"))
            codes = section(min(cells[0].channels), max(cells[-1].channels))
            self.picos.append(SimulatedPico(bytes.fromhex(ids[-1]), open_port(), codes))
        return Settings(triazzle=TriazzleSettings(ids=tuple(ids)))

    def _is_in_play(self, pico: int) -> bool:
        return True

    def pixels(self, board: int) -> list[Pixel]:
        """The cells of every section, and then the frame, which hangs on the first."""
        chains = [(pico.pixels, cells) for pico, cells in zip(self.picos, tray_sections(self.board), strict=False)]
        lit = {cell.id: pixel for pixels, cells in chains for cell, pixel in zip(cells, pixels, strict=False)}
        under_cells = [lit.get(socket.id, OFF) for socket in self.board.sockets] if chains else []
        return under_cells + [pixel for pixels, cells in chains for pixel in pixels[len(cells) :]]

    def position(self) -> Stacks:
        return {cell: tuple(Tile(it.owner, it.frogs) for it in stack) for cell, stack in self.world.stacks.items()}

    def shift(self, source: str | None, target: str | None, frogs: Frogs | None, owner: int = 0) -> Activity:
        """Move the top piece of `source`, or a loose one, to `target`, or off the board."""
        piece = FrogPiece(owner, frogs or (0, 0, 0))
        if source:
            piece, clear_ms = self.world.lift(self.now_ms, source)
            yield clear_ms + self.rng.uniform(30, 250)
        if target:
            yield self.world.put(self.now_ms, piece, target, frogs or piece.frogs)
        yield self.now_ms + NOTICE_MS

    def arrange(self, stacks: Stacks) -> Activity:
        """Make the board show this position."""
        world, position = self.world, self.position()
        wrong = [cell for cell in position if position[cell] != stacks.get(cell)]
        missing = [cell for cell in stacks if position.get(cell) != stacks[cell]]
        for cell in wrong:
            while cell in world.stacks:
                world.lift(self.now_ms, cell)
        yield self.now_ms + 2 * NOTICE_MS * bool(wrong)
        for level in range(max((len(stacks[cell]) for cell in missing), default=0)):
            for cell in missing:
                for tile in stacks[cell][level : level + 1]:
                    world.put(self.now_ms, FrogPiece(*tile), cell, tile.frogs)
                    yield self.now_ms + 25
            yield self.now_ms + 2 * NOTICE_MS

    def wanted(self) -> Stacks:
        game = self.service.table.game
        return game.expected() if isinstance(game, Triazzle) else {}


class TriazzlePlayers:
    """Simulated players who seek a hop and then race. After each move they check the referee against the board."""

    def __init__(self, rig: TriazzleRig, hops_wanted: int = 1) -> None:
        self._rig, self._table, self._hops_wanted = rig, rig.service.table, hops_wanted
        self._requested_setup, self._stopped = self._table.choices.current, False
        self._plans: dict[int, Found] = {}
        self._tried: Counter[Step] = Counter()
        self.moves_checked = self.disagreements = self.questions = 0
        rig.begin(self._play())

    @property
    def done(self) -> bool:
        """For good: they do not take up the next game."""
        self._stopped = self._stopped or (
            self._table.choices.current is not self._requested_setup or self._table.game.phase == "finished"
        )
        return self._stopped

    def stop(self) -> None:
        self._stopped = True

    def truth(self) -> dict[str, object]:
        if not isinstance(game := self._table.game, Triazzle):
            return {}
        counts = {"moves": game.moves, "hops": game.hops, "extra_moves": game.extra_moves, "questions": self.questions}
        return {**counts, "positions_checked": self.moves_checked, "positions_differing": self.disagreements}

    def _play(self) -> Activity:
        rig, table = self._rig, self._table
        while not self.done:
            game = table.game
            if game.phase == "setup":
                yield from rig.arrange(rig.wanted() if table.trays else {})
                yield from rig.pressing("go")
            elif rig.service.view.question:
                rig.service.controls.answer(0)
            elif game.time.paused or table.now_ms <= game.time.go_ms:
                yield rig.now_ms + 100
            elif isinstance(game, TriazzleSolo):
                yield from self._solve(game)
            elif isinstance(game, Triazzle):
                yield from self._take_turn(game)

    def _solve(self, game: TriazzleSolo) -> Activity:
        for cell, frogs in self._rig.rng.choice(game.geometry.solutions[0]).items():
            yield from self._shift(cell if cell in game.placed else None, cell, frogs)

    def _take_turn(self, game: Triazzle) -> Activity:
        rig = self._rig
        if game.computer_level:
            move = game.suggested
            step = Step(move.piece, move.spot.slot, move.pose) if move and move.piece and move.pose else None
            if step is None:
                yield rig.now_ms + 100
                return
        elif (step := self._choose(game)) is None:
            yield from rig.pressing("select")
            return
        yield from self._shift(*step[:3])
        while self._table.trays and (question := rig.service.view.question):
            offered = [(answer.move.piece, answer.move.slot, answer.move.pose) for answer in question.answers]
            rig.service.controls.answer(offered.index(step[:3]) if step[:3] in offered else len(offered) - 1)
            self.questions += 1
        if self._table.trays:
            self.moves_checked += 1
            if rig.wanted() != rig.position():
                self.disagreements += 1
                yield from rig.arrange(rig.wanted())

    def _shift(self, source: str | None, target: str, frogs: Frogs) -> Activity:
        if self._table.trays:
            yield from self._rig.shift(source, target, frogs)
        else:
            self._rig.service.controls.shift(source, target, frogs)
            yield self._rig.now_ms + NOTICE_MS

    def _choose(self, game: Triazzle) -> Step | None:
        rng, steps = self._rig.rng, game.steps(game.turn)
        if steps and (game.hops < self._hops_wanted or not game.extra_moves) and game.moves < HOP_SEEKING_MOVES:
            return self._seek_hop(game, steps)
        position = game.position(self._plans.get(game.turn))
        self._plans[game.turn] = found = think(Triazzle, position, PLAYERS_LEVEL, rng.getrandbits(32), now=lambda: 0.0)
        return found.plan[0] if found.plan else None

    def _seek_hop(self, game: Triazzle, steps: list[Step]) -> Step:
        """A hop, or else a step after which somebody could hop, or else one towards the others."""
        near = game.geometry.steps_to([cell for cell, stack in game.stacks.items() if stack[-1].owner != game.turn])

        def can_hop(stacks: Stacks, seat: int) -> bool:
            view = outlook(stacks, seat)
            return any(it.target in view.others and it.target != it.source for it in legal_steps(game.geometry, view))

        def worth(step: Step) -> tuple[bool, bool, float]:
            stacks, mover = after(game.stacks, step), (game.turn + (not step.extra)) % len(game.players)
            nearer = near[step.source] - near[step.target] + self._rig.rng.uniform(0, WHIM_STEPS)
            nearer -= WHIM_STEPS * self._tried[step]  # or two trails that touch shuffle the same pieces for ever
            return near[step.target] == 0, can_hop(stacks, mover), nearer

        chosen = max(steps, key=worth)
        self._tried[chosen] += 1
        return chosen
