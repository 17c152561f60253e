"""Words for where a socket is, and for what sets two look-alikes apart."""

from math import hypot

from hardware.base.board import Board, Piece


def tips(piece: Piece) -> int:
    """Counts where the outline crosses outwards, halfway between its smallest and its largest radius."""
    radii = [hypot(*point) for point in piece.outline]
    if not radii or max(radii) - min(radii) < 0.04 * max(radii):
        return 0
    outside = [radius > (min(radii) + max(radii)) / 2 for radius in radii]
    return sum(now and not before for before, now in zip([outside[-1], *outside], outside, strict=False))


def difference(asked: Piece, other: Piece) -> str:
    if not (asked.outline and other.outline):
        return "This board has no outlines to compare."
    facts = []
    if tips(asked) != tips(other):
        facts.append(f"has {tips(asked)} tips, the other {tips(other)}")
    wider = 2 * (max(hypot(*point) for point in asked.outline) - max(hypot(*point) for point in other.outline))
    if abs(wider) >= 0.3:
        facts.append(f"is {abs(wider):.1f} mm {'wider' if wider > 0 else 'narrower'}")
    return f"This one {', and '.join(facts)}." if facts else "They differ only in the shape of their tips."


def region(board: Board, socket: str) -> tuple[str, list[str]]:
    """The part of the board that holds a socket: its name, and its sockets."""
    width, height = board.size_mm

    def part(at: tuple[float, float]) -> str:
        row = ("top", "middle", "bottom")[min(int(3 * at[1] / height), 2)]
        return f"{row} {'left' if at[0] < width / 2 else 'right'}"

    name = part(board.socket[socket].at)
    return name, [other.id for other in board.sockets if part(other.at) == name]
