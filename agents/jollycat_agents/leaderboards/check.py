"""`check`: try an entry, or a whole class, as a leaderboard would run it."""

import os
import time
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from jollycat_agents.arena.lineup import Lineup
from jollycat_agents.grading.match import Match, check_games
from jollycat_agents.grading.results import MatchResult, summarise
from jollycat_agents.grading.trial import Trial
from jollycat_agents.leaderboards.admission import ProfileTask
from jollycat_agents.leaderboards.audit import audited
from jollycat_agents.leaderboards.entries import Entry, Field
from jollycat_agents.leaderboards.exports import is_clutter
from jollycat_agents.leaderboards.gains import GainTask, mean_gain
from jollycat_agents.leaderboards.labels import own_labels
from jollycat_agents.leaderboards.reasons import own_reason
from jollycat_agents.policies import advice
from jollycat_agents.policies.loading import specs
from jollycat_agents.solver.answers import has_quick_gain
from jollycat_agents.workers.limits import AgentFailedError, Failure, Limits, trying_again
from jollycat_agents.workers.loader import AgentLoader
from jollycat_agents.workers.packing import PackedAgent
from jollycat_agents.workers.runner import runner_of
from jollycat_env.options import Options, check_seed


@dataclass(frozen=True)
class Check:
    """`path` is that of the agent in the hand-in, and `sha256` is as a board gives it."""

    name: str
    hash: str | None
    status: str
    reason: str | None = None
    games_per_second: float | None = None
    results: tuple[MatchResult, ...] = ()
    gain: float | None = None
    label: str = ""
    path: str | None = None
    sha256: dict[str, str] | None = None


def check(
    field: Field, setups: list[Options], limits: Limits, games: int, seed: int, gain: bool
) -> Iterator[Check]:
    """Load each entry in its own process, and take it through each stage of a board."""
    matches = [(setup, check_games(games, setup.players)) for setup in setups]
    seed, labels = check_seed(seed), own_labels(field.entries)
    verdicts: dict[str, Check | Failure] = {}  # by digest: many may hand in the same starter
    for entry in field.entries:
        digest = entry.packed.digest if entry.packed else ""
        if entry.packed and digest not in verdicts:
            try:
                verdicts[digest] = _try(entry.packed, matches, limits, seed, gain)
            except AgentFailedError as error:
                verdicts[digest] = error.failure
        result = entry.failure or verdicts[digest]
        if isinstance(result, Failure):
            reason = own_reason(entry, result, field.entries)
            result = Check(entry.name, digest or None, result.status, reason)
        result = replace(result, name=entry.name)
        yield replace(result, label=labels[entry.name], path=entry.path, sha256=entry.sha256)


def folder_advice(agent: str, entry: Entry, reason: str | None) -> str | None:
    """For a Python file that was checked alone, where its folder is likely to be the entry."""
    path = specs.parse_spec(agent).path
    if path is None or not path.is_file() or not (entry.packed and entry.packed.is_code):
        return None
    misses = any(each in (reason or "") for each in (advice.MISSING_FILE, advice.MISSING_MODULE))
    beside = [name for name in os.listdir(path.parent) if name != path.name]
    if path.suffix.lower() != ".py" or all(map(is_clutter, beside)):
        return None
    if not misses and path.name.lower() != specs.FOLDER_AGENT:
        return None
    folder = path.parent.as_posix()
    return (
        f"{path.name} was checked without the files beside it. "
        f"If you hand in its folder, check that: jollycat check {folder}"
    )


def _try(
    packed: PackedAgent, matches: list[tuple[Options, int]], limits: Limits, seed: int, gain: bool
) -> Check:
    digest, setups = packed.digest, [setup for setup, _ in matches]
    rules, seconds = setups[0].rules, {}
    panel = [specs.load_agent(spec, rules) for spec in specs.heuristics(rules)]

    def play(setup: Options, count: int, cast: Any) -> list[MatchResult]:
        _ = cast[digest].has_memory  # to ask starts its process, which is no part of its speed
        start = time.perf_counter()
        runner = runner_of(cast[digest], *panel)
        matches = (
            Match(setup, seed, (0,), Lineup((key,)), name=opponent.name)
            for key, opponent in enumerate(panel, 1)
        )
        results = [summarise(Trial(runner, match).score(count)) for match in matches]
        seconds[setup.players] = time.perf_counter() - start
        return results

    with closing(
        AgentLoader({packed.digest: packed}, rules, [setup.players for setup in setups], limits)
    ) as cast:
        gain &= not trying_again(ProfileTask(digest, setups), cast).looks_back
        gains = [
            trying_again(GainTask(digest, setup), cast).gain
            for setup in setups
            if gain and has_quick_gain(setup)
        ]
        results = tuple(
            result
            for setup, count in matches
            for result in audited(
                partial(play, setup, count), cast, digest, setup, games=count * len(panel)
            )
        )
    speed = sum(result.games or 0 for result in results) / sum(seconds.values())
    mean = mean_gain(gains).gain if gains and not any(g.cut_short for g in gains) else None
    return Check(packed.name, digest, "ok", None, speed, results, mean)
