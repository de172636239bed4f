"""Exact answers about whole games, in the terms of sampled evaluation."""

from jollycat_agents.evaluation.sampled import MatchResult
from jollycat_agents.exact.chain import Chain, EndlessGameError, build_chain
from jollycat_agents.exact.response import best_response
from jollycat_agents.exact.size import require_feasible, size_of
from jollycat_agents.exact.strategy import Strategy, strategy_of
from jollycat_agents.exact.values import match_flow
from jollycat_agents.seating import Player
from jollycat_env.options import Options


def chain_for(options: Options, instead: str) -> Chain:
    """The game's chain. One that is too large is refused, with `instead` as the way out."""
    require_feasible(options.rules, options.players, instead)
    return build_chain(options.rules, options.players)


def exact_match(chain: Chain, hero: Strategy, opponent: Player) -> MatchResult:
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


def exact_gain(agent: Player, options: Options) -> float:
    chain = chain_for(options, "use `exploit --method learned`")
    return best_response(chain, strategy_of(agent, chain)).gain


def has_quick_gain(options: Options) -> bool:
    """Whether the game has exact gains, and one takes only seconds."""
    try:
        return size_of(options.rules, options.players).quick and bool(chain_for(options, ""))
    except EndlessGameError:
        return False
