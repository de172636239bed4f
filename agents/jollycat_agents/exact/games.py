"""Exact answers about whole games, in the terms of sampled evaluation."""

from jollycat_agents.evaluation.sampled import MatchResult
from jollycat_agents.exact.chain import Chain, EndlessGameError, build_chain
from jollycat_agents.exact.response import best_response
from jollycat_agents.exact.size import require_feasible, size_of
from jollycat_agents.exact.strategy import Strategy, strategy_of
from jollycat_agents.exact.values import match_flow
from jollycat_agents.policies.specs import Agent
from jollycat_env.options import Options


def chain_for(options: Options, instead: str) -> Chain:
    """The game's chain. One that is too large is refused, with `instead` as the way out."""
    require_feasible(options.rules, options.players, instead)
    return build_chain(options.rules, options.players)


def exact_match(chain: Chain, hero: Strategy, opponent: Agent) -> MatchResult:
    flow = match_flow(chain, hero, strategy_of(opponent, chain))
    by_seat = tuple(flow.values()[chain.opening].tolist())
    win_rate = sum(by_seat) / chain.players
    return MatchResult(
        opponent=opponent.name,
        players=chain.players,
        games=None,
        win_rate=win_rate,
        ci95=(win_rate, win_rate),
        fair_share=1 / chain.players,
        seat_win_rates=by_seat,
        seat_ci95=tuple((rate, rate) for rate in by_seat),
        mean_rounds=float(flow.visits().sum()),
        truncated=0,
        exact=True,
    )


def quick_gain(agent: Agent, options: Options) -> float | None:
    """The exact gain, if the game has one and it takes only seconds."""
    if not size_of(options.rules, options.players).quick:
        return None
    try:
        chain = build_chain(options.rules, options.players)
    except EndlessGameError:
        return None
    return best_response(chain, strategy_of(agent, chain)).gain
