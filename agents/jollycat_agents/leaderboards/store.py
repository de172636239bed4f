"""A board's games, stored as they finish. SQLite makes each addition whole or absent."""

import json
import sqlite3
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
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


class Store:
    """Rows of (key, data, checksum). A grid has a row for each batch of fixtures played.

    Results are stored together with a sample of the entries' turns, so no kill can skip the audit.
    """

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
        self._add({"setting": json.dumps(content).encode()})

    def begin_again(self, header: dict[str, Any], keeps: Callable[[str], bool]) -> None:
        """In one transaction, drop the rows whose keys are not kept, and begin in this format."""
        self._connection.create_function("keeps", 1, keeps)
        with self._connection:
            self._connection.execute("DELETE FROM results WHERE NOT keeps(key)")
            self.begin(header)

    def flags(self) -> dict[str, Any] | None:
        """Those of the latest run, with whether the seed was drawn."""
        stored = self._read("flags")
        return storage.parse_json(stored[-1].decode()) if stored else None

    def keep_flags(self, flags: dict[str, Any]) -> None:
        if flags != self.flags():
            self._add({"flags": json.dumps(flags).encode()})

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
                self._add({"outline": data})

    def rows(self, key: str, row: np.dtype[Any]) -> Array:
        """A grid's stored fixtures, sorted by their ids."""
        rows = np.frombuffer(b"".join(self._read(key)), row)
        return np.asarray(rows[rows["id"].argsort()])

    def find(self, key: str, row: np.dtype[Any], ids: Array) -> Array:
        """The stored fixtures that have these ids, in the same shape."""
        rows = self.rows(key, row)
        places = rows["id"].searchsorted(ids)
        if places.max() == len(rows) or (rows["id"][places] != ids).any():
            raise sqlite3.DatabaseError("some games are missing")
        return np.asarray(rows[places])

    def add_rows(self, key: str, rows: Array, players: int, turns: Mapping[str, Array]) -> None:
        self._add({key: rows.tobytes()} | _turn_rows(players, turns))

    def gain(self, digest: str, players: int, sampled: bool) -> Gain | None:
        for data in self._read(_gain_key(digest, players, sampled)):
            gain, ci95, too_low = json.loads(data)
            return Gain(gain, ci95 and tuple(ci95), too_low)
        return None

    def mean_gain(self, digest: str, exact: Sequence[int], sampled: Sequence[int]) -> Gain | None:
        """Over the table sizes with exact gains and those with sampled ones, if it has any."""
        found = (self.gain(digest, players, players in sampled) for players in (*exact, *sampled))
        gains = [gain for gain in found if gain]
        return mean_gain(gains) if gains else None

    def add_gain(
        self,
        digest: str,
        players: int,
        sampled: bool,
        gain: Gain,
        lookup: Lookup | None,
        turns: Mapping[str, Array],
    ) -> None:
        items = {_gain_key(digest, players, sampled): json.dumps(astuple(gain)).encode()}
        if lookup:
            tensors = safetensors.numpy.save(lookup.tensors())
            items[f"answers {digest} {players}"] = zlib.compress(tensors, 1)
        self._add(items | _turn_rows(players, turns))

    def lookup(self, digest: str, setup: Options) -> Lookup | None:
        """The answers that an entry gave for its exact gain."""
        for data in self._read(f"answers {digest} {setup.players}"):
            tensors = safetensors.numpy.load(zlib.decompress(data))
            return Lookup.from_tensors(setup.rules, setup.players, tensors)
        return None

    def unaudited(self, digest: str, players: int, turn: np.dtype[Any]) -> Array:
        """An entry's turns since its latest audit."""
        batches = self._read(f"turns {digest} {players}", self._audited(digest, players))
        return np.frombuffer(b"".join(map(zlib.decompress, batches)), turn)

    def pass_audit(self, digest: str, players: int) -> None:
        count = len(self._read(f"turns {digest} {players}"))
        if count > self._audited(digest, players):
            self._add({f"audited {digest} {players}": str(count).encode()})

    def fail_audit(self, digest: str) -> None:
        self._add({f"caught {digest}": b""})

    def failed_audit(self, digest: str) -> bool:
        return bool(self._read(f"caught {digest}"))

    def _audited(self, digest: str, players: int) -> int:
        return max(map(int, self._read(f"audited {digest} {players}")), default=0)

    def _add(self, items: Mapping[str, bytes]) -> None:
        rows = [(key, data, zlib.crc32(key.encode() + data)) for key, data in items.items()]
        with self._connection:
            self._connection.executemany("INSERT INTO results VALUES (?, ?, ?)", rows)

    def _read(self, key: str, first: int = 0) -> list[bytes]:
        query = "SELECT data, crc32 FROM results WHERE key = ? ORDER BY rowid LIMIT -1 OFFSET ?"
        rows = self._connection.execute(query, (key, first)).fetchall()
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


def _turn_rows(players: int, turns: Mapping[str, Array]) -> dict[str, bytes]:
    return {
        f"turns {digest} {players}": zlib.compress(noted.tobytes())
        for digest, noted in turns.items()
        if len(noted)
    }


def _gain_key(digest: str, players: int, sampled: bool) -> str:
    return f"{'sampled ' * sampled}gain {digest} {players}"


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
