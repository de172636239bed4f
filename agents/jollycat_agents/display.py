"""How a result shows itself: as text, as HTML in a notebook, as a data frame and as a figure.

A result inherits from `Displayed`, and describes itself once:

    @dataclass(frozen=True)
    class Race(Displayed):
        times: dict[str, float]

        def parts(self) -> Iterator[Part]:
            yield f"{len(self.times)} ran."
            yield Table(["Name", "Seconds"], [[name, f"{t:.1f}"] for name, t in self.times.items()])

        def records(self) -> list[dict[str, Any]]:
            return [{"name": name, "seconds": t} for name, t in self.times.items()]

        def plot(self) -> "Figure":
            from jollycat_agents.figures import new_figure  # Matplotlib is slow to import
            ...

`print(result)` and a notebook's cell then show those parts, and the command calls
`write(result.parts())`. Users' text goes in as it is: each form escapes it.
"""

import html
import io
import sys
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TextIO, TypeAlias

from jollycat_agents import extras
from jollycat_agents.printable import printable

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from pandas import DataFrame

_NAME, _FIGURE = "text-align: left", "text-align: right; padding-left: 1.5em"  # styles of cells


@dataclass(frozen=True)
class Table:
    """Its first column is set to the left, and the others to the right."""

    headings: Sequence[str]
    rows: Sequence[Sequence[object]]


@dataclass(frozen=True)
class Aligned:
    """Lines whose spaces matter."""

    lines: Sequence[str]


Part: TypeAlias = str | Table | Aligned  # a string is one line


class Displayed(ABC):
    @abstractmethod
    def parts(self) -> Iterable[Part]:
        """What the command prints."""

    @abstractmethod
    def records(self) -> list[dict[str, Any]]:
        """The rows of `to_frame`, with plain numbers."""

    @abstractmethod
    def plot(self) -> "Figure":
        """A Matplotlib figure, which a notebook shows and `savefig` writes."""

    def to_frame(self) -> "DataFrame":
        """The figures as a pandas data frame. Win rates and gains are fractions."""
        extras.require("frames", "to_frame()")
        import pandas

        return pandas.DataFrame(self.records())

    def __str__(self) -> str:
        write(self.parts(), text := io.StringIO())
        return text.getvalue().removesuffix("\n")

    def __init_subclass__(cls) -> None:
        # IPython prefers a dataclass's own `__repr__` to a `_repr_pretty_` that it inherits.
        cls._repr_pretty_ = lambda self, printer, _: printer.text(str(self))  # type: ignore[attr-defined]

    def _repr_html_(self) -> str:
        # The classes keep a notebook from reading what stands between two $ as mathematics.
        body = "\n".join(_as_html(part) for part in self.parts() if part)
        return f'<div class="tex2jax_ignore mathjax_ignore">\n{body}\n</div>'


def record(**values: Any) -> dict[str, Any]:
    """A row for `records`. Each `ci95` becomes two columns, and other collections are left out."""
    row = {}
    for name, value in values.items():
        if name.endswith("ci95"):
            row[f"{name}_low"], row[f"{name}_high"] = value or (None, None)
        elif not isinstance(value, tuple | dict):
            row[name] = value
    return row


def write(parts: Iterable[Part], stream: TextIO | None = None) -> None:
    """As text, by default to standard output."""
    stream = stream or sys.stdout
    for part in parts:
        if isinstance(part, Table):
            _write_table(part, stream)
        else:
            for line in part.lines if isinstance(part, Aligned) else [part]:
                print(printable(line), file=stream)


def _write_table(table: Table, stream: TextIO) -> None:
    import rich.table
    from rich import box
    from rich.console import Console
    from rich.text import Text

    drawn = rich.table.Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for column, heading in enumerate(table.headings):
        justify: Any = "right" if column else "left"
        drawn.add_column(Text(printable(heading)), justify=justify, overflow="fold")
    for row in table.rows:
        drawn.add_row(*(Text(printable(cell)) for cell in row))
    live = stream.isatty()
    width = None if live else 200
    Console(file=stream, width=width, force_terminal=live, force_jupyter=False).print(drawn)


def _as_html(part: Part) -> str:
    if isinstance(part, str):
        return f"<p>{_escaped(part)}</p>"
    if isinstance(part, Aligned):
        return "<pre>" + "\n".join(map(_escaped, part.lines)) + "</pre>"
    rows = "\n".join(_html_row("td", row) for row in part.rows)
    head = _html_row("th", part.headings)
    return f"<table>\n<thead>{head}</thead>\n<tbody>\n{rows}\n</tbody>\n</table>"


def _html_row(tag: str, cells: Sequence[object]) -> str:
    row = "".join(
        f'<{tag} style="{_FIGURE if column else _NAME}">{_escaped(cell)}</{tag}>'
        for column, cell in enumerate(cells)
    )
    return f"<tr>{row}</tr>"


def _escaped(text: object) -> str:
    return html.escape(printable(text))
