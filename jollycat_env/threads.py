"""Plain threads for calls that release the GIL. Unlike Numba's own, they survive a fork."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


@cache
def _pool(threads: int, process: int) -> ThreadPoolExecutor:
    # A forked child inherits no threads, so each process has pools of its own.
    return ThreadPoolExecutor(threads, "jollycat")


def in_threads(work: Callable[[Item], Result], items: Iterable[Item], threads: int) -> list[Result]:
    """`work` of each item, in order.

    The caller is one of the threads, so it never waits for a pool that another caller keeps busy.
    After an error or Ctrl-C no further item is begun, and those under way are finished first.
    """
    if threads == 1:
        return list(map(work, items))
    waiting = deque(enumerate(items))
    results: list[Any] = [None] * len(waiting)
    errors: list[BaseException] = []

    def take_items(at_work: threading.Lock) -> None:
        with at_work:
            while not errors:
                try:
                    index, item = waiting.popleft()
                except IndexError:
                    return
                try:
                    results[index] = work(item)
                except BaseException as error:
                    errors.append(error)

    locks = [threading.Lock() for _ in range(threads - 1)]
    try:
        with suppress(RuntimeError):  # a pool takes no work once the main thread has ended
            for lock in locks:
                _pool(threads - 1, os.getpid()).submit(take_items, lock)
        take_items(threading.Lock())
    finally:
        waiting.clear()
        while locks:
            try:
                with locks[-1]:
                    locks.pop()
            except KeyboardInterrupt as interrupt:
                errors.insert(0, interrupt)
    if errors:
        raise errors[0]
    return results
