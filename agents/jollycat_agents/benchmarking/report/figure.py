"""The figure of a benchmark: each method's gain against its steps, one column of a paper wide."""

import io
import math
import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter, NullFormatter

from jollycat_agents.benchmarking.report.fonts import fonts_for
from jollycat_agents.benchmarking.report.log_axis import LogAxis
from jollycat_agents.benchmarking.report.tables import has_memory, marked_name
from jollycat_agents.benchmarking.results import Benchmark, Mean, Method
from jollycat_agents.printable import printable

# Okabe and Ito's colours, for colour-blind readers. Markers and dashes tell lines apart in grey.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#000000", "#E69F00", "#56B4E9")
_MARKERS = "osD^vP*X<>hp"
_DASHES = ("-", (0, (4, 1.2)), (0, (1, 1)), (0, (5, 1, 1, 1)), (0, (2.5, 2)))
_GREY, _DARK_GREY = "#8c8c8c", "#555555"
_COLUMN, _PAGE = 3.4, 6.4  # inches
_MOST_MARKERS = 10
_STYLE = {
    "font.size": 8,
    "legend.fontsize": 7,
    "text.parse_math": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "pdf.fonttype": 42,  # TrueType: publishers refuse Type 3
}


@dataclass(frozen=True)
class _Curve:
    method: Method
    label: str
    style: dict[str, Any]
    is_baseline: bool


def picture(result: Benchmark, kind: str) -> bytes:
    """As `png` or `pdf`, with no date, so that the same result gives the same bytes."""
    file = io.BytesIO()
    with matplotlib.style.context(["default", _STYLE]):
        metadata = {"CreationDate": None} if kind == "pdf" else None
        draw(result).savefig(file, format=kind, dpi=300, metadata=metadata)
    return file.getvalue()


def draw(result: Benchmark) -> Figure:
    """With no methods, the baselines alone, a page wide."""
    names = [*result.methods, *result.baselines]
    families, lacking = fonts_for(printable(" ".join(names)))
    escapes = {ord(c): c.encode("unicode_escape").decode() for c in lacking}
    curves = _curves(result, lambda name: printable(name).translate(escapes))
    with matplotlib.style.context(["default", _STYLE, {"font.family": families}]):
        scores = ["gain", *["win_rate"] * any(has_memory(each.method) for each in curves)]
        figure = Figure((_COLUMN, 0.5 + 1.9 * len(scores)), dpi=200, layout="constrained")
        panels = figure.subplots(len(scores), sharex=True, squeeze=False)[:, 0]
        steps = [p.steps for each in curves for p in each.method.curve if p.steps is not None]
        across = LogAxis.around(steps)
        for panel, score in zip(panels, scores, strict=True):
            _draw_panel(panel, curves, score, across)
        panels[0].set_ylabel(f"Gain at {result.players} players (points)")
        panels[-1].set_xlabel("Steps (decisions)")
        _set_log(panels[-1], panels[-1].xaxis, across, EngFormatter(sep=""))
        _add_legend(figure, curves)
    return figure


def _curves(result: Benchmark, shown: Callable[[str], str]) -> list[_Curve]:
    def style(k: int) -> dict[str, Any]:
        return {
            "color": _COLOURS[k % len(_COLOURS)],
            "marker": _MARKERS[k % len(_MARKERS)],
            "linestyle": _DASHES[k % len(_DASHES)],
            "linewidth": 1.3,
            "markersize": 3.2,
            "zorder": 3,
        }

    quiet = {"color": _GREY, "linestyle": "-", "linewidth": 0.6, "zorder": 2}
    quiet |= {"markerfacecolor": "white", "markeredgewidth": 0.6, "markeredgecolor": _DARK_GREY}
    return [
        _Curve(each, shown(each.name), style(k), False)
        for k, each in enumerate(result.methods.values())
    ] + [
        _Curve(each, shown(marked_name(result, each)), style(k) | quiet, True)
        for k, each in enumerate(result.baselines.values())
    ]


def _draw_panel(panel: Axes, curves: Sequence[_Curve], score: str, across: LogAxis) -> None:
    means = [[getattr(point, score) for point in each.method.curve] for each in curves]
    found: list[Mean] = [mean for row in means for mean in row if mean]
    up = LogAxis.around(
        [100 * mean.value for mean in found], [100 * x for mean in found for x in mean.ci95 or ()]
    )
    for curve, row in zip(curves, means, strict=True):
        _draw_curve(panel, curve, row, across, up.place if score == "gain" else float)
    if score == "gain":
        _set_log(panel, panel.yaxis, up, "{:g}".format)
    else:
        panel.set_ylabel("Win rate against\npopulation:test (%)")
    panel.grid(color="#e6e6e6", linewidth=0.5)
    panel.set_axisbelow(True)
    panel.tick_params(which="both", width=0.6, labelsize=7)


def _draw_curve(
    panel: Axes,
    curve: _Curve,
    means: Sequence[Mean | None],
    across: LogAxis,
    height: Callable[[float], float],
) -> None:
    colour = curve.style["color"]
    for stretch in _stretches(curve.method, means):
        places = [across.place(steps) for steps, _ in stretch if steps is not None]
        if not places:
            places, stretch = list(np.geomspace(*across.limits, 7)), stretch * 7
        figures = [(m.value, *(m.ci95 or (math.nan, math.nan))) for _, m in stretch]
        values, lows, highs = zip(*([height(100 * x) for x in row] for row in figures), strict=True)
        every = math.ceil(len(places) / _MOST_MARKERS)
        panel.plot(places, values, markevery=every, label=curve.label, **curve.style)
        if curve.is_baseline or len(places) == 1:
            panel.vlines(places, lows, highs, color=colour, linewidth=0.7, zorder=2)
        else:
            panel.fill_between(places, lows, highs, color=colour, alpha=0.17, linewidth=0)


def _stretches(method: Method, means: Sequence[Mean | None]) -> list[list[tuple[int | None, Mean]]]:
    """Points that a line may join. None crosses a missing mean, or the break after step 0."""
    stretches: list[list[tuple[int | None, Mean]]] = [[]]
    for point, mean in zip(method.curve, means, strict=True):
        if mean:
            stretches[-1].append((point.steps, mean))
        if not mean or not point.steps:
            stretches.append([])
    return [stretch for stretch in stretches if stretch]


def _set_log(panel: Axes, axis: Axis, scale: LogAxis, label: Callable[[float], str]) -> None:
    name = "x" if axis is panel.xaxis else "y"
    panel.set(**{f"{name}scale": "log"})
    labels = {tick: label(tick) for tick in scale.labelled_ticks()}
    if scale.zero:
        labels[scale.zero] = "0"
    axis.set_ticks(list(labels), list(labels.values()))
    axis.set_ticks(scale.ticks(range(1, 10)), minor=True)
    axis.set_minor_formatter(NullFormatter())
    panel.set(**{f"{name}lim": scale.limits})


def _add_legend(figure: Figure, curves: Sequence[_Curve]) -> None:
    handles = [Line2D([], [], **each.style) for each in curves]
    labels = [textwrap.fill(each.label, 24) for each in curves]
    legend = figure.legend(handles, labels, loc="outside lower center", ncols=2, frameon=False)
    figure.set_figheight(figure.get_figheight() + legend.get_window_extent().height / figure.dpi)
