"""One player's games of Time as a LiveSplit file."""

import re
from datetime import UTC, datetime
from itertools import pairwise
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from companion.records.games import Games
from companion.records.roster import AT_HOME
from companion.records.runs import plainness, split_labels
from companion.records.statistics import best_of, decode_splits, kind_with, latest_runs
from hardware.base.errors import InputError

MAX_ATTEMPTS = 10**7
NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def livesplit(store: Games, player: int | None, category: str | None) -> bytes:
    """Make the file. Its runs are all of one kind, since it has one personal best."""
    player, name, kind_id = _choose_runs(store, player, category)
    kind, best = kind_with(store, kind_id), best_of(store, player, kind_id)
    assert best
    rows = latest_runs(store, player, kind_id, MAX_ATTEMPTS, "played_at, score, splits")
    runs = [(at, score, decode_splits(splits)) for at, score, splits in reversed(rows)]
    names, best_splits = split_labels(store.board_with(kind.layout), len(best.splits)), best.splits
    if not best_splits:  # only whole times are known
        names, best_splits = ["Full board"], (best.score,)
        runs = [(at, score, () if score is None else (score,)) for at, score, _ in runs]
    title = f"Time, {store.board_names()[kind.layout]}, {kind.category}: {name}"
    root = Element("Run", version="1.7.0")
    SubElement(root, "GameIcon")
    SubElement(root, "GameName").text = "Pajaggle"
    SubElement(root, "CategoryName").text = NOT_IN_XML.sub("", title)
    SubElement(root, "Offset").text = "00:00:00"
    SubElement(root, "AttemptCount").text = str(len(runs))
    attempts = SubElement(root, "AttemptHistory")
    for number, (played_at, score, _) in enumerate(runs, start=1):
        started = datetime.fromtimestamp(played_at, UTC).strftime("%m/%d/%Y %H:%M:%S")
        _time(SubElement(attempts, "Attempt", id=str(number), started=started, isStartedSynced="False"), score)
    segments = SubElement(root, "Segments")
    lengths = [[end - start for start, end in pairwise((0, *splits))] for _, _, splits in runs]
    for index, label in enumerate(names):
        segment = SubElement(segments, "Segment")
        SubElement(segment, "Name").text = label
        SubElement(segment, "Icon")
        split = SubElement(SubElement(segment, "SplitTimes"), "SplitTime", name="Personal Best")
        _time(split, best_splits[index])
        times = {number: run[index] for number, run in enumerate(lengths, start=1) if index < len(run)}
        _time(SubElement(segment, "BestSegmentTime"), min(times.values(), default=None))
        history = SubElement(segment, "SegmentHistory")
        for number, milliseconds in times.items():
            _time(SubElement(history, "Time", id=str(number)), milliseconds)
    SubElement(root, "AutoSplitterSettings")
    indent(root)
    content: bytes = tostring(root, encoding="UTF-8", xml_declaration=True)
    return content


def _choose_runs(store: Games, player: int | None, category: str | None) -> tuple[int, str, int]:
    """The player, their name, and the plainest kind of finished run on the board that they last finished."""
    found = store.db.execute(
        "SELECT player, name, kind, category, layout, max(moment) FROM runs JOIN kinds ON kind = kinds.id "
        f"JOIN players ON player = players.id WHERE kinds.game = 'time' AND score IS NOT NULL AND players.{AT_HOME} "
        "AND ifnull(player = ?, 1) AND ifnull(category = ?, 1) GROUP BY player, kind ORDER BY 6 DESC",
        (player, category),
    ).fetchall()
    if not found:
        raise InputError("a LiveSplit file needs a finished game of Time, and there is no such game to export")
    if len(names := sorted({row[1] for row in found})) > 1:
        raise InputError(f"a LiveSplit file holds one player; choose with --player among {', '.join(names[:8])}")
    chosen = min((row for row in found if row[4] == found[0][4]), key=lambda row: plainness(row[3]))
    return chosen[0], chosen[1], chosen[2]


def _time(parent: Element, milliseconds: int | None) -> None:
    if milliseconds is not None:
        seconds, fraction = divmod(milliseconds, 1000)
        text = f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}.{fraction:03}0000"
        SubElement(parent, "RealTime").text = text
