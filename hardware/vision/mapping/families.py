"""Grouping outlines into look-alikes: nearly the same size and kind of tip, whatever the count of tips."""

from collections import Counter

import numpy as np

from hardware.vision.mapping.rims import Rim

MOST_MEMBERS = 5  # there are five strengths of magnet
ALIKE_MM = 0.9


def propose_families(rims: list[Rim]) -> list[str]:
    if not rims:
        return []
    # The spread of an outline's radii tells size, depth and pointedness, and ignores its turn and its count of tips.
    looks = np.array([np.percentile(rim.radii, [4, 20, 35, 50, 65, 80, 96]) for rim in rims])
    apart = np.abs(looks[:, None] - looks).max(axis=2)
    np.fill_diagonal(apart, np.inf)
    groups = [[index] for index in range(len(rims))]
    while apart.min() < ALIKE_MM:
        a, b = divmod(int(apart.argmin()), len(rims))
        if len(groups[a]) + len(groups[b]) > MOST_MEMBERS:
            apart[a, b] = apart[b, a] = np.inf
            continue
        groups[a], groups[b] = groups[a] + groups[b], []
        apart[a] = apart[:, a] = np.maximum(apart[a], apart[b])
        apart[b] = apart[:, b] = np.inf
    names, used = [""] * len(rims), Counter[str]()
    for group in sorted(filter(None, groups), key=min):
        noun = _noun(rims[group[0]])
        used[noun] += 1
        for index in group:
            names[index] = f"{noun} {used[noun]}"
    return names


def label_of(rim: Rim) -> str:
    noun = _noun(rim)
    return noun if noun in ("shape", "disc") else f"{noun} with {rim.tips} tips"


def _noun(rim: Rim) -> str:
    inner, outer = np.percentile(rim.radii, [3, 97])
    if outer - inner < 0.5:
        return "disc"
    if rim.tips == 1:
        return "shape"
    heights = (rim.radii - inner) / (outer - inner)
    if ((heights > 0.2) & (heights < 0.8)).mean() < 0.3:
        return "gear"
    return "star" if heights.mean() < 0.48 else "flower"
