"""`evaluate`: an agent's win rate among copies of each opponent."""

from collections.abc import Sequence
from dataclasses import dataclass

from jollycat_agents.evaluation.matches import batches, check_games, play_match, table_options
from jollycat_agents.evaluation.sampled import MatchResult, summarise, tally
from jollycat_agents.policies.specs import HEURISTICS, AgentLike, listed, load_agent
from jollycat_agents.progress import progress_bar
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
    vs: AgentLike | Sequence[AgentLike] | None = None,
    games: int = 100_000,
    players: int | None = None,
    rules: RulesLike = "jolly_cat",
    tokens: int | None = None,
    max_rounds: int = 1000,
    seed: int = 0,
    progress: bool = False,
) -> Evaluation:
    """Play `agent` among copies of each opponent in `vs`, by default the five heuristics.

    `games` is for each opponent, and is rounded up so that every seat is played equally often.
    """
    options = table_options(players, rules, tokens, max_rounds)
    games, seed = check_games(games, options.players), check_seed(seed)
    hero = load_agent(agent, options.rules, options.players)
    specs = HEURISTICS if vs is None else listed(vs)
    opponents = [load_agent(spec, options.rules, options.players) for spec in specs]
    results = []
    with progress_bar("Evaluating", games * len(opponents), "games", show=progress) as report:
        for opponent in opponents:
            total = 0
            for streams in batches(games):
                total += tally(play_match(options, seed, streams, hero, opponent), options.players)
                report(len(results) * games + streams.stop, "")
            results.append(summarise(opponent.name, games, [total]))
    return Evaluation(hero.name, seed, tuple(results))
