"""Exact win rates, in the terms of sampled ones."""

from jollycat_agents.evaluation.sampled import MatchResult
from jollycat_agents.policies.agent import Agent, Player
from jollycat_agents.progress import progress_bar
from jollycat_agents.solver.answers import chain_for
from jollycat_agents.solver.chain import Chain
from jollycat_agents.solver.strategy import Strategy, strategy_of
from jollycat_agents.solver.values import match_flow
from jollycat_env.options import Options


def exact_matches(
    options: Options, hero: Agent, opponents: list[Agent], progress: bool
) -> tuple[MatchResult, ...]:
    chain = chain_for(options, "leave out --exact to sample games instead")
    results = []
    with progress_bar("Computing", len(opponents), "opponents", show=progress) as report:
        strategy = strategy_of(hero, chain)
        for opponent in opponents:
            results.append(exact_match(chain, strategy, opponent))
            report(len(results), "")
    return tuple(results)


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
