"""The geometry and the colours of the page's bars, its map and its strategy charts."""

import math
from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass

from jollycat_agents.leaderboards.report.columns import Column, Figure
from jollycat_agents.leaderboards.results import Rate, Standing

# Points from the fair share at which the map's colour deepens. Good entries differ by tenths of
# a point, and a broken one by tens.
SHADE_EDGES = (0.1, 0.3, 1, 3, 10)
# Points between two chances of exchanging at which a chart marks the cell, and then more heavily.
MARK_EDGES = (5, 25, 75)
_FILLS = 20
# The page's security policy allows no style attribute, so each height has a class.
FILL_STYLE = "".join(f".p{k} {{ --fill: {k / _FILLS:.0%}; }}\n" for k in range(_FILLS + 1))


@dataclass(frozen=True)
class Axis:
    """What all the bars share. They start at `base`: the fair share, or no gain."""

    low: float
    high: float
    base: float
    ticks: dict[float, str]

    @staticmethod
    def of(column: Column, fair_share: float) -> "Axis":
        base = 0 if column.in_points else fair_share
        figures = column.figures.values()
        ends = [base, *(end for each in figures for end in (each.value, *(each.ci95 or ())))]
        margin = max((max(ends) - min(ends)) / 25, 1e-5)
        low, high = min(ends) - margin, max(ends) + margin
        power = 10.0 ** math.floor(math.log10((high - low) / 5))
        step = next(k * power for k in (1, 2, 5, 10) if k * power >= (high - low) / 5)
        marks = (k * step for k in range(math.ceil(low / step), math.floor(high / step) + 1))
        unit = "" if column.in_points else "%"
        return Axis(low, high, base, {mark: f"{100 * mark:g}{unit}" for mark in marks})

    def at(self, value: float) -> str:
        return f"{(value - self.low) / (self.high - self.low):.2%}"


def side(column: Column, base: float, figure: Figure) -> str:
    """A bar's class. Only a difference that the games show gets a colour."""
    low, high = figure.ci95 or (figure.value, figure.value)
    if low <= base <= high:
        return "level"
    return "better" if (figure.value > base) != column.lowest_first else "worse"


def shade(fair_share: float, rate: Rate) -> str:
    """A cell's class in the map, by the same rule."""
    low, high = rate.ci95
    if low <= fair_share <= high:
        return "even"
    lead = 100 * (rate.win_rate - fair_share)
    return f"{'up' if lead > 0 else 'down'}{bisect(SHADE_EDGES, abs(lead))}"


def worst_opponent(entry: Standing, ranked: Sequence[Standing]) -> int:
    """The column of the map in which the entry wins least."""
    duels = entry.head_to_head or {}
    rates = [duels[each.name].win_rate if each.name in duels else math.inf for each in ranked]
    return rates.index(min(rates))


def signed_points(difference: float) -> str:
    points = 100 * difference
    return f"{points:+z.{2 if abs(points) < 0.995 else 1}f}".replace("-", "\N{MINUS SIGN}")


def is_mixed(chance: float) -> bool:
    return 0 < round(100 * chance) < 100


def fill(chance: float) -> int:
    """Mixed play is never drawn as an empty cell or a full one."""
    level = round(_FILLS * chance)
    return min(max(level, 1), _FILLS - 1) if is_mixed(chance) else level


def differences(
    chart: Sequence[Sequence[float]], leader: Sequence[Sequence[float]]
) -> list[list[float]]:
    """In points, cell by cell."""
    return [
        [round(100 * abs(own - other), 4) for own, other in zip(*rows, strict=True)]
        for rows in zip(chart, leader, strict=True)
    ]


def cell_classes(chance: float, difference: float) -> str:
    """A chart cell's fill and the weight of its mark. An empty, unmarked cell needs neither."""
    levels = {"p": fill(chance), "mark": bisect(MARK_EDGES, difference)}
    return " ".join(f"{kind}{level}" for kind, level in levels.items() if level)
