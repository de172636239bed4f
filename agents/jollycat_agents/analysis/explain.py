"""`explain`: an agent's costliest mistakes, in a player's words."""

import math
from dataclasses import dataclass, replace

from jollycat_agents import storage
from jollycat_agents.analysis import methods
from jollycat_agents.analysis.methods import EXACT, QUICK, SAMPLED, Sampling
from jollycat_agents.analysis.sampled_mistakes import SampledLosses, sample_charts
from jollycat_agents.analysis.wording import describe
from jollycat_agents.arena.hidden_state import Suspect, without_hidden_state
from jollycat_agents.arena.lineup import Lineup
from jollycat_agents.grading.intervals import Interval
from jollycat_agents.grading.roster import Roster
from jollycat_agents.policies.agent import Agent, refuse_looking_back
from jollycat_agents.policies.loading.specs import AgentLike
from jollycat_agents.policies.loading.training_size import judged_size
from jollycat_agents.solver.answers import chain_for
from jollycat_agents.solver.mistakes import Chart, find_losses
from jollycat_agents.solver.response import best_response
from jollycat_agents.solver.strategy import strategy_of
from jollycat_agents.table_flags import table_options
from jollycat_env import checks
from jollycat_env.options import Options
from jollycat_env.rules import DEFAULT_RULES, RulesLike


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
        too_low: Whether `gain` is only a lower bound, as a large sampled one is.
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
    rules: RulesLike = DEFAULT_RULES,
    tokens: int | None = None,
    seed: int = 0,
    workers: int = 1,
    scheduler: str | None = None,
    progress: bool = False,
) -> Explanation:
    """The `top` mistakes of `agent`, by the win rate that each loses. `out` saves a PNG chart.

    The `method` is `exact` where that is cheapest, and otherwise `sampled`: from `games`, or until
    the gain has the `precision` in points, which by default is that of `exploit`.
    """
    methods.refuse_a_pool(agent)
    options = table_options(judged_size([agent], players), rules, tokens)
    top = checks.whole_number("top", top, 1, 10**6)
    asked = methods.check_sampling(options, games, precision, seed, workers, scheduler, progress)
    if method is not None:
        checks.one_of("method", method, (EXACT, SAMPLED))
    path = None if out is None else storage.new_file(out, overwrite=overwrite, suffix=".png")
    roster, result = Roster(options), None
    subject = roster.agents[roster.add(agent)]
    refuse_looking_back(
        [subject], "explain", "use `exploit`, whose learned response bounds its gain"
    )
    exact = methods.exact_seconds(options) if method is None else math.inf
    with without_hidden_state([subject], options) as suspects:
        if method != EXACT and exact > QUICK:
            result = _by_sampling(roster, suspects, asked, exact, top)
        result = result or _exactly(subject, options)
    if path:
        from jollycat_agents.analysis.chart import draw_charts

        charts = [(subject.name, result.chart), ("best response", result.response_chart)]
        storage.write_atomically(path, draw_charts(charts))
    rest = result.other_cost + sum(mistake.cost for mistake in result.mistakes[top:])
    return replace(result, mistakes=result.mistakes[:top], other_cost=rest)


def _exactly(subject: Agent, options: Options) -> Explanation:
    chain = chain_for(options, "use --method sampled", [subject])
    strategy = strategy_of(subject, chain)
    response = best_response(chain, [strategy])
    losses, chart, best = find_losses(chain, strategy, response)
    mistakes = tuple(Mistake(describe(chain.rules, x), x.cost, x.per_game) for x in losses)
    return Explanation(subject.name, options.players, response.gain, mistakes, 0, chart, best)


def _by_sampling(
    roster: Roster, suspects: list[Suspect], asked: Sampling, exact: float, top: int
) -> Explanation | None:
    """`None` if the `exact` seconds prove fewer."""
    options, losses = roster.options, SampledLosses()
    with methods.open_sampler(roster, suspects, Lineup((0,)), asked) as (runner, sampler):
        sampled = methods.sample(runner, sampler, asked, exact, losses.weigh)
        if sampled is None:
            return None
        sampler, found = sampled
        costliest = losses.costliest(runner, sampler, found, top)
        charts = sample_charts(runner, sampler)
    mistakes = tuple(
        Mistake(describe(options.rules, loss), loss.cost, loss.per_game, ci95)
        for loss, ci95 in costliest
    )
    rest = max(found.gain - sum(mistake.cost for mistake in mistakes), 0.0)
    figures = (found.gain, mistakes, rest, *charts, SAMPLED, found.ci95, found.games, found.too_low)
    return Explanation(roster.agents[0].name, options.players, *figures)
