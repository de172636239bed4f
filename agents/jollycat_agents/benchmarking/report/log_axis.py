"""A logarithmic axis that has a place for 0."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

_ZERO = 1e-7  # what lies below is an exact 0 with its rounding error


@dataclass(frozen=True)
class LogAxis:
    """`first` is where the scale begins. If 0 must be shown, it stands before that, at `zero`."""

    first: float
    last: float
    zero: float | None

    @classmethod
    def around(cls, values: Sequence[float], ends: Sequence[float] = ()) -> "LogAxis":
        """The `ends` of an interval near 0 run off the axis, and do not squeeze the rest."""
        positive = [x for x in values if x > _ZERO] or [1.0]
        low, high = min(positive), max(positive)
        shown = [low, high, *(x for x in ends if low / 4 < x < high * 10)]
        low, high = min(shown), max(shown)
        margin = max((high / low) ** 0.05, math.sqrt(4 * low / high))
        first, last = low / margin, high * margin
        has_zero = any(x <= _ZERO for x in values)
        return cls(first, last, first / (last / first) ** 0.08 if has_zero else None)

    @property
    def limits(self) -> tuple[float, float]:
        return (
            self.zero * math.sqrt(self.zero / self.first) if self.zero else self.first
        ), self.last

    def place(self, value: float) -> float:
        return (self.zero or self.first / 2) if value <= _ZERO else value

    def ticks(self, multiples: Sequence[int]) -> list[float]:
        powers = np.arange(math.floor(math.log10(self.first)), math.ceil(math.log10(self.last)))
        return [x for x in np.outer(10.0**powers, multiples).flat if self.first <= x <= self.last]

    def labelled_ticks(self) -> list[float]:
        """The powers of ten, and round numbers between them if they are few."""
        choices = [self.ticks(multiples) for multiples in ([1], [1, 3], [1, 2, 5])]
        return next((ticks for ticks in choices if len(ticks) >= 3), choices[-1])
