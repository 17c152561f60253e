"""The most triads that fit in a group of pieces: an exact maximum packing of three-vertex paths.

The problem is NP-hard, but boards are small and thin. Sets of pieces are bit masks. The search branches on the piece
with the fewest neighbours, splits what is left into groups, and remembers what it has proved about each.
"""

from collections.abc import Iterator, Sequence

from companion.games.pajaggle.position import members

Triad = tuple[int, int, int]  # the first is connected to the other two


class TriadPacker:
    """Finds the most triads in each group of one board's sockets."""

    def __init__(self, neighbours: Sequence[int]) -> None:
        self._neighbours = neighbours
        self._best: dict[int, tuple[Triad, ...]] = {}

    def groups(self, mask: int) -> Iterator[int]:
        neighbours = self._neighbours
        while mask:
            group = frontier = mask & -mask
            while frontier:
                lowest = frontier & -frontier
                reached = neighbours[lowest.bit_length() - 1] & mask & ~group
                group |= reached
                frontier = frontier ^ lowest | reached
            yield group
            mask &= ~group

    def pack(self, group: int) -> tuple[Triad, ...]:
        """The best packing of one connected group."""
        if group.bit_count() < 3:
            return ()
        if group not in self._best:
            self._best[group] = self._search(group)
        return self._best[group]

    def _search(self, group: int) -> tuple[Triad, ...]:
        degrees = {piece: (self._neighbours[piece] & group).bit_count() for piece in members(group)}
        if forced := self._forced_triad(group, degrees):
            options: list[Triad | None] = [forced]
        else:
            options = [*self._triads_with(min(degrees, key=degrees.__getitem__), group, degrees), None]
        best: tuple[Triad, ...] = ()
        for triad in options:
            taken: tuple[Triad, ...] = (triad,) if triad else ()
            used = sum(1 << piece for piece in triad) if triad else 1 << min(degrees, key=degrees.__getitem__)
            parts = sorted(self.groups(group & ~used), key=int.bit_count)
            bound = len(taken) + sum(part.bit_count() // 3 for part in parts)
            for part in parts:
                if bound <= len(best):
                    break
                packed = self.pack(part)
                taken += packed
                bound -= part.bit_count() // 3 - len(packed)
            best = max(best, taken, key=len)
            if len(best) == len(degrees) // 3:
                break
        return best

    def _forced_triad(self, group: int, degrees: dict[int, int]) -> Triad | None:
        """A triad that some best packing has, if any: two pieces that reach the rest only through the third."""
        neighbours, ends = self._neighbours, dict[int, int]()
        for piece, degree in degrees.items():
            if degree > 2:
                continue
            near = list(members(neighbours[piece] & group))
            if degree == 1:
                if degrees[near[0]] == 2:
                    return near[0], piece, (neighbours[near[0]] & group & ~(1 << piece)).bit_length() - 1
                if near[0] in ends:
                    return near[0], piece, ends[near[0]]
                ends[near[0]] = piece
            elif neighbours[near[0]] >> near[1] & 1 and 2 in (degrees[near[0]], degrees[near[1]]):
                return piece, near[0], near[1]
        return None

    def _triads_with(self, piece: int, group: int, degrees: dict[int, int]) -> list[Triad]:
        """The triads that hold this piece. Those that use up the least connected pieces come first."""
        near = list(members(self._neighbours[piece] & group))
        triads = {frozenset((piece, a, b)): (piece, a, b) for a in near for b in near if a < b}
        for middle in near:
            for far in members(self._neighbours[middle] & group & ~(1 << piece)):
                triads.setdefault(frozenset((piece, middle, far)), (middle, piece, far))
        return sorted(triads.values(), key=lambda triad: sum(degrees[member] for member in triad))
