"""A logarithmic axis that has a place for 0, beyond a break."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from matplotlib.axes import Axes
from matplotlib.ticker import NullFormatter

_ZERO = 1e-7  # what lies below is an exact 0 with its rounding error
_LEAST_RANGE = 5  # as a ratio; it holds two labels


@dataclass(frozen=True)
class LogAxis:
    """The scale runs from `first` to `last`. If 0 must be shown, it stands before, at `zero`."""

    first: float
    last: float
    zero: float | None

    @classmethod
    def around(cls, values: Sequence[float], ends: Sequence[float] = ()) -> "LogAxis":
        """Intervals' `ends` that lie far out run off the axis, and do not squeeze the rest."""
        positive = [x for x in values if x > _ZERO] or [1.0]
        low, high = min(positive), max(positive)
        shown = [low, high, *(x for x in ends if low / 4 < x < high * 4)]
        low, high = min(shown), max(shown)
        margin = max((high / low) ** 0.05, math.sqrt(_LEAST_RANGE * low / high))
        first, last = low / margin, high * margin
        has_zero = any(x <= _ZERO for x in values)
        return cls(first, last, first / (last / first) ** 0.08 if has_zero else None)

    @property
    def limits(self) -> tuple[float, float]:
        return self.zero * math.sqrt(self.zero / self.first) if self.zero else self.first, self.last

    def place(self, value: float) -> float:
        """Without a place for 0, what lies there is put out of sight."""
        return (self.zero or self.first / 100) if value <= _ZERO else value

    def apply(self, panel: Axes, name: Literal["x", "y"], label: Callable[[float], str]) -> None:
        # The powers of ten, and round numbers between them if they are few.
        choices = [self._ticks(multiples) for multiples in ([1], [1, 3], [1, 2, 5])]
        ticks = next((ticks for ticks in choices if len(ticks) >= 3), choices[-1])
        labels = {tick: label(tick) for tick in ticks}
        if self.zero:
            labels[self.zero] = "0"
            self._mark_break(panel, name, math.sqrt(self.zero * self.first))
        panel.set(**{f"{name}scale": "log"})
        axis = panel.xaxis if name == "x" else panel.yaxis
        axis.set_ticks(list(labels), list(labels.values()))
        axis.set_ticks(self._ticks(range(1, 10)), minor=True)
        axis.set_minor_formatter(NullFormatter())
        panel.set(**{f"{name}lim": self.limits})

    def _ticks(self, multiples: Sequence[int]) -> list[float]:
        powers = range(math.floor(math.log10(self.first)), math.ceil(math.log10(self.last)))
        ticks = [multiple * 10.0**power for power in powers for multiple in multiples]
        return [tick for tick in ticks if self.first <= tick <= self.last]

    @staticmethod
    def _mark_break(panel: Axes, name: str, place: float) -> None:
        on_x = name == "x"
        sign = panel.text(
            place if on_x else 0,
            0 if on_x else place,
            "//",
            transform=panel.get_xaxis_transform() if on_x else panel.get_yaxis_transform(),
            rotation=0 if on_x else 90,
            ha="center",
            va="center",
        )
        sign.set_bbox({"facecolor": "white", "linewidth": 0, "pad": 0})
