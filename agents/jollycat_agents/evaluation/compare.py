"""`compare`: which of two agents is better, on the same deals."""

from collections.abc import Sequence

import numpy as np

from jollycat_agents.arena.hidden_state import watching_for_hidden_state
from jollycat_agents.evaluation.matches import batches, check_games
from jollycat_agents.evaluation.paired import Comparison, PairTask, summarise_pairs
from jollycat_agents.evaluation.roster import Opponent, Roster, check_one_lineup
from jollycat_agents.policies.loading.specs import AgentLike, usual_opponent
from jollycat_agents.policies.loading.training_size import warn_of_default_size
from jollycat_agents.progress import progress_bar
from jollycat_agents.table_flags import table_options
from jollycat_agents.workers.runner import check_workers, match_runner
from jollycat_env.errors import UsageError
from jollycat_env.options import check_seed
from jollycat_env.rules import RulesLike


def compare(
    a: AgentLike,
    b: AgentLike,
    *,
    vs: Opponent | None = None,
    seats: Sequence[AgentLike] | None = None,
    games: int = 100_000,
    players: int | None = None,
    rules: RulesLike = "jolly_cat",
    tokens: int | None = None,
    max_rounds: int = 1000,
    seed: int = 0,
    workers: int = 1,
    scheduler: str | None = None,
    progress: bool = False,
) -> Comparison:
    """Play `a` and `b`, `games` each, among copies of `vs`, with the same deals and seats.

    The default opponent is `careful:4`. `vs` may be a `Pool`, whose draws are the same for both.
    `seats` instead lists the other seats, from the agent's right.
    """
    players = check_one_lineup(vs, seats, players)
    options = table_options(players, rules, tokens, max_rounds)
    games, seed = check_games(games, options.players), check_seed(seed)
    check_workers(workers, scheduler)
    roster = Roster(options)
    names = [roster.agents[roster.add(spec)].name for spec in (a, b)]
    match, *more = roster.matches(usual_opponent(options.rules) if vs is None else vs, seats)
    if more:
        raise UsageError(f"vs must be one opponent, not {len(more) + 1}: or pass seats, or a Pool")
    warn_of_default_size([a, b], players, options.players)
    counts = np.zeros(4, np.int64)
    with (
        watching_for_hidden_state(roster.agents, options, games),
        match_runner(roster.specs, roster.agents, options, workers, scheduler) as (runner, keys),
        progress_bar("Comparing", games, "deals", show=progress) as report,
    ):
        lineup = match.lineup.map(keys.__getitem__)
        tasks = (PairTask(options, seed, part, keys[:2], lineup) for part in batches(games))
        for task, part in runner.map(tasks):
            counts += part
            report(task.streams.stop, "")
    return summarise_pairs([*names, match.name], options.players, seed, counts.tolist())
