"""Matplotlib figures that a notebook shows without `pyplot` or `%matplotlib`."""

import io
from collections.abc import Sequence
from textwrap import fill
from typing import NamedTuple

from matplotlib.figure import Figure

from jollycat_agents.percentages import places_for
from jollycat_agents.printable import printable

_LONGEST_LABEL = 40


class ResultFigure(Figure):
    def _repr_png_(self) -> bytes:
        return as_png(self)


def as_png(figure: Figure) -> bytes:
    figure.savefig(picture := io.BytesIO(), format="png")
    return picture.getvalue()


def new_figure(width: float, height: float) -> Figure:
    """An empty figure of this size in inches."""
    return ResultFigure(figsize=(width, height), layout="constrained")


def literal(text: object) -> str:
    """Users' text for a label, where Matplotlib would read two $ as mathematics."""
    return printable(text).replace("$", r"\$")


class Dot(NamedTuple):
    """A fraction. An exact one has no interval, or one of no width."""

    label: str
    value: float
    ci95: Sequence[float] | None = None
    at_least: bool = False


def dot_plot(
    title: str, dots: Sequence[Dot], *, fair_share: float | None = None, in_points: bool = False
) -> Figure:
    """A row for each win rate, or `in_points` for each gain, with its interval and its number."""
    lines = fill(literal(title), 80, max_lines=3)
    figure = new_figure(7.5, 1.3 + 0.2 * lines.count("\n") + 0.3 * len(dots))
    figure.suptitle(lines, fontsize=11)
    panel, numbers = figure.subplots(), []
    for row, dot in enumerate(dots):
        low, high = (dot.value,) * 2 if dot.at_least or not dot.ci95 else dot.ci95
        panel.hlines(row, 100 * low, 100 * high, color="tab:blue", alpha=0.4, linewidth=5)
        panel.plot(100 * dot.value, row, ">" if dot.at_least else "o", color="tab:blue")
        places = min(places_for((low, high)), 3)
        number = f"{100 * dot.value:.{places}f}{'' if in_points else '%'}"
        interval = f" ({100 * low:.{places}f} to {100 * high:.{places}f})"
        numbers.append("at least " * dot.at_least + number + interval * (low < high))
    if fair_share is not None:
        panel.axvline(100 * fair_share, color="grey", linestyle="--")
    if in_points:
        panel.axvline(0, color="grey")
    rows = range(len(dots))
    panel.set_yticks(rows, [literal(_shortened(dot.label)) for dot in dots])
    panel.secondary_yaxis("right").set_yticks(rows, numbers)
    unit = "gain in points (lower is better)" if in_points else "games won (%)"
    keys = [unit, "bars are 95% intervals" * any("(" in number for number in numbers)]
    keys.append("dashed: fair share" * (fair_share is not None))
    panel.set(xlabel="; ".join(filter(None, keys)), ylim=(len(dots) - 0.4, -0.6))
    panel.ticklabel_format(axis="x", useOffset=False)
    panel.locator_params("x", nbins=6)
    panel.grid(alpha=0.3)
    return figure


def _shortened(label: str) -> str:
    """Both ends are kept, since runs' paths differ at the end and other names at the start."""
    half = _LONGEST_LABEL // 2
    return label if len(label) <= _LONGEST_LABEL else f"{label[: half - 1]}…{label[-half:]}"
