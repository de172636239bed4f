"""The measurements taken along a run, and their two forms on disk: rows and a curve."""

import csv
import io
from collections.abc import Sequence
from dataclasses import astuple, dataclass, fields

from jollycat_agents.evaluation.sampled import sample_match
from jollycat_agents.policies.agent import Agent
from jollycat_agents.policies.network import Network
from jollycat_agents.solver.answers import exact_gain, has_quick_gain
from jollycat_agents.training.plan import Plan
from jollycat_env.kernel.chance import TRAINING_STREAMS

# Deals of their own, so that choosing a checkpoint by its metrics cannot flatter it in `evaluate`.
_STREAMS = TRAINING_STREAMS // 2


@dataclass(frozen=True)
class Metrics:
    """One row of metrics.csv. `seconds` counts learning alone, without these measurements."""

    step: int
    seconds: float
    win_rate: float
    ci95_low: float
    ci95_high: float
    gain: float | None

    def __str__(self) -> str:
        gain = "" if self.gain is None else f", gain {100 * self.gain:.3f} points"
        return f"wins {self.win_rate:.1%} ({self.ci95_low:.1%} to {self.ci95_high:.1%}){gain}"


def measure(plan: Plan, network: Network, step: int, seconds: float) -> Metrics:
    agent, table = Agent("in training", network), plan.judged_at
    match = sample_match(table, plan.settings.seed, plan.eval_games, agent, plan.judge, _STREAMS)
    wanted = plan.settings.exact_gain and table.players <= 4 and has_quick_gain(table)
    gain = exact_gain(agent, table) if wanted else None
    return Metrics(step, round(seconds, 3), match.win_rate, *match.ci95, gain)


def as_csv(rows: Sequence[Metrics]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(field.name for field in fields(Metrics))
    writer.writerows(map(astuple, rows))
    return text.getvalue()


def as_curve(rows: Sequence[Metrics], plan: Plan) -> bytes:
    from matplotlib.figure import Figure

    has_gain = all(row.gain is not None for row in rows)
    figure = Figure((10 if has_gain else 6, 3.8), dpi=110, layout="constrained")
    panels = figure.subplots(1, 1 + has_gain, squeeze=False)[0]
    steps, players = [row.step / 1e6 for row in rows], plan.judged_at.players
    low, high = [100 * row.ci95_low for row in rows], [100 * row.ci95_high for row in rows]
    panels[0].plot(steps, [100 * row.win_rate for row in rows], marker=".", label="win rate")
    panels[0].fill_between(steps, low, high, alpha=0.25, label="95% interval")
    panels[0].axhline(100 / players, color="grey", linestyle="--", label="fair share")
    panels[0].set_title(
        f"Against {players - 1} \N{MULTIPLICATION SIGN} {plan.judge.name}", parse_math=False
    )
    panels[0].set_ylabel("games won (%)")
    panels[0].legend(loc="lower right", frameon=False)
    if has_gain:
        gains = [max(100 * (row.gain or 0), 1e-4) for row in rows]
        panels[1].semilogy(steps, gains, marker=".", color="tab:red")
        panels[1].yaxis.set_major_formatter("{x:g}")
        panels[1].set(title="Exact gain of a best response", ylabel="points of win rate")
    for panel in panels:
        panel.set_xlabel("million steps")
        panel.grid(alpha=0.3)
        panel.spines[["top", "right"]].set_visible(False)
    picture = io.BytesIO()
    figure.savefig(picture, format="png")
    return picture.getvalue()
