"""Workers of a Dask cluster, which share no folder with us."""

import pickle
import traceback
import weakref
import zlib
from collections.abc import Callable
from contextlib import suppress
from typing import Any
from uuid import uuid4

from distributed import Client, KilledWorker

from jollycat_agents.workers.loader import AgentLoader
from jollycat_env.errors import UsageError

_CONNECT_SECONDS = 10
# On a worker: the loaders in use. If we are killed, the scheduler drops ours, ending its agents.
_loaders: "weakref.WeakKeyDictionary[AgentLoader, str]" = weakref.WeakKeyDictionary()


def _run(job: str, task: bytes, players: AgentLoader) -> tuple[Any, Exception | None]:
    _loaders[players] = job
    try:
        return pickle.loads(zlib.decompress(task))(players), None
    except Exception as error:  # as a value, so that the worker logs no agent's text
        error.add_note(f"In a worker:\n{traceback.format_exc()}")
        return None, error.with_traceback(None)


def _dismiss(job: str) -> None:
    for players, owner in list(_loaders.items()):
        if owner == job:
            players.close()


class _Pending:
    def __init__(self, future: Any) -> None:
        self._future = future
        self.cancel = future.cancel

    def result(self) -> Any:
        try:
            result, error = self._future.result()
        except KilledWorker:
            raise ChildProcessError("several Dask workers died on the same games") from None
        except BaseException as lost:
            if self._future.status in ("cancelled", "lost"):
                raise ConnectionError(f"the Dask scheduler dropped our work: {lost}") from None
            raise
        if error:
            raise error
        return result


class ClusterWorkers:
    def __init__(self, players: object, address: str) -> None:
        try:
            self._client: Any = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise UsageError(f"scheduler {address} cannot be reached: {error}") from None
        try:
            self._client.wait_for_workers(1, timeout=6 * _CONNECT_SECONDS)
        except TimeoutError:
            self._client.close()
            raise UsageError(f"scheduler {address} has no workers") from None
        self._job = uuid4().hex
        self.width = max(sum(self._client.nthreads().values()), 1)
        # A task, not scattered data: the scheduler can then make it again after losing a worker.
        self._players = self._client.submit(
            pickle.loads, pickle.dumps(players), key=f"players-{self._job}"
        )

    def submit(self, task: Callable[[Any], Any]) -> _Pending:
        packed = zlib.compress(pickle.dumps(task), 1)  # a baseline is megabytes, mostly of zeros
        return _Pending(self._client.submit(_run, self._job, packed, self._players, pure=False))

    def close(self) -> None:
        with suppress(Exception):  # the cluster may be gone
            if self._client.status == "running":
                self._client.run(_dismiss, self._job, on_error="ignore")
        self._client.close()
