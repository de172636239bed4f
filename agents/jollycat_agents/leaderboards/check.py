"""`check`: try an entry as a leaderboard would run it."""

import time
from contextlib import closing
from dataclasses import dataclass

from jollycat_agents.evaluation.matches import check_games
from jollycat_agents.evaluation.sampled import MatchResult, sample_match
from jollycat_agents.leaderboards.admission import ProfileTask
from jollycat_agents.leaderboards.entries import gather
from jollycat_agents.leaderboards.gains import GainTask
from jollycat_agents.policies.loading.specs import heuristics, load_agent
from jollycat_agents.solver.answers import has_quick_gain
from jollycat_agents.workers.cast import Cast
from jollycat_agents.workers.limits import AgentFailedError, Limits
from jollycat_env.errors import UsageError
from jollycat_env.options import Options, check_seed


@dataclass(frozen=True)
class Check:
    name: str
    hash: str | None
    status: str
    reason: str | None = None
    games_per_second: float | None = None
    results: tuple[MatchResult, ...] = ()
    gain: float | None = None


def check(
    agent: str, setups: list[Options], limits: Limits, games: int, seed: int, gain: bool
) -> Check:
    """Load the entry in its own process, and take it through each stage of a board."""
    rules, seed = setups[0].rules, check_seed(seed)
    entry, *others = gather([agent], rules)
    if others or entry.name != agent:
        raise UsageError(f"agent {agent}: the folder holds neither policy.safetensors nor agent.py")
    if entry.parcel is None:
        assert entry.failure is not None
        return Check(agent, None, **vars(entry.failure))
    digest, panel = entry.parcel.digest, [load_agent(spec, rules) for spec in heuristics(rules)]
    matches = [(setup, check_games(games, setup.players)) for setup in setups]
    with closing(Cast([entry.parcel], rules, [setup.players for setup in setups], limits)) as cast:
        try:
            gain &= not ProfileTask(digest, setups)(cast).looks_back
            gains = [
                GainTask(digest, setup)(cast)[0].gain
                for setup in setups
                if gain and has_quick_gain(setup)
            ]
            start = time.perf_counter()
            results = tuple(
                sample_match(setup, seed, count, cast[digest], opponent)
                for setup, count in matches
                for opponent in panel
            )
        except AgentFailedError as error:
            return Check(agent, digest, **vars(error.failure))
    speed = sum(result.games or 0 for result in results) / (time.perf_counter() - start)
    return Check(
        agent, digest, "ok", None, speed, results, sum(gains) / len(gains) if gains else None
    )
