"""Matplotlib figures that a notebook shows without `pyplot` or `%matplotlib`."""

import io

from matplotlib.figure import Figure

from jollycat_agents.printable import printable


class ResultFigure(Figure):
    def _repr_png_(self) -> bytes:
        self.savefig(picture := io.BytesIO(), format="png")
        return picture.getvalue()


def new_figure(width: float, height: float) -> Figure:
    """An empty figure of this size in inches."""
    return ResultFigure(figsize=(width, height), layout="constrained")


def literal(text: object) -> str:
    """Users' text for a label, where Matplotlib would read two $ as mathematics."""
    return printable(text).replace("$", r"\$")
