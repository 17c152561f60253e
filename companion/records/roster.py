"""The players and teams. Games point at them, so a new name shows everywhere at once."""

import sqlite3
import unicodedata

import msgspec

from companion.games.core.setup import MAX_NAME, Player, Setup
from hardware.errors import InputError


def name_key(name: str) -> str:
    return unicodedata.normalize("NFC", " ".join(name.split()).casefold())


class Roster:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def players(self, count: int, containing: str = "") -> list[Player]:
        """Those who played last come first."""
        query = "SELECT name, colour, members FROM players WHERE instr(key, ?) ORDER BY last_game DESC, key LIMIT ?"
        rows = self._db.execute(query, (name_key(containing), count))
        return [
            Player(name, colour, msgspec.json.decode(members, type=tuple[str, ...])) for name, colour, members in rows
        ]

    def find(self, name: str) -> int | None:
        return next(
            (found for (found,) in self._db.execute("SELECT id FROM players WHERE key = ?", (name_key(name),))), None
        )

    def id_of(self, name: str) -> int:
        if (found := self.find(name)) is None:
            raise InputError(f"there is no player called {name}")
        return found

    def enter(self, player: Player, game: int) -> int:
        found: int = self._db.execute(
            "INSERT INTO players VALUES (NULL, ?, ?, ?, ?, ?) ON CONFLICT (key) DO UPDATE "
            "SET colour = excluded.colour, last_game = excluded.last_game, "
            "members = iif(excluded.members = '[]', members, excluded.members) RETURNING id",
            (name_key(player.name), player.name, player.colour, msgspec.json.encode(player.members).decode(), game),
        ).fetchone()[0]
        return found

    def rename(self, name: str, new_name: str) -> None:
        player, new_name = self.id_of(name), " ".join(new_name.split())
        if not 0 < len(new_name) <= MAX_NAME:
            raise InputError(f"a name has 1 to {MAX_NAME} characters")
        if self.find(new_name) not in (None, player):
            raise InputError(f"there is already a player called {new_name}; merge the two if they are one")
        with self._db:
            self._db.execute(
                "UPDATE players SET key = ?, name = ? WHERE id = ?", (name_key(new_name), new_name, player)
            )

    def merge(self, name: str, into: str) -> None:
        source, target = self.id_of(name), self.id_of(into)
        if source == target:
            raise InputError("choose two different players to merge")
        with self._db:
            for table in ("seats", "runs", "segments"):
                self._db.execute(f"UPDATE {table} SET player = ? WHERE player = ?", (target, source))
            self._db.execute("DELETE FROM players WHERE id = ?", (source,))

    def delete(self, name: str) -> None:
        """Games that they played with others stay, with their seat unnamed."""
        player = self.id_of(name)
        with self._db:
            self._db.execute(
                "DELETE FROM games WHERE number IN (SELECT game FROM seats WHERE player = ?1) "
                "AND NOT EXISTS (SELECT 1 FROM seats WHERE game = games.number AND player != ?1)",
                (player,),
            )
            self._db.execute("DELETE FROM players WHERE id = ?", (player,))

    def names_in(self, game: int, setup: Setup) -> dict[str, str]:
        """Each name in a stored game, with what that seat is called now. No two are the same."""
        query = "SELECT seat, name FROM seats LEFT JOIN players ON player = id WHERE game = ?"
        current = dict(self._db.execute(query, (game,)))
        names: dict[str, str] = {}
        for seat, player in enumerate(setup.players):
            name = current.get(seat, player.name) or f"Seat {seat + 1}"
            while name_key(name) in map(name_key, names.values()):
                name = f"{name[: MAX_NAME - 4]} ({seat + 1})"
            names[player.name] = name
        return names
