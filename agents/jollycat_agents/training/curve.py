"""A run's metrics as a picture: along the steps, and at its end by table size."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from jollycat_agents.training.metrics import Metrics

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_LOWEST = 1e-4  # points; the scale of the gains is logarithmic


def as_curve(rows: Sequence[Metrics], by_size: Sequence[Metrics], opponent: str) -> bytes:
    from jollycat_agents.figures import as_png

    return as_png(draw_curve(rows, by_size, opponent))


def draw_curve(rows: Sequence[Metrics], by_size: Sequence[Metrics], opponent: str) -> "Figure":
    from jollycat_agents.figures import ResultFigure

    lines, columns = 1 + bool(by_size), 1 + any(row.gain is not None for row in rows)
    width, height = 10 if columns == 2 else 6, 3.8 * lines
    figure = ResultFigure((width, height), dpi=110)
    # Fixed margins, since a layout engine would draw everything twice at each row.
    margins = {"left": 0.75 / width, "right": 1 - 0.15 / width, "wspace": 0.22, "hspace": 0.32}
    margins |= {"bottom": 0.55 / height, "top": 1 - 0.35 / height}
    panels = figure.subplots(lines, columns, squeeze=False, gridspec_kw=margins)

    steps, players = [row.step / 1e6 for row in rows], rows[0].players
    _draw_rates(panels[0, 0], steps, rows, 0)
    share = f"fair share, {1 / players:.1%}"
    panels[0, 0].axhline(100 / players, color="grey", linestyle="--", label=share)
    title = f"Against {players - 1} \N{MULTIPLICATION SIGN} {opponent}"
    panels[0, 0].set_title(title, parse_math=False)
    panels[0, 0].set_ylabel("games won (%)")
    panels[0, 0].legend(loc="lower right", frameon=False, title=_fit_rates(panels[0, 0], rows))
    if columns == 2:
        _draw_gains(panels[0, 1], steps, rows, f"Gain of a best response at {players} players")
    for panel in panels[0]:
        panel.set(xlabel="million steps", xlim=panels[0, 0].get_xlim())

    if by_size:
        sizes = [row.players for row in by_size]
        _draw_rates(panels[1, 0], sizes, by_size, 1)
        panels[1, 0].axhline(0, color="grey", linestyle="--")
        panels[1, 0].set_title(f"At the end, against {opponent}", parse_math=False)
        panels[1, 0].set_ylabel("points above the fair share")
        if columns == 2:
            _draw_gains(panels[1, 1], sizes, by_size, "Gain at the end")
        for panel in panels[1]:
            panel.set(xlabel="players", xticks=sizes)

    for panel in panels.flat:
        panel.grid(alpha=0.3)
        panel.spines[["top", "right"]].set_visible(False)
    return figure


def _draw_rates(panel: "Axes", places: Sequence[float], rows: Sequence[Metrics], less: int) -> None:
    """With so many fair shares taken off."""
    figures = ([100 * (x - less / row.players) for x in (row.win_rate, *row.ci95)] for row in rows)
    rates, lows, highs = zip(*figures, strict=True)
    panel.plot(places, rates, marker=".", label="win rate")
    if lows != highs:
        panel.fill_between(places, lows, highs, alpha=0.25, label="95% interval")


def _trained(rows: Sequence[Metrics]) -> Sequence[Metrics]:
    """The rows that set a scale. Step 0 lies so far off that it would flatten the others."""
    return [row for row in rows if row.step] or rows


def _fit_rates(panel: "Axes", rows: Sequence[Metrics]) -> str | None:
    """Set the scale, and give in words the first rate if that leaves it out."""
    ends = [100 * end for row in _trained(rows) for end in row.ci95]
    room = max(max(ends) - min(ends), 0.1)
    low, high = panel.set_ylim(min(ends) - 0.6 * room, max(ends) + 0.15 * room)
    panel.ticklabel_format(axis="y", useOffset=False)
    first = rows[0].win_rate
    return None if low <= 100 * first <= high else f"at step 0: {first:.1%}"


def _draw_gains(
    panel: "Axes", places: Sequence[float], rows: Sequence[Metrics], title: str
) -> None:
    line, marks = [], dict[tuple[str, str], list[list[float]]]()
    for place, row in zip(places, rows, strict=True):
        if row.gain is None or row.gain_ci95 is None:
            continue
        figures = [row.gain_ci95[0]] * 3 if row.gain_too_low else [row.gain, *row.gain_ci95]
        line.append([place, *(max(100 * x, _LOWEST) for x in figures)])
        kind = ("sampled, at least", "^") if row.gain_too_low else ("sampled, 95% interval", ".")
        marks.setdefault(("exact", "o") if row.gain_method == "exact" else kind, []).append(
            line[-1]
        )
    at, gains, lows, highs = zip(*line, strict=True)
    panel.semilogy(at, gains, color="tab:red")
    panel.vlines(at, lows, highs, color="tab:red", alpha=0.4, linewidth=3)
    for (label, marker), points in marks.items():
        panel.plot(*list(zip(*points, strict=True))[:2], marker, color="tab:red", label=label)
    # An interval that reaches 0 runs off the panel, and does not squeeze the rest.
    measured = [row for row in rows if row.gain is not None]
    skipped = len(measured) - len(_trained(measured))
    lowest, highest = min(gains), max(highs[skipped:])
    panel.set_ylim(lowest / 4, highest * 3)
    panel.locator_params("y", subs=(1, 3) if highest < 30 * lowest else (1,))
    start = f"at step 0: {'at least ' * bool(measured[0].gain_too_low)}{gains[0]:.3g} points"
    panel.yaxis.set_major_formatter("{x:g}")
    panel.minorticks_off()
    panel.set(title=title, ylabel="points of win rate (lower is better)")
    panel.legend(frameon=False, title=start if gains[0] > highest * 3 else None)
