"""Rates that can be compared on a noisy machine."""

from collections.abc import Callable, Mapping
from statistics import median
from time import perf_counter

Work = Callable[[], int]  # does a little work, and says how many steps or games that was


def rates(works: Mapping[str, Work], repeats: int = 21, seconds: float = 0.2) -> dict[str, float]:
    """Each one's median rate a second. They take turns, so that a slow spell hits them all."""
    for work in works.values():
        work()  # compiles
    samples = [{name: _rate(work, seconds) for name, work in works.items()} for _ in range(repeats)]
    return {name: median(sample[name] for sample in samples) for name in works}


def _rate(work: Work, seconds: float) -> float:
    done, start = 0, perf_counter()
    while True:
        done += work()
        if (elapsed := perf_counter() - start) >= seconds:
            return done / elapsed
