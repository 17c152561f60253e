"""Chooses a disc for each piece, so that pieces which can be mistaken for each other read differently."""

from collections.abc import Mapping, Sequence
from random import Random

import numpy as np

from hardware.base.magnets import Floats
from hardware.kit.discs import signal, told_apart

RESTARTS = 12
BLOCK = 5  # pieces chosen together, by trying every combination
WEAKNESS_COST = 1e-6  # for each ADC code: it only breaks ties


def choose_discs(
    options: Mapping[str, Sequence[str]],
    rivals: Mapping[tuple[str, str], float],
    families: Sequence[Sequence[str]],
    rings: frozenset[str] = frozenset(),
) -> dict[str, str]:
    """Choose the discs by a seeded local search. `rivals` holds the cost of each pair of pieces reading alike."""
    pair_costs: dict[str, dict[str, Floats]] = {piece: {} for piece in options}
    for (first, second), cost in rivals.items():
        alike = np.array([[not told_apart(a, b, first in rings) for b in options[second]] for a in options[first]])
        pair_costs[first][second] = pair_costs[first].get(second, 0) + cost * alike
        pair_costs[second][first] = pair_costs[first][second].T
    own_costs = {piece: WEAKNESS_COST * np.array([signal(disc) for disc in options[piece]]) for piece in options}

    def improve(block: Sequence[str], chosen: dict[str, int]) -> bool:
        grid = np.ix_(*(range(len(options[piece])) for piece in block))
        axes = dict(zip(block, grid, strict=True))
        total = np.zeros([len(options[piece]) for piece in block])
        for piece in block:
            outside = [costs[:, chosen[other]] for other, costs in pair_costs[piece].items() if other not in axes]
            total += sum(outside, own_costs[piece])[axes[piece]]
            for other in block:
                if other < piece and other in pair_costs[piece]:
                    total += pair_costs[piece][other][axes[piece], axes[other]]
        if total.min() > total[tuple(chosen[piece] for piece in block)] - 1e-8:
            return False
        chosen.update(zip(block, map(int, np.unravel_index(total.argmin(), total.shape)), strict=True))
        return True

    def descend(rng: Random) -> dict[str, int]:
        chosen = {piece: rng.randrange(len(discs)) for piece, discs in options.items()}
        while True:
            shuffled = [rng.sample(family, len(family)) for family in rng.sample(families, len(families))]
            blocks = [family[start : start + BLOCK] for family in shuffled for start in range(0, len(family), BLOCK)]
            if not sum(improve(block, chosen) for block in blocks):
                return chosen

    def cost_of(chosen: dict[str, int]) -> float:
        pairs = sum(costs[chosen[a], chosen[b]] for a in options for b, costs in pair_costs[a].items())
        return float(pairs / 2 + sum(own_costs[piece][chosen[piece]] for piece in options))

    restarts = RESTARTS if any(len(discs) > 1 for discs in options.values()) else 1
    best = min((descend(Random(seed)) for seed in range(restarts)), key=cost_of)
    return {piece: options[piece][index] for piece, index in best.items()}
