"""A benchmark's table."""

from collections.abc import Iterable
from dataclasses import dataclass

from rich import box
from rich.console import Console
from rich.table import Column, Table

from benchmarks import machine


@dataclass(frozen=True)
class Row:
    """`target` is the least ratio to the peer or, where there is no peer, the least figure."""

    measure: str
    ours: float
    peer: float | None = None
    target: float | None = None
    at_most: bool = False  # the target is a ceiling instead
    is_wait: bool = False  # the ratio is the peer's to ours

    @property
    def ratio(self) -> float:
        ratio = self.ours / (self.peer or 1)
        return 1 / ratio if self.is_wait else ratio


def show(title: str, rows: Iterable[Row]) -> None:
    figures = [Column(name, justify="right") for name in ("ours", "peer", "ratio", "target")]
    table = Table("measure", *figures, box=box.SIMPLE_HEAD)
    for row in rows:
        compared = (_figure(row.peer), f"{row.ratio:.2f}x") if row.peer else ("", "")
        table.add_row(row.measure, _figure(row.ours), *compared, _verdict(row))
    Console(width=110, highlight=False).print(title, table, machine.describe(), "", sep="\n")


def in_points(value: float, interval: tuple[float, float], places: int) -> str:
    text = f"{100 * value:.{places}f}"
    if interval[0] == interval[1]:
        return f"{text} (exact)"
    return f"{text} ({100 * interval[0]:.{places}f} to {100 * interval[1]:.{places}f})"


def _figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def _verdict(row: Row) -> str:
    if row.target is None:
        return ""
    met = row.ratio <= row.target if row.at_most else row.ratio >= row.target
    return f"{row.target:,g}{'x' if row.peer else ''} {'met' if met else 'MISSED'}"
