"""Standard output: JSON, or tables in which users' text stays text."""

import json
import math
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from dataclasses import asdict
from typing import Any, TypeVar

from jollycat_agents.printable import printable

Result = TypeVar("Result")
PARTIAL = "These figures are partial: the games were stopped before the end."
ADJUSTED = "Adjusted means that the luck of the cards was measured and taken out."
HIDDEN_STATE = (
    "An agent's answers change between calls (hidden state, or dice of its own), so it played one "
    "game at a time. No seed repeats such games."
)


@contextmanager
def results_only() -> Iterator[None]:
    """While agents run, send whatever they print to standard error."""
    sys.stdout.flush()
    kept = os.dup(1)
    if not sys.stdout.isatty():  # on Windows, a console's stream raises if its descriptor moves
        os.dup2(2, 1)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        os.dup2(kept, 1)
        os.close(kept)


def run_and_show(run: Callable[[], Result], show: Callable[[Result], None]) -> None:
    """If the work is stopped, show the figures of its games so far."""
    try:
        with results_only():
            result = run()
    except BaseException as error:
        if (partial := getattr(error, "partial", None)) is not None:
            show(partial)
        raise
    show(result)


def say_illegal(name: str, illegal: int, decisions: int | None) -> None:
    if illegal:
        say(f"{illegal:,} of {name}'s {decisions:,} actions were forbidden, and counted as keep.")


def print_json(result: Any, without: str | None = None) -> None:
    content = {name: value for name, value in vars(result).items() if name != without}
    print(json.dumps(content, indent=2, default=asdict))


def say(text: str) -> None:
    print(printable(text))


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for column, heading in enumerate(headings):
        table.add_column(heading, justify="right" if column else "left", overflow="fold")
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    Console(width=None if sys.stdout.isatty() else 200).print(table)


def span(interval: Sequence[float], places: int = 2) -> str:
    return f"{interval[0]:.{places}%} to {interval[1]:.{places}%}"


def places_for(interval: Sequence[float]) -> int:
    """Decimal places of a percentage, enough to show this interval."""
    width = interval[1] - interval[0]
    return min(max(2, math.ceil(-math.log10(width) - 1)), 6) if width > 0 else 4


def cut_short(share: float) -> str:
    return f"{share:.2%}" if share >= 5e-5 or not share else "under 0.01%"


def times(saving: float | None) -> str:
    return "" if saving is None else f"{saving:,.{int(saving < 10)}f}"


def points(fraction: float) -> str:
    return f"{100 * fraction:.3f} points"
