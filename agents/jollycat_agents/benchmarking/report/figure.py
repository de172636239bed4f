"""The figure of a benchmark: each method's gain against its steps."""

import io
import math
import textwrap
from collections.abc import Callable, Sequence
from typing import Any

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.legend import Legend
from matplotlib.lines import Line2D
from matplotlib.patheffects import Normal
from matplotlib.text import Text
from matplotlib.ticker import EngFormatter

from jollycat_agents.benchmarking.report.curves import AT_LEAST, Curve, draw_gains, draw_win_rates
from jollycat_agents.benchmarking.report.fonts import fonts_for, needs_other_font
from jollycat_agents.benchmarking.report.log_axis import LogAxis
from jollycat_agents.benchmarking.report.tables import has_memory, marked_name, marks
from jollycat_agents.benchmarking.results import Benchmark
from jollycat_agents.figures import new_figure
from jollycat_agents.printable import printable

# Okabe and Ito's colours, for colour-blind readers. Markers and dashes tell lines apart in grey.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#000000", "#E69F00", "#56B4E9")
_MARKERS = "osD^vP*X<>hp"
_DASHES = ("-", (0, (4, 1.2)), (0, (1, 1)), (0, (5, 1, 1, 1)), (0, (2.5, 2)))
_GREY, _DARK_GREY = "#8c8c8c", "#4d4d4d"
_QUIET = {
    "color": _GREY,
    "linestyle": "-",
    "linewidth": 0.6,
    "markerfacecolor": "white",
    "markeredgecolor": _DARK_GREY,
    "markeredgewidth": 0.6,
    "zorder": 2.5,
}
_COLUMN, _PAGE, _PANEL_HEIGHT, _EDGE = 3.4, 6.6, 1.9, 0.04  # inches
_NOTE_LETTERS = 150  # in a line
_STYLE: dict[Any, Any] = {
    "figure.dpi": 170,
    "font.size": 8,
    "text.parse_math": False,
    "axes.axisbelow": True,
    "axes.grid": True,
    "axes.linewidth": 0.6,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "grid.color": "#e8e8e8",
    "grid.linewidth": 0.5,
}


def picture(result: Benchmark, kind: str) -> bytes:
    """As `png` or `pdf`, with no date, so that the same result gives the same bytes."""
    file = io.BytesIO()
    with matplotlib.style.context(["default", {"pdf.fonttype": 42}]):  # TrueType
        metadata = {"CreationDate": None} if kind == "pdf" else None
        draw(result).savefig(file, format=kind, dpi=300, metadata=metadata)
    return file.getvalue()


def draw(result: Benchmark) -> Figure:
    """A column of a paper wide. With no methods, the baselines alone, a page wide."""
    families, lacking = fonts_for(printable(" ".join(result.methods)))
    escapes = {ord(c): c.encode("unicode_escape").decode() for c in lacking}
    with matplotlib.style.context(["default", _STYLE, {"font.family": families}]):
        if not result.methods:
            return _baselines_alone(result)
        return _comparison(result, lambda name: printable(name).translate(escapes))


def _comparison(result: Benchmark, shown: Callable[[str], str]) -> Figure:
    methods = [
        Curve(each, shown(each.name), _style(k)) for k, each in enumerate(result.methods.values())
    ]
    baselines = [
        Curve(each, marked_name(result, each), _style(k) | _QUIET, quiet=True)
        for k, each in enumerate(result.baselines.values())
    ]
    curves = methods + baselines
    gains = [mean for curve in curves for mean in curve.means("gain") if mean]
    with_rates = any(has_memory(each) for each in result.methods.values())
    with_gains = bool(gains) or not with_rates

    figure = new_figure(_COLUMN, 0.5 + _PANEL_HEIGHT * (with_gains + with_rates))
    panels = list(figure.subplots(with_gains + with_rates, sharex=True, squeeze=False)[:, 0])
    across = _lay_out_steps(panels, curves)
    if with_gains:
        draw_gains(panels[0], curves, across)
        panels[0].set_ylabel(f"Gain at {result.players} players (points)")
    if with_rates:
        draw_win_rates(panels[-1], curves, across)
        panels[-1].set_ylabel("Win rate against\npopulation:test (%)")
    legend = _add_legend(figure, methods, baselines, has_bounds=any(m.at_least for m in gains))
    _make_room(figure, legend)
    return figure


def _baselines_alone(result: Benchmark) -> Figure:
    bold = {"linestyle": "-", "linewidth": 1.8, "markersize": 4.5}
    curves = [
        Curve(each, marked_name(result, each), _style(k) | bold)
        for k, each in enumerate(result.baselines.values())
    ]
    figure = new_figure(_PAGE, 3.2)
    panel = figure.subplots()
    across = _lay_out_steps([panel], curves)
    up = draw_gains(panel, curves, across)
    panel.set_ylabel("Gain (points), lower is better")
    title = f"What a best response gains against each learner, at {result.players} players"
    panel.set_title(title, loc="left", fontsize=9.5, fontweight="bold")
    _name_line_ends(panel, curves, up)
    _make_room(figure, _add_notes(figure, result))
    return figure


def _style(k: int) -> dict[str, Any]:
    return {
        "color": _COLOURS[k % len(_COLOURS)],
        "marker": _MARKERS[k % len(_MARKERS)],
        "linestyle": _DASHES[k % len(_DASHES)],
        "linewidth": 1.3,
        "markersize": 3.2,
        "zorder": 3,
    }


def _lay_out_steps(panels: Sequence[Axes], curves: Sequence[Curve]) -> LogAxis:
    points = [point for curve in curves for point in curve.method.curve]
    steps = [point.steps for point in points if point.steps is not None]
    across = LogAxis.around(steps)
    for panel in panels:
        across.apply(panel, "x", EngFormatter(sep=""))
        panel.tick_params(which="both", width=0.6, labelsize=7)
    if steps:
        panels[-1].set_xlabel("Steps (decisions)")
    else:
        panels[-1].set_xticks([])
        panels[-1].set_xticks([], minor=True)
    return across


def _add_legend(
    figure: Figure, methods: Sequence[Curve], baselines: Sequence[Curve], *, has_bounds: bool
) -> Legend:
    entries = [(Line2D([], [], **curve.style), curve.label) for curve in methods]
    if has_bounds:
        arrow = Line2D([], [], color="black", **AT_LEAST)
        arrow.set_markersize(11)
        entries.append((arrow, "at least"))
    blank = (Line2D([], [], linestyle=""), "")
    entries += [blank] * (len(baselines) - len(entries))  # the baselines get a column of their own
    entries += [(Line2D([], [], **curve.style), curve.label) for curve in baselines]
    legend = figure.legend(
        [line for line, _ in entries],
        [textwrap.fill(label, 22) for _, label in entries],
        loc="lower center",
        borderaxespad=0,
        ncols=2,
        frameon=False,
        fontsize=7,
        handlelength=2.6,
        labelspacing=0.3,
        columnspacing=1,
    )
    for text in legend.get_texts():
        if needs_other_font(text.get_text()):
            text.set_path_effects([Normal()])  # outlines: an OpenType font would spoil the PDF
    return legend


def _add_notes(figure: Figure, result: Benchmark) -> Text:
    """For a figure that stands without the tables, which have these notes."""
    notes = [
        "Lines are means over seeds, and bands their 95% intervals. Each learner was tuned.",
        *(textwrap.fill(f"{mark} {note}", _NOTE_LETTERS) for note, mark in marks(result).items()),
    ]
    return figure.text(0.006, 0.01, "\n".join(notes), va="bottom", size=6, color=_DARK_GREY)


def _make_room(figure: Figure, under: Legend | Text) -> None:
    """The figure grows by what stands under its panels, so that they keep their size."""
    height, below = figure.get_figheight(), _EDGE + under.get_window_extent().height / figure.dpi
    figure.set_figheight(height + below)
    share = below / (height + below)
    figure.set_layout_engine("constrained", rect=(0, share, 1, 1 - share))


def _name_line_ends(panel: Axes, curves: Sequence[Curve], up: LogAxis) -> None:
    """Each name beside its line's last gain, moved up where it would cover the one below."""
    low, high = up.limits
    ends = [(100 * gain, curve) for curve in curves if (gain := curve.method.gain) is not None]
    height = -math.inf
    for gain, curve in sorted(ends, key=lambda end: end[0]):
        height = max(math.log(up.place(gain) / low, high / low), height + 0.06)
        label = f"{curve.label}  {gain:#.2g}".removesuffix(".")
        panel.text(
            1, height, label, color=curve.style["color"], va="center", transform=panel.transAxes
        )
