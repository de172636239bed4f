"""`explain`: an agent's costliest mistakes, in a player's words."""

from dataclasses import dataclass

from jollycat_agents import storage
from jollycat_agents.analysis.wording import describe
from jollycat_agents.policies.loading.specs import AgentLike, load_agent
from jollycat_agents.policies.loading.training_size import warn_of_default_size
from jollycat_agents.solver.answers import chain_for
from jollycat_agents.solver.mistakes import Chart, find_losses
from jollycat_agents.solver.response import best_response
from jollycat_agents.solver.strategy import strategy_of
from jollycat_agents.table_flags import table_options
from jollycat_env import checks
from jollycat_env.rules import RulesLike


@dataclass(frozen=True)
class Mistake:
    """Like situations in which the agent takes the worse action.

    Attributes:
        cost: The win rate that it loses there, as a fraction.
        per_game: How often it makes this mistake in a game.
    """

    description: str
    cost: float
    per_game: float


@dataclass(frozen=True)
class Explanation:
    """An agent among copies of itself, beside the best response to it.

    Attributes:
        mistakes: The costliest, in order.
        other_cost: The cost of all the rest. With theirs, it adds up to `gain`.
    """

    agent: str
    players: int
    gain: float
    mistakes: tuple[Mistake, ...]
    other_cost: float
    chart: Chart
    response_chart: Chart


def explain(
    agent: AgentLike,
    *,
    top: int = 8,
    out: storage.PathLike | None = None,
    overwrite: bool = False,
    players: int | None = None,
    rules: RulesLike = "jolly_cat",
    tokens: int | None = None,
) -> Explanation:
    """The `top` mistakes of `agent`, by the win rate that each loses. `out` saves a PNG chart."""
    options = table_options(players, rules, tokens)
    top = checks.whole_number("top", top, 1, 10**6)
    path = None if out is None else storage.new_file(out, overwrite=overwrite, suffix=".png")
    subject = load_agent(agent, options.rules, options.players)
    warn_of_default_size([agent], players, options.players)
    chain = chain_for(options, "use `exploit --method learned` for the gain alone", [subject])
    strategy = strategy_of(subject, chain)
    response = best_response(chain, [strategy])
    losses, chart, best = find_losses(chain, strategy, response)
    if path:
        from jollycat_agents.analysis.chart import draw_charts

        storage.write_atomically(
            path, draw_charts([(subject.name, chart), ("best response", best)])
        )
    worst = tuple(Mistake(describe(chain.rules, x), x.cost, x.per_game) for x in losses[:top])
    rest = sum(loss.cost for loss in losses[top:])
    return Explanation(subject.name, options.players, response.gain, worst, rest, chart, best)
