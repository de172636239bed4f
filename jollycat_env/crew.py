"""The extra threads of a batch. Unlike Numba's own, they survive a fork and concurrent callers."""

import os
import threading
import time
from functools import cache
from queue import SimpleQueue
from typing import Any

import numpy as np

from jollycat_env.kernel import handover, tables


class _Crew:
    def __init__(self, parts: int) -> None:
        self.in_use = threading.Lock()
        self._bell = np.zeros(1, np.int64)
        self._jobs: list[SimpleQueue[tuple[Any, ...]]] = [SimpleQueue() for _ in range(parts - 1)]
        for jobs in self._jobs:
            threading.Thread(target=_help, args=(jobs,), name="jollycat", daemon=True).start()

    def step(self, arguments: tuple[Any, ...]) -> None:
        done, parts = np.zeros(1, np.int64), len(self._jobs) + 1
        signals = (self._bell, self._bell.item(), done)
        for part, jobs in enumerate(self._jobs, 1):
            jobs.put((*signals, part, parts, *arguments))
        finished = handover.step_part(*signals, 0, parts, *arguments)
        while not finished:
            time.sleep(1e-5)
            finished = handover.reaches(done, parts)


def _help(jobs: "SimpleQueue[tuple[Any, ...]]") -> None:
    while True:
        handover.step_part(*jobs.get())


@cache
def _crew(parts: int, process: int) -> _Crew:
    return _Crew(parts)  # a forked child inherits no threads, so each process has its own


def step_in_threads(threads: int, arguments: tuple[Any, ...]) -> None:
    """`tables.step` for all tables. A second caller at the same moment works alone."""
    crew = _crew(threads, os.getpid()) if threads > 1 else None
    if crew is None or not crew.in_use.acquire(blocking=False):
        tables.step(0, len(arguments[1]), *arguments)
        return
    try:
        crew.step(arguments)
    finally:
        crew.in_use.release()
