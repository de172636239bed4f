"""One panel of a benchmark's figure: a line for each method, with its interval over seeds."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.path import Path

from jollycat_agents.benchmarking.report.log_axis import LogAxis
from jollycat_agents.benchmarking.results import Mean, Method

_ARROW = Path([(0, 0), (0, 1), (-0.2, 0.7), (0, 1), (0.2, 0.7), (0, 1)])  # rises from its point
AT_LEAST: dict[str, Any] = {"marker": _ARROW, "ms": 17, "mew": 0.6, "mfc": "none", "linestyle": ""}
_MOST_MARKERS = 10
_Stretch = list[tuple[int | None, Mean]]


@dataclass(frozen=True)
class Curve:
    """A `quiet` one has bars for its intervals, where the others have a band."""

    method: Method
    label: str
    style: dict[str, Any]
    quiet: bool = False

    def means(self, score: str) -> list[Mean | None]:
        return [getattr(point, score) for point in self.method.curve]


def draw_gains(panel: Axes, curves: Sequence[Curve], across: LogAxis) -> LogAxis:
    means = [mean for curve in curves for mean in curve.means("gain") if mean]
    ends = [100 * end for mean in means if mean.ci95 for end in _ends(mean)]
    up = LogAxis.around([100 * mean.value for mean in means], ends)
    for curve in curves:
        _draw_curve(panel, curve, "gain", across, up.place)
    up.apply(panel, "y", "{:g}".format)
    if not means:
        panel.text(
            0.5, 0.5, "No step has every seed's gain", ha="center", transform=panel.transAxes
        )
    return up


def draw_win_rates(panel: Axes, curves: Sequence[Curve], across: LogAxis) -> None:
    for curve in curves:
        _draw_curve(panel, curve, "win_rate", across, float)


def _draw_curve(
    panel: Axes, curve: Curve, score: str, across: LogAxis, height: Callable[[float], float]
) -> None:
    colour = curve.style["color"]
    for stretch in _stretches(curve, score):
        places = [across.place(steps) for steps, _ in stretch if steps is not None]
        marked = np.linspace(0, len(places) - 1, min(len(places), _MOST_MARKERS)).round()
        if not places:  # a single agent is level from edge to edge
            places, marked = list(np.geomspace(*across.limits, 7)), np.array([1, 3, 5])
            stretch = stretch * len(places)
        figures = [(mean.value, *_ends(mean)) for _, mean in stretch]
        values, lows, highs = np.array([[height(100 * x) for x in row] for row in figures]).T
        panel.plot(places, values, markevery=marked.astype(int), label=curve.label, **curve.style)
        if curve.quiet or len(places) == 1:
            panel.vlines(places, lows, highs, color=colour, linewidth=0.7, zorder=2)
        elif curve.method.seeds > 1:
            panel.fill_between(places, lows, highs, color=colour, alpha=0.17, linewidth=0)
        if bounds := [k for k, (_, mean) in enumerate(stretch) if mean.at_least]:
            panel.plot(np.take(places, bounds), values[bounds], color=colour, **AT_LEAST)


def _ends(mean: Mean) -> tuple[float, float]:
    """Above a lower bound the interval is open, which its arrow shows."""
    low, high = mean.ci95 or (math.nan, math.nan)
    return low, mean.value if mean.at_least and mean.ci95 else high


def _stretches(curve: Curve, score: str) -> list[_Stretch]:
    """Points that a line may join. None crosses a missing mean, or the break after step 0."""
    stretches: list[_Stretch] = [[]]
    for point, mean in zip(curve.method.curve, curve.means(score), strict=True):
        if mean:
            stretches[-1].append((point.steps, mean))
        if not mean or not point.steps:
            stretches.append([])
    return [stretch for stretch in stretches if stretch]
