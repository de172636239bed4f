"""Exact win rates, in the terms of sampled ones."""

from collections.abc import Sequence

from jollycat_agents.arena.lineup import Lineup
from jollycat_agents.grading.results import MatchResult
from jollycat_agents.policies.agent import Agent, Player
from jollycat_agents.progress import progress_bar
from jollycat_agents.solver.answers import chain_for
from jollycat_agents.solver.chain import Chain
from jollycat_agents.solver.strategy import Strategy, strategies_of, strategy_of
from jollycat_agents.solver.values import match_flow
from jollycat_env.errors import UsageError
from jollycat_env.options import Options


def exact_matches(
    options: Options, hero: Agent, matches: Sequence[tuple[str, Lineup[Agent]]], progress: bool
) -> tuple[MatchResult, ...]:
    """One result for each named line-up, which must be the same in every game."""
    if any(lineup.weights is not None for _, lineup in matches):
        raise UsageError(
            "--exact needs to know who sits where, and a pool is drawn for each game: "
            "give --seats, or leave out --exact to sample games instead"
        )
    agents = [hero, *(member for _, lineup in matches for member in lineup.members)]
    chain = chain_for(options, "leave out --exact to sample games instead", agents)
    results = []
    with progress_bar("Computing", len(matches), "matches", show=progress) as report:
        strategy = strategy_of(hero, chain)
        for name, lineup in matches:
            results.append(exact_match(chain, strategy, name, lineup.members, options.max_rounds))
            report(len(results), "")
    return tuple(results)


def exact_match(
    chain: Chain, hero: Strategy, name: str, others: Sequence[Player], max_rounds: int
) -> MatchResult:
    game = match_flow(chain, hero, strategies_of(others, chain)).within(max_rounds)
    by_seat = game.win_rates
    win_rate = sum(by_seat) / chain.players
    return MatchResult(
        opponent=name,
        players=chain.players,
        games=None,
        win_rate=win_rate,
        ci95=(win_rate, win_rate),
        fair_share=1 / chain.players,
        seat_win_rates=by_seat,
        seat_ci95=tuple((rate, rate) for rate in by_seat),
        mean_rounds=game.mean_rounds,
        truncated=None if game.limit_matters else 0,
        exact=True,
        method="exact",
        truncated_share=game.cut_short if game.limit_matters else 0.0,
    )
