"""Play, damage, backups, restores and deletions in any order lose no game and keep no deleted name."""

from contextlib import closing
from random import Random

import pytest

from companion.base.workers import InlineWorker
from companion.records.backups.restoring import restore_backup
from companion.records.backups.writing import write_backup
from companion.records.store import Store
from companion.records.writer import RecordWriter
from tests.cases import slow_except
from tests.faults.test_damaged_records import DAMAGE
from tests.faults.test_deletion import delete, files_naming
from tests.records.history import change, keep, time_run, triad_win

STEPS = 20
HARM = [kind for kind in DAMAGE if kind != "a game's text"]  # which a check of the file's structure cannot see


class Household:
    """Does things to a data folder, and knows what it should hold."""

    def __init__(self, records, shelf, rng):
        self.records, self.shelf, self.rng = records, shelf, rng
        self.players, self.gone = ["Anneliese", "Bartholomew", "Cordelia"], []
        self.games, self.zips = {}, []  # each game's players, with None for a deleted one
        self.damaged, self.names_made = False, 0

    def running(self):
        self.damaged = False
        return closing(RecordWriter(Store(self.records), InlineWorker()))

    def new_name(self):
        self.names_made += 1
        return f"Newcomer {self.names_made:03}"

    def play(self):
        names = self.rng.sample(self.players, self.rng.choice((1, 2)))
        scratch = Store(None)
        record = scratch.load(keep(scratch, triad_win(*names) if names[1:] else time_run(*names, 1, 1, 1)))
        with self.running() as writer:
            writer.save(record, record.journal)
            writer.backed_up.result()
        self.games[record.summary.id] = names

    def delete(self):
        self._change(delete, None)

    def rename(self):
        new = self.new_name()
        self._change(lambda writer, name: writer.change(lambda it: change(it, name, "rename", new)).result(), new)

    def _change(self, act, new):
        if known := sorted({name for names in self.games.values() for name in names if name}):
            old = self.rng.choice(known)
            with self.running() as writer:
                act(writer, old)
            self.players[self.players.index(old)] = new or self.new_name()
            self.gone += [] if new else [old]
            games = {game: [new if it == old else it for it in names] for game, names in self.games.items()}
            self.games = {game: names for game, names in games.items() if any(names)}

    def damage(self):
        if self.games and not self.damaged:
            DAMAGE[self.rng.choice(HARM)][0](self.records)
            self.damaged = True

    def back_up(self):
        self.zips.append(self.shelf / f"{len(self.zips)}.zip")
        with self.zips[-1].open("wb") as file:
            write_backup(self.records.parent, file)

    def restore(self):
        if self.zips:
            restore_backup(self.records.parent, self.rng.choice(self.zips))
            self.damaged = False

    def check(self, records):
        with closing(Store(records)) as store:
            found = [(game.id, list(game.result.scores)) for game in reversed(store.recent(999))]
            (runs,) = store.db.execute("SELECT count(*) FROM runs").fetchone()
        games = self.games.items()
        assert found == [(game, [it or f"Seat {n}" for n, it in enumerate(names, 1)]) for game, names in games]
        assert runs == sum(bool(name) for _, names in games for name in names)
        assert [(name, file) for name in self.gone for file in files_naming(name, records.parent)] == []


@pytest.mark.parametrize("seed", slow_except(range(60), 0, 1, 2))
def test_no_game_is_lost_and_no_deleted_name_is_kept(records, tmp_path, seed):
    home = Household(records, tmp_path, Random(seed))
    actions = [home.play] * 4 + [home.back_up, home.restore, home.damage] * 2 + [home.delete, home.delete, home.rename]
    for action in (home.play, home.play, home.back_up, *home.rng.choices(actions, k=STEPS)):
        action()
        if not home.damaged:
            home.check(records)
    home.back_up()
    (elsewhere := tmp_path / "new card").mkdir()
    restore_backup(elsewhere, home.zips[-1])
    home.check(elsewhere / records.name)
