"""The measurements taken along a run.

Their effort is fixed, so a seed gives the same metrics however often its run is stopped.
"""

import csv
import io
from collections.abc import Sequence
from dataclasses import astuple, dataclass, fields, replace

from jollycat_agents.arena import streams
from jollycat_agents.arena.hidden_state import is_ours
from jollycat_agents.arena.lineup import Lineup
from jollycat_agents.grading.announcing import Announcer, Work
from jollycat_agents.grading.exact import exact_match
from jollycat_agents.grading.gain import SampledGain, sample_gain
from jollycat_agents.grading.intervals import Interval
from jollycat_agents.grading.match import Match, check_games
from jollycat_agents.grading.results import MatchResult, summarise
from jollycat_agents.grading.scores import Adjustment
from jollycat_agents.grading.stand_in import stand_in
from jollycat_agents.grading.trial import Trial
from jollycat_agents.policies.agent import Agent, is_actor, looks_back
from jollycat_agents.policies.network import Network
from jollycat_agents.solver.answers import chain_for, has_quick_gain
from jollycat_agents.solver.response import best_response
from jollycat_agents.solver.size import size_of
from jollycat_agents.solver.strategy import strategy_of
from jollycat_agents.training.config import RunConfig
from jollycat_agents.workers.runner import runner_of
from jollycat_env.options import Options

_PILOT_GAMES = 500  # for each baseline, and as many again to find a win rate's spread
_FEWEST_ADJUSTED = 1000  # fewer games are not worth a pilot
_GAMES_AT_ONCE = 64  # against an actor: few enough for its first answers to come soon
GAIN_SEATS = 1500  # a sampled gain's games, times the table size
_SMALL_TABLE = 5  # up to this size, a sampled gain is cheap enough for every row
SMALL_GAME = 1_500_000  # information sets; here, exact figures are cheaper than sampled ones


@dataclass(frozen=True)
class Metrics:
    """One row of metrics.csv.

    Attributes:
        seconds: Of learning alone, without these measurements.
        method: That of the win rate: `exact`, `adjusted` or `plain`.
        gain_method: `exact` or `sampled`, if the row has a gain.
        gain_too_low: Whether the gain is only a lower bound, as a weak policy's sampled gain is.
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

    def __str__(self) -> str:
        wins = f"wins {_in_points(self.win_rate, self.ci95, '%')}"
        if self.gain is None or self.gain_ci95 is None:
            return wins
        if self.gain_too_low:
            return f"{wins}, gain at least {100 * self.gain_ci95[0]:.2f} points"
        return f"{wins}, gain {_in_points(self.gain, self.gain_ci95, ' points')}"


def _in_points(value: float, ci95: Interval, unit: str) -> str:
    places = 2 if ci95[1] - ci95[0] > 0.001 else 3
    middle, low, high = (f"{100 * each:.{places}f}" for each in (value, *ci95))
    return f"{middle}{unit}" + (f" ({low} to {high})" if ci95[0] < ci95[1] else "")


def measure(
    config: RunConfig,
    network: Network,
    step: int,
    seconds: float,
    *,
    last: bool,
    show: bool = False,
) -> tuple[Metrics, ...]:
    """A row for the smallest table size. The last has every size, and is exact where it can be.

    With `show`, it says how long a row takes against an actor.
    """
    agent, rows = Agent("in training", network), []
    for setup in config.measured_setups if last else [config.eval_setup]:
        exact = last or size_of(setup.rules, setup.players).information_sets <= SMALL_GAME
        match, gain = _exact_figures(config, setup, agent) if exact else (None, None)
        match = match or _sampled_match(config, setup, agent, show)
        figures = match.win_rate, *match.ci95, None, setup.players, match.method
        row = Metrics(step, round(seconds, 3), *figures)
        if gain is not None:
            row = row.with_gain("exact", gain, (gain, gain), too_low=False)
        elif _has_gains(config) and (last or setup.players <= _SMALL_TABLE):
            found = _sampled_gain(config, setup, agent)
            row = row.with_gain("sampled", found.gain, found.ci95, found.too_low)
        rows.append(row)
    return tuple(rows)


def _has_gains(config: RunConfig) -> bool:
    """Both kinds of gain hold only for games that are played to their end."""
    return config.settings.exact_gain and not config.cut_short


def _exact_figures(
    config: RunConfig, setup: Options, agent: Agent
) -> tuple[MatchResult | None, float | None]:
    """The win rate and the gain, each if it takes only seconds to compute."""
    if not config.settings.exact_gain or not has_quick_gain(setup):
        return None, None
    chain, judge = chain_for(setup, ""), config.eval_opponent
    strategy = strategy_of(agent, chain)
    match = None
    if answers_quickly(judge):
        match = exact_match(chain, strategy, judge.name, [judge], setup.max_rounds)
    return match, best_response(chain, [strategy]).gain if _has_gains(config) else None


def answers_quickly(judge: Agent) -> bool:
    """A user's code may be slow, and an exact rate asks it a million questions."""
    return is_ours(judge) and not looks_back(judge)


def _sampled_match(config: RunConfig, setup: Options, agent: Agent, show: bool) -> MatchResult:
    match = Match(setup, config.settings.seed, (0,), Lineup((1,)), streams.RUN_METRICS)
    judge, games = config.eval_opponent, check_games(config.settings.eval_games, setup.players)
    trial, adjustment = Trial(runner_of(agent, judge), match), Adjustment()
    if is_actor(judge):
        if games >= _FEWEST_ADJUSTED:
            # In the two pilots, the stand-in and the agent's own copies take the actor's seats.
            pilots = [Trial(runner_of(agent, other), match) for other in (stand_in(setup), agent)]
            adjustment = Adjustment(
                [each.fit(0, _PILOT_GAMES) for each in pilots], by_stand_in=True
            )
        announcer, work = Announcer({0: agent, 1: judge}, setup, show), Work()
        work.play(match, games, 0)
        announcer.announce(work)
        in_order = replace(match, at_once=max(judge.concurrency, _GAMES_AT_ONCE))
        trial = replace(trial, match=in_order, watch=announcer.watch)
    elif games >= _FEWEST_ADJUSTED:
        adjustment = trial.with_spare(Adjustment([trial.fit(0, _PILOT_GAMES)]), _PILOT_GAMES)
    return summarise(trial.score(games, adjustment))


def _sampled_gain(config: RunConfig, setup: Options, agent: Agent) -> SampledGain:
    copies = Match(setup, config.settings.seed, (0,), Lineup((0,)), streams.RUN_METRICS)
    return sample_gain(runner_of(agent), copies, GAIN_SEATS // setup.players, _PILOT_GAMES)


def as_csv(rows: Sequence[Metrics]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(field.name for field in fields(Metrics))
    writer.writerows(map(astuple, rows))
    return text.getvalue()
