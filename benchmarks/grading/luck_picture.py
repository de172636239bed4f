"""The picture in docs/evaluation.md: `python -m benchmarks.grading.luck_picture OUT.png`."""

import sys
from functools import partial
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from jollycat_agents import evaluate
from jollycat_agents.arena.lineup import Lineup
from jollycat_agents.grading.batch import play_batch
from jollycat_agents.grading.intervals import Z95
from jollycat_agents.grading.match import Match
from jollycat_agents.grading.pilot import FULL_PILOT
from jollycat_agents.grading.scores import Adjustment
from jollycat_agents.grading.trial import Trial
from jollycat_agents.policies.loading.specs import load_agent
from jollycat_agents.table_flags import table_options
from jollycat_agents.workers.runner import runner_of

AGENT, OPPONENT, GAMES = "ppo", "careful:4", 8000


def main(out: Path) -> None:
    options = table_options(4, "jolly_cat", None)
    runner = runner_of(*(load_agent(spec, options.rules) for spec in (AGENT, OPPONENT)))
    match = Match(options, 0, (0,), Lineup((1,)))
    baselines = [Trial(runner, match).fit(0, FULL_PILOT)]
    (played,) = runner.map([partial(play_batch, match, baselines, range(GAMES), 0, None)])
    ((adjusted, plain),) = Adjustment(baselines).figures(played)
    exact = 100 * evaluate(AGENT, vs=OPPONENT, exact=True).results[0].win_rate

    figure = Figure((10, 3.8), dpi=110, layout="constrained")
    each, running = figure.subplots(1, 2)
    counts = np.arange(1, GAMES + 1)[199::4]
    for name, results, colour in (("plain", plain, "C1"), ("adjusted", adjusted, "C0")):
        each.scatter(np.arange(300), 100 * results[:300], 9, colour, label=name)
        means = 100 * results.cumsum()[counts - 1] / counts
        half = 100 * Z95 * results.std() / np.sqrt(counts)
        running.plot(counts, means, color=colour, label=name, linewidth=2)
        running.fill_between(counts, means - half, means + half, color=colour, alpha=0.2)
    running.axhline(exact, color="black", linestyle=":", label=f"exact: {exact:.2f}%")
    each.set(title="The first 300 games", xlabel="game", ylabel="result (%)")
    running.set(title="The mean so far, with its 95% interval", xlabel="games")
    running.set(ylabel="win rate (%)", ylim=(exact - 4, exact + 4))
    each.legend(loc=(0.72, 0.6))
    running.legend(loc="upper right")
    for panel in (each, running):
        panel.spines[["top", "right"]].set_visible(False)
    figure.savefig(out)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
