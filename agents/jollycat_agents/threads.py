"""Sharing a job's work among threads. Ours is compiled, and so runs without the GIL.

A job is cut into the same parts however many threads there are, so its results do not depend on it.
"""

import os
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any, TypeVar

from jollycat_agents.cores import cores

Item = TypeVar("Item")
Result = TypeVar("Result")
_MOST_THREADS = 16  # more would only queue for the GIL, between compiled calls
_ROWS_AT_ONCE = 8192


class _Here(threading.local):
    endings: tuple[threading.Event, ...] = ()  # of each map that this thread works for


_here = _Here()


def thread_count() -> int:
    """One for each core, unless `OMP_NUM_THREADS` asks for fewer, as it does in our workers."""
    asked = os.environ.get("OMP_NUM_THREADS", "")
    return min(cores(), _MOST_THREADS, (int(asked) if asked.isdecimal() else 0) or _MOST_THREADS)


def threaded_map(
    work: Callable[[Item], Result], items: Iterable[Item], most: int = _MOST_THREADS
) -> Generator[Result, None, None]:
    """Like `map`, but working a few items ahead. Nothing of it runs on once it is closed."""
    if (count := min(thread_count(), most)) == 1:
        yield from map(work, items)
        return
    endings = (*_here.endings, threading.Event())
    pool = ThreadPoolExecutor(count, "jollycat", setattr, (_here, "endings", endings))

    def start(item: Item) -> "Future[Result]":
        try:
            return pool.submit(work, item)
        except RuntimeError:  # a pool takes no work once the main thread has ended
            (done := Future[Result]()).set_result(work(item))
            return done

    try:
        yield from in_order(map(start, items), 2 * count)
    finally:
        endings[-1].set()
        pool.shutdown(cancel_futures=True)


def in_order(futures: Iterable[Any], ahead: int) -> Iterator[Any]:
    """Their results. Only so many are started ahead, so memory is flat."""
    pending: deque[Any] = deque()
    try:
        for future in futures:
            pending.append(future)
            if len(pending) > ahead:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        for future in pending:
            future.cancel()


def stop_if_unwanted() -> None:
    """For a long loop in such a thread, which Ctrl-C does not reach."""
    for ending in _here.endings:
        if ending.is_set():
            raise CancelledError


def by_rows(work: Callable[[slice], object], rows: int) -> None:
    """Do the work on each slice of so many rows."""
    parts = [slice(start, start + _ROWS_AT_ONCE) for start in range(0, rows, _ROWS_AT_ONCE)]
    list(threaded_map(work, parts) if len(parts) > 2 else map(work, parts))


class _BlasLimit:
    """The setting is the whole process's, so the last of several calls at once puts it back."""

    def __init__(self) -> None:
        self._lock, self._calls, self._undo = threading.Lock(), 0, ExitStack()

    @contextmanager
    def __call__(self) -> Iterator[None]:
        with self._lock:
            if not self._calls:
                self._undo.enter_context(_libraries().limit(limits=1, user_api="blas"))
            self._calls += 1
        try:
            yield
        finally:
            with self._lock:
                self._calls -= 1
                if not self._calls:
                    self._undo.close()


@cache
def _libraries() -> Any:
    import numpy  # noqa: F401 (only a library that is loaded is found)
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


# For a whole command. BLAS's own threads spin while they wait: on our small matrices they save a
# tenth of the time when the machine is idle, and take many times as long when it is busy.
one_blas_thread = _BlasLimit()
