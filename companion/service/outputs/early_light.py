"""Draws the light for a piece while it is still falling, so that only the sending is left when it is in."""

from collections.abc import Callable
from contextlib import suppress
from copy import copy
from functools import partial
from time import sleep

from msgspec.structs import replace

from companion.games.core.game import Game
from companion.service.outputs.outputs import Outputs
from companion.service.table import Table
from hardware.base.events import EventKind, Occupant, SlotEvent
from hardware.base.lights import Scene, covered_sockets
from hardware.drivers.led_layouts import Pixel

# Drawings hold for a piece that lands within this time of the first of them. They are renewed before it ends.
BEFORE_MS, RENEW_MS, AFTER_MS = 60, 200, 250


class EarlyLight:
    """Tries each likely piece on a copy of the game, and sends its pixels the moment that the tray reports it.

    The referee then rules on the event as on any other, and finds the LEDs already right. It serves speed games on one
    board: with several, the drawing would keep the other trays waiting.
    """

    def __init__(self, table: Table, outputs: Outputs, scenes_of: Callable[[Game], list[Scene]]) -> None:
        self._table, self._outputs, self._scenes_of = table, outputs, scenes_of
        self._drawn: dict[object, list[Pixel] | None] = {}
        self._drawn_over: list[Pixel] = []  # what the LEDs showed meanwhile
        self._drawn_ms = 0.0
        if table.trays and outputs.strips and (strip := outputs.strips[0]):
            self._strip = strip
            table.trays[0].forewarned.append(self._prepare)
            table.trays[0].listeners.insert(0, self._send)

    def forget(self) -> None:
        """Drop the drawings, because the game or the advice has changed."""
        self._drawn = {}

    def _prepare(self, slot: str, piece: Occupant) -> None:
        table, now_ms = self._table, self._table.timeline.host_ms()
        shown = self._outputs.shows[0].pixels
        if not self._drawn or shown is not self._drawn_over or now_ms - self._drawn_ms > RENEW_MS:
            self._drawn, self._drawn_over, self._drawn_ms = {}, shown, now_ms
        kind: EventKind = "placed" if piece.right else "pajiggle"
        key = (kind, slot, piece.face, piece.piece)
        if key not in self._drawn:
            self._drawn[key] = None
            if table.game.phase == "playing" and table.inputs == [table.trays[0]] and not table.calibrating:
                with suppress(Exception):  # a fault in a house game is reported if the move is really made
                    self._drawn[key] = self._draw(SlotEvent(now_ms, now_ms, *key), piece)

    def _draw(self, event: SlotEvent, piece: Occupant) -> list[Pixel] | None:
        """The pixels once a piece is in, or None if they depend on its exact moment, as they do near a deadline."""
        table, moments_ms = self._table, (self._drawn_ms - BEFORE_MS, self._drawn_ms + AFTER_MS)
        early, late = (table.game_after(replace(event, t_ms=t_ms)) for t_ms in moments_ms)
        if early is None or late is None or (scenes := self._scenes_of(early)) != self._scenes_of(late):
            return None
        show, lying = copy(self._outputs.shows[0]), table.trays[0].occupants | {str(event.slot): piece}
        show.advance(scenes[0], partial(covered_sockets, table.board, lying), event.t_ms)
        return show.pixels

    def _send(self, events: list[SlotEvent]) -> None:
        event = events[0]
        pixels = self._drawn.get((event.event, event.slot, event.face, event.piece))
        in_time = -BEFORE_MS <= event.t_ms - self._drawn_ms <= AFTER_MS
        if pixels and in_time and len(events) == 1 and self._outputs.shows[0].pixels is self._drawn_over:
            self._strip.show(pixels, self._table.timeline.host_ms())
            sleep(0)  # the strip's thread would otherwise wait for the referee
