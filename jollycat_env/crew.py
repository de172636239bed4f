"""The extra threads of a batch. Unlike Numba's own, they survive a fork and concurrent callers."""

import os
import threading
import time
from functools import cache
from queue import SimpleQueue
from typing import Any

import numpy as np

from jollycat_env.kernel import batch_step as batch
from jollycat_env.kernel import handover


class _Crew:
    def __init__(self, threads: int) -> None:
        self.in_use = threading.Lock()
        self._parts = handover.PARTS_A_THREAD * threads
        self._bell = np.zeros(1, np.int64)
        self._jobs: list[SimpleQueue[tuple[Any, ...]]] = [SimpleQueue() for _ in range(threads - 1)]
        for jobs in self._jobs:
            threading.Thread(target=_help, args=(jobs,), name="jollycat", daemon=True).start()

    def step(self, arguments: tuple[Any, ...]) -> None:
        counters = np.zeros(1 + self._parts, np.int64)
        job: tuple[Any, ...] = (self._bell, self._bell.item(), counters, *arguments)
        for thread, jobs in enumerate(self._jobs, 1):
            jobs.put((thread, *job))
        finished = handover.step_parts(0, *job)
        while not finished:
            time.sleep(1e-5)
            finished = handover.reaches(counters, self._parts)


def _help(jobs: "SimpleQueue[tuple[Any, ...]]") -> None:
    while True:
        handover.step_parts(*jobs.get())


@cache
def _crew(threads: int, process: int) -> _Crew:
    return _Crew(threads)  # a forked child inherits no threads, so each process has its own


def step_in_threads(threads: int, arguments: tuple[Any, ...]) -> None:
    """`batch.step` for all tables. A second caller at the same moment works alone."""
    crew = _crew(threads, os.getpid()) if threads > 1 else None
    if crew is None or not crew.in_use.acquire(blocking=False):
        batch.step(0, len(arguments[1]), *arguments)
        return
    try:
        crew.step(arguments)
    finally:
        crew.in_use.release()
