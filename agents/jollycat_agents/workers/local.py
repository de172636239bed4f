"""Worker processes on this machine. One that dies is replaced, and its task is run again."""

import pickle
import queue
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import Any

from jollycat_agents.policies.loading.live import pickle_live
from jollycat_agents.workers.child import Child, ChildEndedError, OwnProcess
from jollycat_env.kernel import cache_misses

_ATTEMPTS = 4


class LocalWorkers:
    def __init__(self, players: object, count: int) -> None:
        self._players = pickle_live(players)
        self.width = count
        self._threads = ThreadPoolExecutor(count, "jollycat-worker")
        self._idle: queue.LifoQueue[Child] = queue.LifoQueue()
        self._children: list[Child] = []
        self._closing = False

    def submit(self, task: Callable[[Any], Any]) -> "Future[Any]":
        return self._threads.submit(self._run, pickle.dumps(task))

    def _run(self, task: bytes) -> Any:
        for _ in range(_ATTEMPTS):
            try:
                child = self._take()
                result, error = pickle.loads(child.ask(task, self._watch))
            except ChildEndedError as ending:
                reason = str(ending)
                self._sweep()
                continue
            self._idle.put(child)
            if error:
                raise error
            return result
        raise ChildProcessError(f"{_ATTEMPTS} workers in a row died on the same games: {reason}")

    def _take(self) -> Child:
        self._watch()
        with suppress(queue.Empty):
            return self._idle.get_nowait()
        child = Child(partial(OwnProcess, f"{__package__}.worker_process"))
        self._children.append(child)
        stays_silent = cache_misses.has_told or child is not self._children[0]
        child.ask(pickle.dumps((stays_silent, self._players)), self._watch)
        return child

    def _sweep(self) -> None:
        for child in list(self._children):
            if child.process.status() is not None:
                child.close()

    def _watch(self) -> None:
        if self._closing:
            raise InterruptedError

    def close(self) -> None:
        self._closing = True
        self._threads.shutdown(cancel_futures=True)
        while not self._idle.empty():  # let each end its own agents' processes, and reap them
            with suppress(ChildEndedError):
                self._idle.get().ask(pickle.dumps(_dismiss))
        for child in self._children:
            child.close()


def _dismiss(players: Any) -> None:
    if hasattr(players, "close"):
        players.close()
