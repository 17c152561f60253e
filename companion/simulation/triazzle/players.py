"""Simulated Triazzle players."""

from collections import Counter

from companion.games.triazzle.game import Triazzle
from companion.games.triazzle.rules import Stacks, Step, after, legal_steps, outlook
from companion.games.triazzle.search import Found
from companion.games.triazzle.solo import TriazzleSolo
from companion.service.opponent import think
from companion.simulation.rig import Activity, SimulatedPlayers
from companion.simulation.triazzle.rig import NOTICE_MS, TriazzleRig
from hardware.base.triazzle.file import Frogs

HOP_SEEKING_MOVES = 1000  # on some boards no hop is possible
WHIM_STEPS = 4
PLAYERS_LEVEL = 2


class TriazzlePlayers(SimulatedPlayers):
    """Simulated players who seek a hop and then race. After each move they check the referee against the board."""

    def __init__(self, rig: TriazzleRig, hops_wanted: int = 1) -> None:
        super().__init__(rig)
        self._rig, self._hops_wanted = rig, hops_wanted
        self._plans: dict[int, Found] = {}
        self._tried: Counter[Step] = Counter()
        self.moves_checked = self.disagreements = self.questions = 0
        rig.begin(self._play())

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
        """Choose a hop, or else a step after which somebody could hop, or else one towards the others."""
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
