"""The measurements taken along a run."""

import csv
import io
from collections.abc import Sequence
from dataclasses import astuple, dataclass, fields, replace

from jollycat_agents.arena.lineup import Lineup
from jollycat_agents.evaluation.exact import exact_match
from jollycat_agents.evaluation.gain import sample_gain
from jollycat_agents.evaluation.intervals import Interval
from jollycat_agents.evaluation.matches import check_games
from jollycat_agents.evaluation.planning import ends_in_time
from jollycat_agents.evaluation.sampled import MatchResult, sample_match, summarise_adjusted
from jollycat_agents.evaluation.trial import Adjustment, Trial
from jollycat_agents.policies.agent import Agent, looks_back
from jollycat_agents.policies.network import Network
from jollycat_agents.solver.answers import chain_for, has_quick_gain
from jollycat_agents.solver.response import best_response
from jollycat_agents.solver.strategy import strategy_of
from jollycat_agents.training.budget import Effort
from jollycat_agents.training.plan import Plan
from jollycat_agents.workers.runner import Runner
from jollycat_env.kernel.chance import TRAINING_STREAMS

# Deals of their own, so that choosing a checkpoint by its metrics cannot flatter it in `evaluate`.
_STREAMS = TRAINING_STREAMS // 2
_PROBE_GAMES = 200


@dataclass(frozen=True)
class Metrics:
    """One row of metrics.csv.

    Attributes:
        seconds: Of learning alone, without these measurements.
        method: That of the win rate: `exact`, `adjusted` or `plain`.
        gain_method: `exact` or `sampled`, if the row has a gain.
        gain_too_low: Whether the policy is so weak that its sampled gain falls short.
    """

    step: int
    seconds: float
    win_rate: float
    ci95_low: float
    ci95_high: float
    gain: float | None
    players: int
    method: str
    gain_method: str | None = None
    gain_ci95_low: float | None = None
    gain_ci95_high: float | None = None
    gain_too_low: bool | None = None

    @property
    def ci95(self) -> Interval:
        return self.ci95_low, self.ci95_high

    @property
    def gain_ci95(self) -> Interval | None:
        low, high = self.gain_ci95_low, self.gain_ci95_high
        return None if low is None or high is None else (low, high)

    def with_gain(self, method: str, gain: float, ci95: Interval, too_low: bool) -> "Metrics":
        return replace(
            self,
            gain=gain,
            gain_method=method,
            gain_ci95_low=ci95[0],
            gain_ci95_high=ci95[1],
            gain_too_low=bool(too_low),
        )

    def with_exact_gain(self, gain: float) -> "Metrics":
        return self.with_gain("exact", gain, (gain, gain), too_low=False)

    def __str__(self) -> str:
        wins = f"wins {_in_points(self.win_rate, self.ci95, '%')}"
        if self.gain is None or self.gain_ci95 is None:
            return wins
        warning = ", too low" if self.gain_too_low else ""
        return f"{wins}, gain {_in_points(self.gain, self.gain_ci95, ' points')}{warning}"


def _in_points(value: float, ci95: Interval, unit: str) -> str:
    places = 2 if ci95[1] - ci95[0] > 0.001 else 3
    middle, low, high = (f"{100 * each:.{places}f}" for each in (value, *ci95))
    return f"{middle}{unit}" + (f" ({low} to {high})" if ci95[0] < ci95[1] else "")


def measure(plan: Plan, effort: Effort, network: Network, step: int, seconds: float) -> Metrics:
    setup, seed, agent = effort.setup, plan.settings.seed, Agent("in training", network)
    judge = plan.judge
    runner = Runner([agent, judge], None)
    trial = Trial(runner, setup, seed, [0], Lineup((1,)), _STREAMS)
    match = exact_gain = None
    if effort.exact and has_quick_gain(setup):
        chain = chain_for(setup, "")
        strategy = strategy_of(agent, chain)
        if plan.settings.exact_gain:
            exact_gain = best_response(chain, [strategy]).gain
        if _is_ours(judge) and _probe_ends_in_time(trial):
            match = exact_match(chain, strategy, judge.name, [judge])
    match = match or _sampled(trial, effort, agent, judge)
    row = Metrics(
        step, round(seconds, 3), match.win_rate, *match.ci95, None, setup.players, match.method
    )
    if exact_gain is not None:
        return row.with_exact_gain(exact_gain)
    if not effort.gain_games:
        return row
    found = sample_gain(
        runner, setup, seed, 0, Lineup((0,)), effort.gain_games, _STREAMS, effort.pilot
    )
    return row.with_gain("sampled", found.gain, found.ci95, found.too_low)


def _is_ours(judge: Agent) -> bool:
    """A user's code may be slow, or keep a state, and an exact rate asks it a million questions."""
    policy = judge.policy
    ours = isinstance(policy, Network) or ".built_in." in type(policy).__module__
    return ours and not looks_back(judge)


def _probe_ends_in_time(trial: Trial) -> bool:
    (probe,) = trial.spare(_PROBE_GAMES)
    return ends_in_time(probe.rounds, trial.options)


def _sampled(trial: Trial, effort: Effort, agent: Agent, judge: Agent) -> MatchResult:
    setup = effort.setup
    games = check_games(effort.games, setup.players)
    if not effort.adjusted:
        return sample_match(setup, trial.seed, games, agent, judge, _STREAMS)
    fitted = Adjustment([trial.fit(0, effort.pilot)], own_share=1.0, spare=())
    adjustment = trial.with_more_spare(fitted, effort.spare)
    return summarise_adjusted(judge.name, trial.score(games, adjustment))


def as_csv(rows: Sequence[Metrics]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(field.name for field in fields(Metrics))
    writer.writerows(map(astuple, rows))
    return text.getvalue()
