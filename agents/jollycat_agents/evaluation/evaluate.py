"""`evaluate`: an agent's win rate among copies of each opponent."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from jollycat_agents.arena.hidden_state import watching_for_hidden_state
from jollycat_agents.evaluation.matches import batches, check_games
from jollycat_agents.evaluation.replays import save_matches
from jollycat_agents.evaluation.roster import Opponent, Roster, check_one_lineup
from jollycat_agents.evaluation.sampled import MatchResult, MatchTask, summarise
from jollycat_agents.policies.loading.specs import AgentLike, heuristics
from jollycat_agents.policies.loading.training_size import warn_of_default_size
from jollycat_agents.progress import progress_bar
from jollycat_agents.storage import PathLike
from jollycat_agents.table_flags import table_options
from jollycat_agents.workers.runner import check_workers, match_runner
from jollycat_env.errors import UsageError
from jollycat_env.options import check_seed
from jollycat_env.rules import RulesLike


@dataclass(frozen=True)
class Evaluation:
    agent: str
    seed: int
    results: tuple[MatchResult, ...]


def evaluate(
    agent: AgentLike,
    *,
    vs: Opponent | Sequence[Opponent] | Mapping[str, Opponent] | None = None,
    seats: Sequence[AgentLike] | None = None,
    games: int = 100_000,
    exact: bool = False,
    players: int | None = None,
    rules: RulesLike = "jolly_cat",
    tokens: int | None = None,
    max_rounds: int = 1000,
    seed: int = 0,
    workers: int = 1,
    scheduler: str | None = None,
    replays: PathLike | None = None,
    replay_games: int = 10,
    overwrite: bool = False,
    progress: bool = False,
) -> Evaluation:
    """Play `agent` among copies of each opponent in `vs`, by default the five heuristics.

    An opponent may be a `Pool`, and `vs` a dictionary that names them. `seats` plays one match
    instead, with these agents in the other seats from the agent's right.
    `games` is for each opponent, and is rounded up so that every seat is played equally often.
    With `exact`, no game is played, all cores are used, and `max_rounds` is ignored.
    The folder `replays` gets the first `replay_games` games against each opponent.
    """
    players = check_one_lineup(vs, seats, players)
    options = table_options(players, rules, tokens, max_rounds)
    games, seed = check_games(games, options.players), check_seed(seed)
    if exact and scheduler is not None:
        raise UsageError("--exact computes on this machine's cores, so it takes no --scheduler")
    check_workers(workers, scheduler)
    roster = Roster(options)
    hero = roster.agents[roster.add(agent)]
    matches = roster.matches(heuristics(options.rules) if vs is None else vs, seats)
    opponents = [(match.name, roster.loaded(match)) for match in matches]
    warn_of_default_size([agent], players, options.players)
    if replays is not None:
        if exact:
            raise UsageError("--exact plays no games, so it has no --replays")
        match = (options, seed, hero, opponents)
        save_matches(replays, *match, games=games, wanted=replay_games, overwrite=overwrite)
    if exact:
        from jollycat_agents.evaluation.exact import exact_matches  # loads SciPy

        return Evaluation(hero.name, seed, exact_matches(options, hero, opponents, progress))
    totals = np.zeros((len(opponents), options.players + 2), np.int64)
    running = match_runner(roster.specs, roster.agents, options, workers, scheduler)
    with (
        watching_for_hidden_state(roster.agents, options, games),
        running as (runner, keys),
        progress_bar("Evaluating", games * len(opponents), "games", show=progress) as report,
    ):
        for number, each in enumerate(matches):
            lineup = each.lineup.map(keys.__getitem__)
            tasks = (MatchTask(options, seed, part, keys[0], lineup) for part in batches(games))
            for task, tally in runner.map(tasks):
                totals[number] += tally
                report(number * games + task.streams.stop, "")
    results = (
        summarise(one.name, games, [total]) for one, total in zip(matches, totals, strict=True)
    )
    return Evaluation(hero.name, seed, tuple(results))
