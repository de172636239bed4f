"""`evaluate`: an agent's win rate against each line-up."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from jollycat_agents.arena.hidden_state import watching_for_hidden_state
from jollycat_agents.arena.lineup import Lineup
from jollycat_agents.evaluation.matches import batches
from jollycat_agents.evaluation.planning import (
    DEFAULT_GAMES,
    FEWEST_GAMES,
    Plan,
    check_request,
    make_plan,
)
from jollycat_agents.evaluation.replays import save_matches
from jollycat_agents.evaluation.roster import Opponent, Roster, check_one_lineup
from jollycat_agents.evaluation.sampled import MatchResult, MatchTask, summarise, summarise_adjusted
from jollycat_agents.evaluation.trial import Trial
from jollycat_agents.policies.agent import Agent
from jollycat_agents.policies.loading.specs import AgentLike, heuristics
from jollycat_agents.policies.loading.training_size import warn_of_default_size
from jollycat_agents.progress import Report, progress_bar
from jollycat_agents.storage import PathLike
from jollycat_agents.table_flags import table_options
from jollycat_agents.workers.runner import check_workers, match_runner
from jollycat_env.arrays import Array
from jollycat_env.errors import UsageError
from jollycat_env.options import Options, check_seed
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
    games: int | None = None,
    exact: bool = False,
    adjust: bool = False,
    precision: float | None = None,
    players: int | None = None,
    rules: RulesLike = "jolly_cat",
    tokens: int | None = None,
    max_rounds: int | None = None,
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
    `games` (100,000) is for each opponent, and is rounded up to play every seat equally often.
    `adjust` takes the luck out of the same games. `precision` asks for a 95% interval of at most so
    many points either way, and picks the method and the games for each opponent.
    With `exact`, no game is played, all cores are used, and `max_rounds` is ignored.
    The folder `replays` gets the first `replay_games` games against each opponent.
    """
    players = check_one_lineup(vs, seats, players)
    options = table_options(players, rules, tokens, max_rounds)
    request, seed = check_request(games, adjust, precision, options.players), check_seed(seed)
    if exact and (adjust or precision is not None):
        raise UsageError("--exact has no luck and no error, so it takes no --adjust or --precision")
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
        match, games = (options, seed, hero, opponents), request.games or FEWEST_GAMES
        save_matches(replays, *match, games=games, wanted=replay_games, overwrite=overwrite)
    if exact:
        return Evaluation(hero.name, seed, _exactly(options, hero, opponents, progress))
    with (
        watching_for_hidden_state(roster.agents, options, request.games or DEFAULT_GAMES),
        match_runner(roster.specs, roster.agents, options, workers, scheduler) as (runner, keys),
    ):
        trials = [
            Trial(runner, options, seed, keys[:1], each.lineup.map(keys.__getitem__))
            for each in matches
        ]
        plans: list[Plan] = []  # all of them first, so that a refusal wastes no scored games
        fits = progress and (adjust or precision is not None)
        with progress_bar("Preparing", len(trials), "matches", show=fits) as report:
            for trial, (_, lineup) in zip(trials, opponents, strict=True):
                players_there = [hero, *lineup.members]
                plans.append(make_plan(trial, request, players_there, may_be_exact=replays is None))
                report(len(plans), "")
        chosen = [one for one, plan in zip(opponents, plans, strict=True) if plan.games is None]
        computed = iter(_exactly(options, hero, chosen, progress) if chosen else ())
        results, done, total = [], 0, sum(plan.games or 0 for plan in plans)
        with progress_bar("Evaluating", total, "games", show=progress and total > 0) as report:
            for each, trial, plan in zip(matches, trials, plans, strict=True):
                on = partial(_report_after, report, done)
                results.append(_sampled(each.name, trial, plan, on) or next(computed))
                done += plan.games or 0
    return Evaluation(hero.name, seed, tuple(results))


def _report_after(report: Report, before: int, done: int, note: str) -> None:
    report(before + done, note)


def _exactly(
    options: Options, hero: Agent, opponents: Sequence[tuple[str, Lineup[Agent]]], progress: bool
) -> tuple[MatchResult, ...]:
    from jollycat_agents.evaluation.exact import exact_matches  # loads SciPy

    return exact_matches(options, hero, opponents, progress)


def _sampled(name: str, trial: Trial, plan: Plan, report: Report) -> MatchResult | None:
    """`None` if the plan is an exact one."""
    if (games := plan.games) is None:
        return None
    if plan.adjustment:
        return summarise_adjusted(name, trial.score(games, plan.adjustment, report))

    def tallies() -> Iterator[Array]:
        players = trial.agents[0], trial.lineup
        tasks = (MatchTask(trial.options, trial.seed, part, *players) for part in batches(games))
        for task, tally in trial.runner.map(tasks):
            report(task.streams.stop, "")
            yield tally

    return summarise(name, games, tallies())
