"""Saying what a search for an equilibrium will cost."""

import math
import time

from jollycat_agents.progress import in_words, is_long, remark

_USUAL_TARGET, _USUAL_ITERATIONS = 1e-6, 130  # as measured at four players
_CERTIFYING = 8  # a best response costs about so many iterations
_LARGE_GAME = 100_000  # information sets
_LONG_ENOUGH = 1.0  # seconds


def usual_iterations(target: float) -> int:
    """The gain falls like 1 / iterations at first, and much faster later."""
    finer = _USUAL_TARGET / target
    return math.ceil(_USUAL_ITERATIONS * min(finer, finer**0.08))


class FirstIterations:
    """Says the iterations at once, and their time at the speed of the first."""

    def __init__(self, expected: int, information_sets: int, show: bool) -> None:
        self._expected, self._is_due = expected, show
        self._first: tuple[int, float] | None = None
        if show and information_sets > _LARGE_GAME:
            remark(f"To do: about {expected:,} iterations over {information_sets:,} decisions.")

    def hear(self, iterations: int) -> None:
        """The very first may compile, so the speed is that of those after it."""
        now = time.perf_counter()
        first, start = self._first = self._first or (iterations, now)
        if self._is_due and now - start > _LONG_ENOUGH:
            left, self._is_due = max(self._expected - iterations, 0) + _CERTIFYING, False
            if is_long(seconds := left * (now - start) / (iterations - first)):
                remark(
                    f"At the speed of the first iterations, that takes {in_words(seconds)} more."
                )
