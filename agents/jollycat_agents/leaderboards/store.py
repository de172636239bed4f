"""A board's games, stored as they finish. SQLite makes each addition whole or absent."""

import json
import sqlite3
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import asdict, astuple
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from jollycat_agents import storage
from jollycat_agents.leaderboards.plan import ScheduleInputs
from jollycat_agents.leaderboards.results import VERSION, Board, Gain, Standing, mean_gain
from jollycat_agents.policies.built_in.lookup import Lookup
from jollycat_env.arrays import Array
from jollycat_env.errors import UsageError
from jollycat_env.options import Options

FILE = "games.sqlite"
FORMAT = "jollycat-games"
# One game, for the entry that it scores. A plain game has no luck.
ROW = np.dtype([("id", "<u8"), ("won", "?"), ("rounds", "<u4"), ("luck", "<f4")])


class Store:
    """Records of (key, data, checksum). A block has one for each part of it that was played."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def header(self) -> dict[str, Any] | None:
        """What all the games here share: the seed, the rules and `max_rounds`."""
        for data in self._read("setting"):
            content = storage.parse_json(data.decode())
            storage.check_format(content, FORMAT, VERSION)
            return content
        return None

    def begin(self, header: dict[str, Any]) -> None:
        content = header | {"format": FORMAT, "version": VERSION}
        self._add(("setting", json.dumps(content).encode()))

    def begin_again(self, header: dict[str, Any]) -> None:
        """In one transaction, drop all but the flags, and begin in this format."""
        with self._connection:
            self._connection.execute("DELETE FROM results WHERE key != 'flags'")
            self.begin(header)

    def flags(self) -> dict[str, Any] | None:
        """Those of the latest run, with whether the seed was drawn."""
        stored = self._read("flags")
        return storage.parse_json(stored[-1].decode()) if stored else None

    def keep_flags(self, flags: dict[str, Any]) -> None:
        if flags != self.flags():
            self._add(("flags", json.dumps(flags).encode()))

    def outline(self) -> tuple[Board, ScheduleInputs]:
        """Of the latest run that finished: its board without the figures, and who played what."""
        for data in self._read("outline"):
            stored = storage.parse_json(data.decode())
            board = _with_tuples(stored["board"])
            board["rules"] = _with_tuples(board["rules"])
            board["entries"] = tuple(Standing(**_with_tuples(each)) for each in board["entries"])
            return Board(**board), ScheduleInputs(**stored["schedule"])
        raise sqlite3.DatabaseError("it holds no finished run")

    def keep_outline(self, board: Board, schedule: ScheduleInputs) -> None:
        data = json.dumps({"board": asdict(board), "schedule": asdict(schedule)}).encode()
        if self._read("outline") != [data]:
            with self._connection:
                self._connection.execute("DELETE FROM results WHERE key = 'outline'")
                self._add(("outline", data))

    def rows(self, key: str) -> Array:
        """A block's stored games."""
        return np.frombuffer(b"".join(self._read(key)), ROW)

    def find(self, key: str, ids: Array) -> Array:
        """The stored games that have these ids."""
        rows = self.rows(key)
        rows = rows[rows["id"].argsort(kind="stable")]
        places = rows["id"].searchsorted(ids)
        if places.max() == len(rows) or (rows["id"][places] != ids).any():
            raise sqlite3.DatabaseError("some games are missing")
        return np.asarray(rows[places])

    def add_rows(self, blocks: Iterable[tuple[str, Array]]) -> None:
        self._add(*((key, rows.tobytes()) for key, rows in blocks))

    def baseline(self, key: str) -> bytes | None:
        return next(iter(self._read(f"baseline {key}")), None)

    def add_baseline(self, key: str, packed: bytes) -> None:
        self._add((f"baseline {key}", packed))

    def answers(self, identity: str, players: int) -> Array | None:
        """Those of an entry's profile, when it was first admitted."""
        stored = self._read(f"profile {identity} {players}")
        return np.frombuffer(stored[0]) if stored else None

    def keep_answers(self, identity: str, players: int, answers: Array) -> None:
        if self.answers(identity, players) is None:
            self._add((f"profile {identity} {players}", answers.tobytes()))

    def limits(self, identity: str) -> list[list[float]]:
        """All those under which an entry has played."""
        return list(map(json.loads, self._read(f"limits {identity}")))

    def keep_limits(self, identity: str, limits: Sequence[float]) -> None:
        if list(limits) not in self.limits(identity):
            self._add((f"limits {identity}", json.dumps(limits).encode()))

    def changes(self, digest: str) -> int:
        """How often the play of these files has changed."""
        return len(self._read(f"changed {digest}"))

    def add_change(self, digest: str) -> None:
        self._add((f"changed {digest}", b""))

    def gain(self, identity: str, players: int, sampled: bool) -> Gain | None:
        for data in self._read(_gain_key(identity, players, sampled)):
            gain, ci95, too_low = json.loads(data)
            return Gain(gain, ci95 and tuple(ci95), too_low)
        return None

    def mean_gain(self, identity: str, exact: Sequence[int], sampled: Sequence[int]) -> Gain | None:
        """Over the table sizes with exact gains and those with sampled ones, if it has any."""
        found = (self.gain(identity, players, players in sampled) for players in (*exact, *sampled))
        gains = [gain for gain in found if gain]
        return mean_gain(gains) if gains else None

    def add_gain(
        self, identity: str, players: int, sampled: bool, gain: Gain, lookup: Lookup | None
    ) -> None:
        items = [(_gain_key(identity, players, sampled), json.dumps(astuple(gain)).encode())]
        if lookup:
            tensors = safetensors.numpy.save(lookup.tensors())
            items.append((f"lookup {identity} {players}", zlib.compress(tensors, 1)))
        self._add(*items)

    def lookup(self, identity: str, setup: Options) -> Lookup | None:
        """The answers that an entry gave for its exact gain."""
        for data in self._read(f"lookup {identity} {setup.players}"):
            tensors = safetensors.numpy.load(zlib.decompress(data))
            return Lookup.from_tensors(setup.rules, setup.players, tensors)
        return None

    def _add(self, *items: tuple[str, bytes]) -> None:
        rows = [(key, data, zlib.crc32(key.encode() + data)) for key, data in items]
        with self._connection:
            self._connection.executemany("INSERT INTO results VALUES (?, ?, ?)", rows)

    def _read(self, key: str) -> list[bytes]:
        query = "SELECT data, crc32 FROM results WHERE key = ? ORDER BY rowid"
        rows = self._connection.execute(query, (key,)).fetchall()
        for data, checksum in rows:
            if not isinstance(data, bytes) or zlib.crc32(key.encode() + data) != checksum:
                raise sqlite3.DatabaseError("a checksum is wrong")
        return [data for data, _ in rows]

    def is_empty(self) -> bool:
        return self._connection.execute("SELECT 1 FROM results LIMIT 1").fetchone() is None


def _with_tuples(fields: Mapping[str, Any]) -> dict[str, Any]:
    """JSON gives a list for each tuple."""

    def restored(value: Any) -> Any:
        return tuple(map(restored, value)) if isinstance(value, list) else value

    return {name: restored(value) for name, value in fields.items()}


def _gain_key(identity: str, players: int, sampled: bool) -> str:
    return f"{'sampled ' * sampled}gain {identity} {players}"


@contextmanager
def open_store(folder: Path) -> Iterator[Store]:
    path = folder / FILE
    try:
        with closing(sqlite3.connect(path)) as connection:
            connection.execute(
                "CREATE TABLE IF NOT EXISTS results (key TEXT, data BLOB, crc32 INT)"
            )
            connection.execute("CREATE INDEX IF NOT EXISTS by_key ON results (key)")
            yield Store(connection)
    except (sqlite3.Error, UnicodeDecodeError) as error:
        kind = getattr(error, "sqlite_errorname", "")
        if kind in ("SQLITE_IOERR_LOCK", "SQLITE_IOERR_RDLOCK"):
            raise storage.no_locks(folder) from None
        if kind.startswith(("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_CANTOPEN", "SQLITE_READONLY")):
            raise OSError(f"{path} cannot be written ({error}); finished games are kept") from None
        if kind.startswith(("SQLITE_BUSY", "SQLITE_LOCKED")):
            raise OSError(  # SQLite gives some failures of the lock itself as "busy"
                f"another program holds {path}, or its file system has no locks; "
                "finished games are kept"
            ) from None
        raise UsageError(f"{path} is damaged ({error}): pass --overwrite to play anew") from None
