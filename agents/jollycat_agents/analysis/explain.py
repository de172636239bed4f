"""`explain`: an agent's costliest mistakes, in a player's words."""

import math
from dataclasses import dataclass, replace

from jollycat_agents import storage
from jollycat_agents.analysis.methods import (
    EXACT,
    QUICK,
    SAMPLED,
    exact_seconds,
    open_sampler,
    plan_for,
)
from jollycat_agents.analysis.sampled_mistakes import sample_charts, sample_losses
from jollycat_agents.analysis.wording import describe
from jollycat_agents.arena.lineup import Lineup
from jollycat_agents.evaluation.gain import Sampler, usual_games
from jollycat_agents.evaluation.intervals import Interval
from jollycat_agents.evaluation.matches import check_games
from jollycat_agents.evaluation.planning import check_precision
from jollycat_agents.evaluation.roster import Roster
from jollycat_agents.policies.agent import Agent, looks_back
from jollycat_agents.policies.loading.specs import AgentLike
from jollycat_agents.policies.loading.training_size import judged_size
from jollycat_agents.solver.answers import chain_for
from jollycat_agents.solver.mistakes import Chart, find_losses
from jollycat_agents.solver.response import best_response
from jollycat_agents.solver.size import size_of
from jollycat_agents.solver.strategy import strategy_of
from jollycat_agents.table_flags import table_options
from jollycat_agents.workers.runner import Runner, check_workers
from jollycat_env import checks
from jollycat_env.options import Options, check_seed
from jollycat_env.rules import RulesLike


@dataclass(frozen=True)
class Mistake:
    """Like situations in which the agent takes the worse action.

    Attributes:
        cost: The win rate that it loses there, as a fraction.
        per_game: How often it makes this mistake in a game.
        ci95: The 95% interval of a sampled `cost`; `None` for an exact one.
    """

    description: str
    cost: float
    per_game: float
    ci95: Interval | None = None


@dataclass(frozen=True)
class Explanation:
    """An agent among copies of itself, beside the best response to it.

    Attributes:
        mistakes: The costliest, in order.
        other_cost: The cost of all the rest. With theirs, it adds up to `gain`.
        ci95: The 95% interval of a sampled `gain`; `None` for an exact one, as is `games`.
        too_low: Whether a sampled gain is so large that the true one is likely to be higher.
    """

    agent: str
    players: int
    gain: float
    mistakes: tuple[Mistake, ...]
    other_cost: float
    chart: Chart
    response_chart: Chart
    method: str = EXACT
    ci95: Interval | None = None
    games: int | None = None
    too_low: bool = False


def explain(
    agent: AgentLike,
    *,
    top: int = 8,
    method: str | None = None,
    precision: float | None = None,
    games: int | None = None,
    out: storage.PathLike | None = None,
    overwrite: bool = False,
    players: int | None = None,
    rules: RulesLike = "jolly_cat",
    tokens: int | None = None,
    seed: int = 0,
    workers: int = 1,
    scheduler: str | None = None,
    progress: bool = False,
) -> Explanation:
    """The `top` mistakes of `agent`, by the win rate that each loses. `out` saves a PNG chart.

    The `method` is `exact` where it can be, and otherwise `sampled`, from the decisions in `games`.
    `precision` asks instead for the gain to so many points either way, by the cheaper method.
    """
    options = table_options(judged_size([agent], players), rules, tokens)
    top = checks.whole_number("top", top, 1, 10**6)
    half_width, seed = check_precision(precision, games), check_seed(seed)
    games = check_games(usual_games(options) if games is None else games, options.players)
    check_workers(workers, scheduler)
    if method is not None:
        checks.one_of("method", method, (EXACT, SAMPLED))
    elif half_width is None:
        method = EXACT if size_of(options.rules, options.players).feasible else SAMPLED
    path = None if out is None else storage.new_file(out, overwrite=overwrite, suffix=".png")
    roster, result = Roster(options), None
    subject = roster.agents[roster.add(agent)]
    exact = exact_seconds(roster, seed) if method is None else math.inf
    if method != EXACT and exact > QUICK:
        with open_sampler(roster, 0, Lineup((0,)), seed, workers, scheduler) as (runner, sampler):
            plan = (
                (sampler.fitted(runner), games)
                if half_width is None
                else plan_for(half_width, runner, sampler, exact)
            )
            if plan is not None:
                result = _by_sampling(subject.name, runner, *plan, progress)
    result = result or _exactly(subject, options)
    if path:
        from jollycat_agents.analysis.chart import draw_charts

        charts = [(subject.name, result.chart), ("best response", result.response_chart)]
        storage.write_atomically(path, draw_charts(charts))
    rest = result.other_cost + sum(mistake.cost for mistake in result.mistakes[top:])
    return replace(result, mistakes=result.mistakes[:top], other_cost=rest)


def _exactly(subject: Agent, options: Options) -> Explanation:
    instead = "use --method sampled"
    if looks_back(subject):
        instead = "use `exploit --method learned` for the gain alone"
    chain = chain_for(options, instead, [subject])
    strategy = strategy_of(subject, chain)
    response = best_response(chain, [strategy])
    losses, chart, best = find_losses(chain, strategy, response)
    mistakes = tuple(Mistake(describe(chain.rules, x), x.cost, x.per_game) for x in losses)
    return Explanation(subject.name, options.players, response.gain, mistakes, 0, chart, best)


def _by_sampling(
    name: str, runner: Runner, sampler: Sampler, games: int, show: bool
) -> Explanation:
    options = sampler.options
    found, losses = sample_losses(runner, sampler, games, show)
    mistakes = tuple(
        Mistake(describe(options.rules, loss), loss.cost, loss.per_game, ci95)
        for loss, ci95 in losses
    )
    rest = found.gain - sum(mistake.cost for mistake in mistakes)
    figures = (found.gain, mistakes, rest, *sample_charts(runner, sampler))
    return Explanation(name, options.players, *figures, SAMPLED, found.ci95, games, found.too_low)
