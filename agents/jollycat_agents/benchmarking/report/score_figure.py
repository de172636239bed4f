"""One agent's three scores as a picture."""

from matplotlib.figure import Figure

from jollycat_agents.benchmarking.results import AgentScores


def draw_scores(scores: AgentScores) -> Figure:
    figure = Figure((6, 2), layout="constrained")
    rate = scores.win_rate
    bars = [
        (f"Gain at {gain.players} players" + ", at least" * gain.at_least, gain, 0.0)
        for gain in (scores.gain, scores.large_gain)
        if gain
    ] + [("Win rate above the fair share", rate, 1 / rate.players)]
    panel = figure.subplots()
    for row, (_, score, less) in enumerate(bars):
        panel.barh(row, 100 * (score.value - less), color="#56B4E9")
        panel.hlines(row, *(100 * (end - less) for end in score.ci95), color="black")
    panel.set_yticks(range(len(bars)), [title for title, _, _ in bars])
    panel.set_xlabel("Points")
    return figure
