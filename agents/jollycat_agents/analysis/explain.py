"""`explain`: an agent's costliest mistakes, in a player's words."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from jollycat_agents import storage
from jollycat_agents.analysis import sampling, text
from jollycat_agents.analysis.cost import announce_exact, announce_sampled
from jollycat_agents.analysis.sampled_mistakes import SampledLosses, sample_charts
from jollycat_agents.analysis.wording import describe
from jollycat_agents.arena.hidden_state import Suspect, without_hidden_state
from jollycat_agents.citable import Citable, origin
from jollycat_agents.display import Displayed, Part, record
from jollycat_agents.grading import costs
from jollycat_agents.grading.intervals import Interval
from jollycat_agents.grading.roster import Roster, checked
from jollycat_agents.grading.settings import ExplainSettings
from jollycat_agents.policies.agent import Agent, refuse_looking_back
from jollycat_agents.settings import takes
from jollycat_agents.solver.answers import chain_for
from jollycat_agents.solver.mistakes import Chart, find_losses
from jollycat_agents.solver.response import best_response
from jollycat_agents.solver.strategy import strategy_of
from jollycat_agents.threads import one_blas_thread
from jollycat_agents.watching import shows_progress
from jollycat_env import checks
from jollycat_env.options import Options

if TYPE_CHECKING:
    from matplotlib.figure import Figure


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
class Explanation(Citable, Displayed):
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
    method: str = "exact"
    ci95: Interval | None = None
    games: int | None = None
    too_low: bool = False

    def parts(self) -> Iterator[Part]:
        return text.of_explanation(self)

    def records(self) -> list[dict[str, Any]]:
        """A row for each mistake."""
        return [record(agent=self.agent, **vars(mistake)) for mistake in self.mistakes]

    def plot(self) -> "Figure":
        """Its strategy beside the best response's."""
        from jollycat_agents.analysis.chart import draw_charts

        return draw_charts([(self.agent, self.chart), ("best response", self.response_chart)])


@shows_progress
@one_blas_thread()
@takes(ExplainSettings)
def explain(settings: ExplainSettings) -> Explanation:
    """The `top` mistakes of `agent`, by the win rate that each loses. `out` saves a PNG chart.

    The `method` is `exact` where that is cheapest, and otherwise `sampled`: from `games`, or until
    the gain has the `precision` in points, which by default is that of `exploit`.
    """
    sampling.refuse_a_pool(settings.agent)
    roster = Roster(settings, [settings.agent])
    settings, options, (subject,) = (
        checked(settings, roster.options),
        roster.options,
        roster.agents.values(),
    )
    top, method, out = (
        checks.whole_number("top", settings.top, 1, 10**6),
        settings.method,
        settings.out,
    )
    if method is not None:
        checks.one_of("method", method, ("exact", "sampled"))
    path = (
        None if out is None else storage.new_file(out, overwrite=settings.overwrite, suffix=".png")
    )
    refuse_looking_back(
        [subject], "explain", "use `exploit`, whose learned response bounds its gain"
    )
    exact, result = costs.of_exact_gain(options) if method is None else math.inf, None
    if sampled := method != "exact" and exact > sampling.QUICK:
        workers = announce_sampled(roster, roster.matches(settings.seed)[0], settings)
        settings = replace(settings, workers=workers)
    else:
        announce_exact(roster, settings.shown)
    with without_hidden_state([subject], options) as suspects:
        if sampled and not (result := _by_sampling(roster, suspects, settings, exact)):
            announce_exact(roster, settings.shown)
        result = result or _exactly(subject, options)
    if path:
        from jollycat_agents.figures import as_png

        storage.write_atomically(path, as_png(result.plot()))
    rest = result.other_cost + sum(mistake.cost for mistake in result.mistakes[top:])
    return replace(result, mistakes=result.mistakes[:top], other_cost=rest, **origin(options.rules))


def _exactly(subject: Agent, options: Options) -> Explanation:
    chain = chain_for(options, "use --method sampled", [subject])
    strategy = strategy_of(subject, chain)
    response = best_response(chain, [strategy])
    losses, chart, best = find_losses(chain, strategy, response)
    mistakes = tuple(Mistake(describe(chain.rules, x), x.cost, x.per_game) for x in losses)
    return Explanation(subject.name, options.players, response.gain, mistakes, 0, chart, best)


def _by_sampling(
    roster: Roster, suspects: list[Suspect], settings: ExplainSettings, exact: float
) -> Explanation | None:
    """`None` if the `exact` seconds prove fewer."""
    (match,), options, losses = roster.matches(settings.seed), roster.options, SampledLosses()
    with sampling.open_sampling(roster, match, suspects, settings) as runner:
        sampled = sampling.sample(runner, match, settings, exact, losses.weigh)
        if sampled is None:
            return None
        sampler, found = sampled
        costliest = losses.costliest(runner, sampler, found, settings.top)
        charts = sample_charts(runner, sampler)
    mistakes = tuple(
        Mistake(describe(options.rules, loss), loss.cost, loss.per_game, ci95)
        for loss, ci95 in costliest
    )
    rest = max(found.gain - sum(mistake.cost for mistake in mistakes), 0.0)
    figures = (
        found.gain,
        mistakes,
        rest,
        *charts,
        "sampled",
        found.ci95,
        found.games,
        found.too_low,
    )
    return Explanation(match.name, options.players, *figures)
