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


def show(title: str, rows: Iterable[Row]) -> None:
    figures = [Column(name, justify="right") for name in ("ours", "peer", "ratio", "target")]
    table = Table("measure", *figures, box=box.SIMPLE_HEAD)
    for row in rows:
        compared = (f"{row.peer:,.0f}", f"{row.ours / row.peer:.2f}x") if row.peer else ("", "")
        table.add_row(row.measure, f"{row.ours:,.0f}", *compared, _verdict(row))
    Console(width=110, highlight=False).print(title, table, machine.describe(), "", sep="\n")


def _verdict(row: Row) -> str:
    if row.target is None:
        return ""
    met = row.ours / (row.peer or 1) >= row.target
    return f"{row.target:,g}{'x' if row.peer else ''} {'met' if met else 'MISSED'}"
