"""Triazzle's race: who plays which colour, extra moves, passing and the end. Single moves are judged in `rules`."""

from random import Random

from msgspec.structs import replace

from companion.games.core.advised import AdvisedGame
from companion.games.core.moves import Move
from companion.games.core.setup import COLOURS, Player, Setup
from companion.games.core.words import wins
from companion.games.triazzle.rules import (
    Placed,
    Stacks,
    Step,
    Tile,
    after,
    earns_extra,
    legal_steps,
    outlook,
    placed_after,
    refusal,
)
from hardware.base.board import Board
from hardware.base.errors import InputError
from hardware.base.triazzle.board import geometry_of
from hardware.base.triazzle.geometry import Arrangement, TriazzleGeometry

STALLED_ROUNDS = 30


class TriazzleRace(AdvisedGame):
    board_kind = "triazzle"
    lowest_wins = True
    moves_pieces = True
    pass_rounds = 2

    def __init__(self, board: Board, setup: Setup) -> None:
        super().__init__(board, setup)
        self.geometry = geometry_for(board, setup)
        self.colours = dealt_colours(self.geometry, setup)  # for each seat, which of the board's
        self.extra = False  # the mover has earned another move
        self.hops = self.extra_moves = self.moves = 0
        self.last_step: Step | None = None
        self.this_turn: set[Placed] = set()
        self._idle_turns = 0
        self.set_position(self.homes({}))

    @classmethod
    def deal(cls, board: Board, setup: Setup, rng: Random) -> Setup:
        return deal_homes(geometry_for(board, setup), setup)

    def homes(self, seen: Arrangement) -> Stacks:
        """The starting position: as the players have lined their pieces up, or else one way in which they can."""
        stacks: Stacks = {}
        for seat, colour in enumerate(self.colours):
            home = self.geometry.file.colours[colour].home
            placed = seen if self.geometry.is_solved(home, seen) else self.geometry.line_ups[colour]
            stacks |= {cell: (Tile(seat, placed[cell]),) for cell in home}
        return stacks

    def set_position(self, stacks: Stacks) -> None:
        self.stacks = stacks
        self._nearest = self.distances()

    def steps(self, seat: int) -> list[Step]:
        view, seen = outlook(self.stacks, seat), self.this_turn if seat == self.turn else set()
        return [step for step in sorted(legal_steps(self.geometry, view)) if placed_after(view.own, step) not in seen]

    def distances(self) -> list[int]:
        totals = [0] * len(self.players)
        for cell, stack in self.stacks.items():
            for tile in stack:
                totals[tile.owner] += self.geometry.distances[self.colours[tile.owner]][cell]
        return totals

    def has_solved(self, seat: int) -> bool:
        puzzle = self.geometry.file.colours[self.colours[seat]].puzzle
        return self.geometry.is_solved(puzzle, outlook(self.stacks, seat).own)

    @property
    def stalled(self) -> bool:
        return self._idle_turns >= STALLED_ROUNDS * len(self.players)

    def scores(self) -> dict[str, int | None]:
        return dict(zip(self.players, self.distances(), strict=True))

    def is_out_of_turn(self, move: Move) -> bool:
        return super().is_out_of_turn(move) and not (self.extra and move.player == self.players[self._following])

    def must_ask_before_pass(self) -> bool:
        return not self.extra and super().must_ask_before_pass()

    def take(self, move: Move) -> None:
        if move.action == "pass":
            self._pass(move)
        elif move.action == "call":
            self._call()
        elif move.action == "move" and move.piece and move.slot:
            self._move(move.piece, move.slot, move)

    def next_turn(self) -> None:
        nearest = list(map(min, self.distances(), self._nearest))
        self._idle_turns = self._idle_turns + 1 if nearest == self._nearest else 0
        self._nearest, self.extra, self.this_turn = nearest, False, set()
        super().next_turn()

    def attempt(self, step: Step) -> None:
        owner = self.stacks[step.source][-1].owner
        if reason := self._refusal(step, owner):
            return self._refuse(reason)
        if owner != self.turn:  # the extra move is optional
            self.next_turn()
        view = outlook(self.stacks, owner)
        hop, extra = step.target in view.others, earns_extra(self.geometry, view, *step[:3])
        self.this_turn.add(frozenset(view.own.items()))
        self.stacks, self.last_step, self.passes = after(self.stacks, step), step, 0
        self.moves += 1
        self.hops += hop
        self.extra_moves += self.extra
        deed = f"{self.mover} {'hops from' if hop else 'moves'} {step.source} to {step.target}"
        # Lifting a piece can also uncover the last one of somebody else's puzzle.
        solved = [seat for seat in (owner, *range(len(self.players))) if self.has_solved(seat)]
        if solved:
            winner = self.players[solved[0]]
            return self.finish([winner], f"{deed}. {winner} solves the puzzle and wins.")
        if extra:
            self.extra = True
            self.forget_advice()
            return self.say("turn", f"{deed}{'' if hop else ', matches a rival'} and may move again.")
        self.say("good", f"{deed}.")
        return self.next_turn()

    @property
    def _following(self) -> int:
        return (self.turn + 1) % len(self.players)

    def _refuse(self, reason: str) -> None:
        self.say("bad", f"Refused: {reason}.")

    def _move(self, source: str, target: str, move: Move) -> None:
        """Try a move that was entered. A log may leave out how the piece is turned, where only one way is legal."""
        if source not in self.stacks:
            return self._refuse(f"there is no piece on {source}")
        top = self.stacks[source][-1]
        if move.player not in (None, self.players[top.owner]):
            return self._refuse(self._not_theirs(source, self.players.index(str(move.player))))
        ways = [move.pose] if move.pose else [it.frogs for it in self.steps(top.owner) if it[:2] == (source, target)]
        if len(ways) > 1:
            return self._refuse(f"that piece fits on {target} in more than one way, so say how it is turned")
        return self.attempt(Step(source, target, ways[0] if ways else top.frogs))

    def _not_theirs(self, cell: str, seat: int) -> str:
        if self.stacks[cell][0].owner == seat:
            return f"{self.players[seat]}'s piece on {cell} is pinned"
        return f"it is {self.players[seat]}'s turn, and the piece on {cell} is not theirs"

    def _refusal(self, step: Step, owner: int) -> str | None:
        if owner != self.turn and not (self.extra and owner == self._following):
            return self._not_theirs(step.source, self.turn)
        chosen = self.suggested and (self.suggested.piece, self.suggested.slot, self.suggested.pose)
        if self.setup.players[owner].computer and (owner != self.turn or step[:3] != chosen):
            return f"that is not the move that {self.players[owner]} chose"
        view = outlook(self.stacks, owner)
        seen = {frozenset(view.own.items()), *(self.this_turn if owner == self.turn else ())}
        repeats = placed_after(view.own, step) in seen
        return refusal(self.geometry, view, step) or ("a position may not come back within a turn" if repeats else None)

    def _pass(self, move: Move) -> None:
        if self.extra and move.player not in (None, self.mover):
            self.next_turn()
        self.say("turn", f"{self.mover} {'ends the turn' if self.extra else 'passes'}.")
        self.passes += not self.extra
        self.next_turn()
        if self.passes == self.pass_rounds * len(self.players):
            self.finish([], "Everyone passed twice. The game is drawn.", "note")

    def _call(self) -> None:
        if self.stalled:
            nearest = self.leaders()
            self.finish(nearest, f"Nobody got nearer in {STALLED_ROUNDS} rounds. {wins(nearest)} as the nearest.")
        else:
            self._refuse(f"the game can be ended only after {STALLED_ROUNDS} rounds in which nobody gets nearer")


def geometry_for(board: Board, setup: Setup) -> TriazzleGeometry:
    geometry = geometry_of(board)
    if len(setup.players) > len(geometry.file.colours):
        raise InputError(f"{board.name!r} has homes for {len(geometry.file.colours)} players")
    if setup.retired:
        raise InputError("Triazzle's cells cannot be retired")
    return geometry


def dealt_colours(geometry: TriazzleGeometry, setup: Setup) -> list[int]:
    """Each seat's colour. If a log deals no piles, a player who is named after a colour gets that one."""
    homes = {cell: index for index, colour in enumerate(geometry.file.colours) for cell in colour.home}
    names = {colour.name.casefold(): index for index, colour in enumerate(geometry.file.colours)}
    piles = [setup.piles.get(player.name) for player in setup.players]
    wanted = [
        homes.get(pile[0]) if pile else names.get(player.name.casefold())
        for player, pile in zip(setup.players, piles, strict=True)
    ]
    return _assign_colours(geometry, wanted)


def deal_homes(geometry: TriazzleGeometry, setup: Setup) -> Setup:
    """Give each player a home, of their own colour if the board has it, and seat them clockwise from the first."""
    colours = geometry.file.colours
    shown = [COLOURS.get(colour.name.title()) for colour in colours]
    assigned = _assign_colours(
        geometry, [shown.index(it.colour) if it.colour in shown else None for it in setup.players]
    )
    seated: list[tuple[Player, int]] = sorted(
        zip(setup.players, assigned, strict=True), key=lambda pair: (pair[1] - assigned[0]) % len(colours)
    )
    return replace(
        setup,
        players=tuple(replace(player, colour=shown[index] or player.colour) for player, index in seated),
        piles={player.name: colours[index].home for player, index in seated},
    )


def _assign_colours(geometry: TriazzleGeometry, wanted: list[int | None]) -> list[int]:
    """Each seat's colour. The first to wish for one gets it, and the others take what is left, in order."""
    spare = (index for index in range(len(geometry.file.colours)) if index not in wanted)
    return [next(spare) if colour is None or colour in wanted[:seat] else colour for seat, colour in enumerate(wanted)]
