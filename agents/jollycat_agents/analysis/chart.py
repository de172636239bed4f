"""The picture of two strategies side by side: position by card."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure

from jollycat_agents.figures import ResultFigure
from jollycat_agents.printable import printable
from jollycat_agents.solver.mistakes import Chart


def draw_charts(charts: Sequence[tuple[str, Chart]]) -> Figure:
    positions, ranks = np.shape(np.array(charts[0][1].untouched, float))
    size = (max(ranks, 11) * 0.42 * len(charts) + 1.2, positions * 0.8 + 2.2)
    figure = ResultFigure(size, dpi=110, layout="constrained")
    figure.suptitle("How often it trades or draws (%), while everyone is in")
    panels = figure.subplots(2, len(charts), sharex=True, sharey=True, squeeze=False)
    for (name, chart), column in zip(charts, panels.T, strict=True):
        halves = {"its own card": chart.untouched, "just traded with": chart.traded_with}
        for (title, cells), panel in zip(halves.items(), column, strict=True):
            rates = np.array(cells, float)
            panel.imshow(rates, vmin=-0.08, vmax=1.1, cmap="Blues", aspect="auto")
            for row, card in np.argwhere(np.isfinite(rates)):
                rate = rates[row, card]
                colour = "white" if rate > 0.55 else "black"
                panel.text(card, row, f"{100 * rate:.0f}", ha="center", va="center", color=colour)
            panel.set_title(f"{printable(name)[-32:]}: {title}", fontsize=10, parse_math=False)
            panel.set_xticks(range(ranks))
            panel.set_yticks(range(positions), [*map(str, range(1, positions)), "dealer"])
        column[-1].set_xlabel("card")
    figure.supylabel("position in the turn order", fontsize=10)
    return figure
