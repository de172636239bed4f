"""`check`: try an entry, or a whole class, as a leaderboard would run it."""

import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial

from jollycat_agents.arena.lineup import Lineup
from jollycat_agents.arena.streams import BOARD_STRIDE
from jollycat_agents.display import Part, Table
from jollycat_agents.grading import costs
from jollycat_agents.grading.announcing import Announcer, Work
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
from jollycat_agents.policies.actor import Actor
from jollycat_agents.policies.agent import Agent
from jollycat_agents.policies.built_in.heuristics import Constant
from jollycat_agents.policies.loading import specs
from jollycat_agents.progress import in_words, is_long, remark
from jollycat_agents.solver.answers import has_quick_gain
from jollycat_agents.workers.limits import AgentFailedError, Failure, trying_again
from jollycat_agents.workers.loader import AgentLoader
from jollycat_agents.workers.packing import PackedAgent
from jollycat_agents.workers.runner import runner_of
from jollycat_env.options import Options, check_seed

_LONG = 60  # seconds: in a class, an entry that takes longer has its own time announced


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
    is_actor: bool = False

    def parts(self) -> Iterator[Part]:
        """Of one that is ok."""
        found = f" Its agent is {self.path}." if self.path and self.path not in self.name else ""
        yield f"{self.name} is ok, at {self.games_per_second:,.0f} games a second.{found}"
        if self.gain is not None:
            yield f"Exact gain: {points(self.gain)}."
        yield Table(
            ["Opponents", "Players", "Win rate", "95% interval"],
            [[r.opponent, r.players, f"{r.win_rate:.2%}", span(r.ci95)] for r in self.results],
        )


def check(
    agent: str, settings: CheckSettings, *, progress: bool = False
) -> tuple[Intake, Iterator[Check]]:
    """The entries that `agent` holds, and the result of each as it is tried."""
    setups = setups_of(settings)
    intake = gather([agent], setups[0].rules, folders=settings.folders, for_check=True)
    distinct = {entry.packed.digest for entry in intake.entries if entry.packed}
    checker = _Checker(settings, setups, len(distinct), progress)
    if needs_sandbox(intake.entries, settings):
        announce_lacks(runner_of())
    return intake, _check_each(intake, checker.attempt)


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


class _Checker:
    def __init__(
        self, settings: CheckSettings, setups: Sequence[Options], entries: int, show: bool
    ) -> None:
        self._settings, self._setups, self._rules = settings, setups, setups[0].rules
        self._limits, self._seed = limits_of(settings), check_seed(settings.seed)
        self._games = {each.players: check_games(settings.games, each.players) for each in setups}
        self._panel = [
            specs.load_agent(each, self._rules) for each in specs.heuristics(self._rules)
        ]
        self._entries, self._show, self._has_timed_class = entries, show, False

    def attempt(self, packed: PackedAgent) -> Check:
        """Load the entry in its own process, and take it through each stage of a board."""
        digest, setups, trust = packed.digest, self._setups, self._settings.trust
        loader = AgentLoader(
            {digest: packed}, self._rules, list(self._games), self._limits, trust=trust
        )
        with closing(loader):
            profile = trying_again(ProfileTask(digest, setups), loader)
            entry = Admitted(digest, digest, profile.answers)
            has_gain = self._settings.gain and not profile.looks_back
            tasks = [GainTask(entry, each) for each in setups if has_gain and has_quick_gain(each)]
            play = partial(self._play, entry, self._announce(packed.name, profile, tasks))
            gains = [trying_again(task, loader)[0] for task in tasks]
            played = [trying_again(partial(play, setup), loader) for setup in setups]
        results = tuple(result for each, _ in played for result in each)
        speed = sum(result.games or 0 for result in results) / sum(took for _, took in played)
        mean = mean_gain(gains).gain if gains and not any(g.cut_short for g in gains) else None
        return Check(
            packed.name, digest, "ok", None, speed, results, mean, is_actor=profile.is_actor
        )

    def _play(
        self, entry: Admitted, announcer: Announcer, setup: Options, loader: AgentLoader
    ) -> tuple[list[MatchResult], float]:
        """Its results against the panel, and the seconds that they took."""
        matches = [
            Match(setup, self._seed, (0,), Lineup((key,)), key * BOARD_STRIDE, opponent.name)
            for key, opponent in enumerate(self._panel, 1)
        ]
        with entry.fresh(loader, setup) as player:  # it starts here, which is no part of its speed
            runner, start = runner_of(player, *self._panel), time.perf_counter()
            trials = (Trial(runner, match, watch=announcer.watch) for match in matches)
            results = [summarise(trial.score(self._games[setup.players])) for trial in trials]
            return results, time.perf_counter() - start

    def _announce(self, name: str, profile: Profile, gains: Sequence[GainTask]) -> Announcer:
        work = self._work(profile, gains)
        if self._show and self._entries > 1 and not (self._has_timed_class or profile.is_actor):
            self._has_timed_class = True
            if is_long(seconds := self._entries * (work.seconds + 2 * profile.load_seconds)):
                remark(
                    f"To do: {self._entries:,} entries, with {work.games:,} games each. "
                    f"At the speed of the first, that takes {in_words(seconds)}."
                )
        # The work has the entry's own time in it, so one of its kind that takes none stands in.
        kind = Actor(lambda seed: None) if profile.is_actor else Constant(0)
        show = self._show and (self._entries == 1 or profile.is_actor or work.seconds > _LONG)
        announcer = Announcer({0: Agent(name, kind)}, self._setups[0], show)
        announcer.announce(work)
        return announcer

    def _work(self, profile: Profile, gains: Sequence[GainTask]) -> Work:
        work = Work(seconds=(2 + len(gains)) * profile.load_seconds)
        for setup in self._setups:
            work.games += (games := len(self._panel) * self._games[setup.players])
            work.seconds += costs.of_games(setup, games)
            work.ask(0, games * costs.decisions(setup) / setup.players)
        for task in gains:
            work.seconds += costs.of_exact_gain(task.setup)
            work.ask(0, task.questions)
        work.seconds += work.decisions[0] * profile.speed.row
        return work
