"""One agent's three scores as a picture."""

from matplotlib.figure import Figure

from jollycat_agents.benchmarking.report.tables import score_cell
from jollycat_agents.benchmarking.results import AgentScores
from jollycat_agents.figures import new_figure


def draw_scores(scores: AgentScores) -> Figure:
    """Gains and the win rate have a panel each, since one is good when low and one when high."""
    gains = [gain for gain in (scores.gain, scores.large_gain) if gain]
    groups = {
        "Gain (points), lower is better": gains,
        "Win rate against population:test (%)": [scores.win_rate],
    }
    groups = {title: group for title, group in groups.items() if group}
    rows = [len(group) for group in groups.values()]
    figure = new_figure(6.5, 0.7 * len(rows) + 0.35 * sum(rows))
    panels = figure.subplots(len(rows), height_ratios=rows, squeeze=False)[:, 0]
    for panel, (title, group) in zip(panels, groups.items(), strict=True):
        for row, score in enumerate(group):
            panel.barh(row, 100 * score.value, color="#56B4E9")
            high = score.value if score.at_least else score.ci95[1]
            panel.hlines(row, 100 * score.ci95[0], 100 * high, color="black")
            beside = panel.get_yaxis_transform()
            panel.text(1.02, row, score_cell(score), va="center", transform=beside)
        panel.set_yticks(range(len(group)), [f"{score.players} players" for score in group])
        panel.set_title(title, loc="left", fontsize=10)
        panel.invert_yaxis()
        panel.spines[["top", "right"]].set_visible(False)
    fair = 100 / scores.win_rate.players
    panels[-1].axvline(fair, color="black", linestyle="--", linewidth=1)
    panels[-1].text(fair, 0, "fair share ", ha="right", va="center")
    return figure
