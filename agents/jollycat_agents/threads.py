"""Plain threads for long calls that release the GIL. Unlike Numba's own, they survive a fork."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@cache
def _pool(threads: int, process: int) -> ThreadPoolExecutor:
    # A forked child inherits no threads, so each process has pools of its own.
    return ThreadPoolExecutor(threads, "jollycat")


def in_threads(work: Callable[[Item], Result], items: Iterable[Item], threads: int) -> list[Result]:
    """`work` of each item, in order."""
    if threads == 1:
        return list(map(work, items))
    return list(_pool(threads, os.getpid()).map(work, items))
