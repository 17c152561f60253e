"""Gives a spreadsheet's rows ids, by which the records know a row that they have had before.

A dated row is known by its game, result, date and player. An undated row has too little for that, since the same score
comes up again next week. So its id also names its list, which is the spreadsheet in all its growing versions.
"""

import json
from collections import Counter, defaultdict
from datetime import datetime
from hashlib import sha256
from itertools import islice
from pathlib import PurePath

from companion.games.core.words import plural
from companion.records.games import Games
from companion.records.importing.proposal import Proposal
from companion.records.typed import Doubt
from companion.referee.spellings import as_read

# An undated row's id is MARK, 6 digits for its file's name, 6 for the list's first version, and 16 for the row.
MARK, NAME_END, LIST_END, ROW_DIGITS = "list", 10, 16, 16
MOST = 0.8  # of a list's rows; the others may have been mended since


class RowIds:
    """The ids of one file's rows. The same facts twice are two runs."""

    def __init__(self) -> None:
        self._seen = Counter[str]()

    def of(self, game: str, score: int | None, date: datetime | None, name: str, plain: bool) -> tuple[str, str | None]:
        """The row's id, and its id as an undated row. Records of format 2 dated only a `plain` cell under Date."""
        name = as_read(name)
        undated = None if date and plain else self._next(f"{game} {score} None {name}")
        return (self._next(f"{game} {score} {date} {name}") if date else str(undated)), undated

    def _next(self, facts: str) -> str:
        self._seen[facts] += 1
        return _digest(f"{self._seen[facts]} {facts}")


def settle_ids(proposal: Proposal, title: str, store: Games) -> None:
    """Give each undated row the id that it has in the records, or a new one."""
    games, ids = proposal.games, proposal.undated_ids
    undated = {place: key[:ROW_DIGITS] for place, key in ids.items() if games[place].id == key}
    list_id, in_list = _list_of(proposal, set(undated.values()), title, store) if undated else ("", set())
    others = {place: key for place, key in ids.items() if undated.get(place) not in in_list}
    query = "SELECT id FROM games WHERE id IN (SELECT value FROM json_each(?)) AND summary NOT NULL"
    old = {key for (key,) in store.db.execute(query, (json.dumps(list(others.values())),))}
    if old:  # they came in before there were lists, and nothing says from which file
        is_clear = old.issuperset(islice(others.values(), 2)) or 2 * len(old) >= len(others)
        old = old if _are_same(proposal, len(old), True if is_clear else None) else set()
    for place, key in ids.items():
        if key in old:
            games[place] = games[place]._replace(id=key)
        elif place in undated:
            games[place] = games[place]._replace(id=list_id + undated[place])


def _list_of(proposal: Proposal, rows: set[str], title: str, store: Games) -> tuple[str, set[str]]:
    """The id of the list that these rows continue or begin, and the rows that it has."""
    name = (MARK + _digest(PurePath(title).stem.casefold()))[:NAME_END]
    lists = defaultdict[str, set[str]](set)
    for (found,) in store.db.execute("SELECT id FROM games WHERE id GLOB ? AND summary NOT NULL", (f"{MARK}*",)):
        lists[found[:LIST_END]].add(found[LIST_END:])
    nearest = max(lists, key=lambda it: (len(lists[it] & rows), it.startswith(name), -len(lists[it])), default=None)
    if nearest and (shared := len(lists[nearest] & rows)):
        by_chance = shared == 1 and not nearest.startswith(name)
        if _are_same(proposal, shared, False if by_chance else shared >= MOST * len(lists[nearest]) or None):
            return nearest, lists[nearest]
    first_version = " ".join(sorted(rows))
    while (list_id := (name + _digest(first_version))[:LIST_END]) in lists:
        first_version += " again"
    return list_id, set()


def _are_same(proposal: Proposal, count: int, seem_same: bool | None) -> bool:
    chosen = proposal.choices.repeats or {True: "same", False: "new", None: None}[seem_same]
    proposal.taken["repeats"] = chosen
    if not chosen:
        text = f"an earlier import has the player and the result of {plural(count, 'row')} here, with no date"
        proposal.ask(Doubt(f"{text}; are these the same runs, or new ones?", "repeats", "same", "new"))
    return chosen != "new"


def _digest(text: str) -> str:
    return sha256(text.encode()).hexdigest()[:32]
