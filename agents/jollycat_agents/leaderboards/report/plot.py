"""A board's deciding scores as a Matplotlib figure. Entries go by their labels."""

from matplotlib.figure import Figure

from jollycat_agents.figures import Dot, dot_plot
from jollycat_agents.leaderboards.report import columns
from jollycat_agents.leaderboards.report.public import public_board
from jollycat_agents.leaderboards.results import Board


def plot_scores(board: Board) -> Figure:
    board = public_board(board)
    column = columns.deciding(board)
    dots = [
        Dot(entry.label, score.value, score.ci95, score.at_least)
        for entry in board.entries
        if (score := column.figures.get(entry.name))
    ]
    title = f"Ranked by {column.ranked_by}"
    if column.in_points:
        return dot_plot(title, dots, in_points=True)
    return dot_plot(title, dots, fair_share=board.fair_share)
