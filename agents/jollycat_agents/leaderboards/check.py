"""`check`: try an entry, or a whole class, as a leaderboard would run it."""

import math
import os
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any

from jollycat_agents.arena.lineup import Lineup
from jollycat_agents.arena.streams import BOARD_STRIDE
from jollycat_agents.display import Displayed, Part, Table
from jollycat_agents.grading import costs
from jollycat_agents.grading.match import Match, check_games
from jollycat_agents.grading.results import MatchResult, summarise
from jollycat_agents.grading.trial import Trial
from jollycat_agents.leaderboards.intake.entries import Entry, Intake, gather
from jollycat_agents.leaderboards.intake.file_trees import is_clutter
from jollycat_agents.leaderboards.intake.labels import own_labels
from jollycat_agents.leaderboards.plan import limits_of, setups_of
from jollycat_agents.leaderboards.play.admission import Admitted, Profile, ProfileTask
from jollycat_agents.leaderboards.play.gains import GainTask
from jollycat_agents.leaderboards.play.reasons import own_reason
from jollycat_agents.leaderboards.play.trust import announce_lacks, needs_sandbox
from jollycat_agents.leaderboards.results import mean_gain
from jollycat_agents.leaderboards.settings import CheckSettings
from jollycat_agents.percentages import points, span
from jollycat_agents.policies import advice
from jollycat_agents.policies.loading import specs
from jollycat_agents.printable import printable
from jollycat_agents.progress import in_words, is_long, remark, rounded
from jollycat_agents.solver.answers import has_quick_gain
from jollycat_agents.workers.limits import AgentFailedError, Failure, Limits, trying_again
from jollycat_agents.workers.loader import AgentLoader
from jollycat_agents.workers.packing import PackedAgent
from jollycat_agents.workers.runner import runner_of
from jollycat_env.options import Options, check_seed

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_LONG = 60  # seconds


@dataclass(frozen=True)
class Check(Displayed):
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
    is_actor: bool = False

    def parts(self) -> Iterator[Part]:
        if self.status != "ok":
            yield f"{self.name} would fail ({self.status}): {self.reason}"
            return
        found = f" Its agent is {self.path}." if self.path and self.path not in self.name else ""
        yield f"{self.name} is ok, at {self.games_per_second:,.0f} games a second.{found}"
        if self.gain is not None:
            yield f"Exact gain: {points(self.gain)}."
        yield Table(
            ["Opponents", "Players", "Win rate", "95% interval"],
            [[r.opponent, r.players, f"{r.win_rate:.2%}", span(r.ci95)] for r in self.results],
        )

    def records(self) -> list[dict[str, Any]]:
        return [{"agent": self.name} | row for each in self.results for row in each.records()]

    def plot(self) -> "Figure":
        """The win rate against each member of the panel, at each table size."""
        from jollycat_agents.figures import Dot, dot_plot

        dots = [Dot(f"{r.players - 1} x {r.opponent}", r.win_rate, r.ci95) for r in self.results]
        return dot_plot(f"{self.name} against the panel", dots)


def check(
    agent: str, settings: CheckSettings, *, progress: bool = False
) -> tuple[Intake, Iterator[Check]]:
    """The entries that `agent` holds, and the result of each as it is tried."""
    setups, limits = setups_of(settings), limits_of(settings)
    intake = gather([agent], setups[0].rules, folders=settings.folders, for_check=True)
    if needs_sandbox(intake.entries, settings):
        announce_lacks(runner_of())
    games = {setup.players: check_games(settings.games, setup.players) for setup in setups}
    seed, distinct = (
        check_seed(settings.seed),
        {e.packed.digest for e in intake.entries if e.packed},
    )
    cost = _Cost(setups, games, len(distinct), progress)
    attempt = partial(_attempt, setups, limits, settings.trust, games, seed, settings.gain, cost)
    return intake, _check_each(intake, attempt)


class _Cost:
    """Says how long the check takes at the first entry's speed, and again for a slow one."""

    def __init__(
        self, setups: Sequence[Options], games: Mapping[int, int], entries: int, show: bool
    ) -> None:
        panel = len(specs.heuristics(setups[0].rules))
        each = {setup: panel * games[setup.players] for setup in setups}
        self._games, self._entries, self._show = sum(each.values()), entries, show
        self._decisions = sum(n * costs.decisions(s) / s.players for s, n in each.items())
        self._playing = sum(costs.of_games(setup, count) for setup, count in each.items())
        self._is_first, self._untimed = True, False

    def announce(self, name: str, profile: Profile, gains: Sequence[GainTask]) -> None:
        """An actor is never probed, so its time is said once it has answered in a real game."""
        asked = self._decisions + sum(task.questions for task in gains)
        work = f"{self._games:,} games" + f" and {len(gains)} gain{'s' * (len(gains) > 1)}" * bool(
            gains
        )
        work += f", with about {rounded(asked):,} decisions by {name}"
        seconds = (
            self._playing + asked * profile.speed.row + (2 + len(gains)) * profile.load_seconds
        )
        seconds += sum(costs.of_exact_gain(task.setup) for task in gains)
        if profile.is_actor:
            self._say(f"To do: {work}.")
            self._untimed = True
        elif self._is_first and self._entries > 1:
            seconds = self._entries * (seconds + 2 * profile.load_seconds)
            line = f"To do: {self._entries:,} entries, with {self._games:,} games each."
            self._say(f"{line} At the speed of the first, that takes {in_words(seconds)}.", seconds)
        elif self._is_first or seconds > _LONG:
            self._say(f"To do: {work}. That takes {in_words(seconds)}.", seconds)
        self._is_first = self._is_first and profile.is_actor

    def watch(self, answers: int, answering: float) -> None:
        if self._untimed and answers and (answering > 1 or answers > 5000):
            seconds = self._playing + self._decisions * answering / answers
            self._say(
                f"At the speed of its first answers, that takes {in_words(seconds)}.", seconds
            )
            self._untimed = False

    def _say(self, line: str, seconds: float = math.inf) -> None:
        if self._show and is_long(seconds):
            remark(printable(line))


def _check_each(intake: Intake, attempt: Callable[[PackedAgent], Check]) -> Iterator[Check]:
    labels = own_labels(intake.entries)
    verdicts: dict[str, Check | Failure] = {}  # by digest: many may hand in the same starter
    for entry in intake.entries:
        digest = entry.packed.digest if entry.packed else ""
        if entry.packed and digest not in verdicts:
            try:
                verdicts[digest] = attempt(entry.packed)
            except AgentFailedError as error:
                verdicts[digest] = error.failure
        result = entry.failure or verdicts[digest]
        if isinstance(result, Failure):
            reason = own_reason(entry, result, intake.entries)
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


def _attempt(
    setups: Sequence[Options],
    limits: Limits,
    trust: bool,
    games: Mapping[int, int],
    seed: int,
    gain: bool,
    cost: _Cost,
    packed: PackedAgent,
) -> Check:
    """Load the entry in its own process, and take it through each stage of a board."""
    digest, rules, seconds = packed.digest, setups[0].rules, dict[int, float]()
    panel = [specs.load_agent(spec, rules) for spec in specs.heuristics(rules)]

    def play(entry: Admitted, setup: Options, loader: AgentLoader) -> list[MatchResult]:
        matches = [
            Match(setup, seed, (0,), Lineup((key,)), key * BOARD_STRIDE, opponent.name)
            for key, opponent in enumerate(panel, 1)
        ]
        with entry.fresh(loader, setup) as player:  # it starts here, which is no part of its speed
            runner, start = runner_of(player, *panel), time.perf_counter()
            trials = (Trial(runner, match, watch=cost.watch) for match in matches)
            results = [summarise(trial.score(games[setup.players])) for trial in trials]
            seconds[setup.players] = time.perf_counter() - start
        return results

    with closing(AgentLoader({digest: packed}, rules, list(games), limits, trust=trust)) as loader:
        profile = trying_again(ProfileTask(digest, setups), loader)
        gain &= not profile.looks_back
        entry = Admitted(digest, digest, profile.answers)
        tasks = [GainTask(entry, setup) for setup in setups if gain and has_quick_gain(setup)]
        cost.announce(packed.name, profile, tasks)
        gains = [trying_again(task, loader)[0] for task in tasks]
        results: list[MatchResult] = []
        for setup in setups:
            results += trying_again(partial(play, entry, setup), loader)
    speed = sum(result.games or 0 for result in results) / sum(seconds.values())
    mean = mean_gain(gains).gain if gains and not any(g.cut_short for g in gains) else None
    return Check(
        packed.name, digest, "ok", None, speed, tuple(results), mean, is_actor=profile.is_actor
    )
