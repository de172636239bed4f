"""Play all that a board needs and does not have yet. An entry that fails drops out alone."""

import pickle
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice, product, tee
from typing import Protocol, TypeVar

import numpy as np

from jollycat_agents.leaderboards.intake.entries import Entry
from jollycat_agents.leaderboards.plan import BoardPlan, ScheduleInputs
from jollycat_agents.leaderboards.play import adjusted
from jollycat_agents.leaderboards.play.actors import Answers
from jollycat_agents.leaderboards.play.admission import Profile, ProfileTask, Speed
from jollycat_agents.leaderboards.play.audit import CAUGHT, AuditTask, turn_type
from jollycat_agents.leaderboards.play.cost import WorkLeft
from jollycat_agents.leaderboards.play.fixtures import Fixtures, FixturesTask, missing_fixtures
from jollycat_agents.leaderboards.play.gains import GainTask
from jollycat_agents.leaderboards.play.schedule import Schedule
from jollycat_agents.leaderboards.play.worker_budget import (
    open_workers,
    warn_if_short,
    worker_bytes,
    worker_count,
)
from jollycat_agents.leaderboards.store import Store
from jollycat_agents.luck.baseline import Baseline
from jollycat_agents.policies.built_in.lookup import Lookup
from jollycat_agents.policies.built_in.population import POOLS
from jollycat_agents.policies.loading.specs import heuristics
from jollycat_agents.progress import progress_bar, remark
from jollycat_agents.workers.limits import AgentFailedError, Failure, trying_again
from jollycat_agents.workers.loader import AgentLoader
from jollycat_agents.workers.packing import PackedAgent, pack_agent
from jollycat_agents.workers.runner import Key, Runner
from jollycat_env.errors import UsageError

_MOST_LOOKUP_BYTES = 2**28  # past this, entries go on answering for themselves
_UNMEASURED_BYTES = 2**29  # what an entry's process is taken to hold before its admission
_FIXTURES_WITH_ACTORS = 128  # in a task, so that stopping loses little of a slow one's work
_SHOWS_A_SPEED = 0.2  # seconds of an actor's answers
Result = TypeVar("Result", covariant=True)


class _EntryTask(Protocol[Result]):
    """A task that concerns one entry."""

    @property
    def digest(self) -> str: ...

    def __call__(self, loader: AgentLoader, /) -> Result: ...


class Contest:
    """One run of a board. Games and gains go to the store, and what was learned of each entry
    to `failures` and `profiles`, by its digest.

    An entry that is code plays from a *lookup*, the table of the answers that it gave for its
    exact gain, wherever it has one.
    """

    def __init__(self, entries: Sequence[Entry], plan: BoardPlan, seed: int, store: Store) -> None:
        self.entries, self.plan, self.seed, self._store = entries, plan, seed, store
        self._settings = plan.settings
        self.panel = [pack_agent(spec, spec) for spec in heuristics(plan.rules)]
        self._pool_members = [
            pack_agent(spec, spec) for p in plan.settings.pools for spec in POOLS[p]
        ]
        self.failures: dict[str, Failure] = {}
        self.profiles: dict[str, Profile] = {}
        self._lookups: dict[tuple[str, int], PackedAgent] = {}  # by digest and table size
        self._timed_out: set[str] = set()  # those that have had their one timeout in the games
        self._timed: set[str] = set()  # the actors whose profiles have their speed
        self._baselines: dict[int, Baseline] = {}  # of the present field, by table size

    def play(self) -> None:
        """Admission and gains hold one entry at a time in each worker. The games have workers of
        their own, which are given the lookups, and keep a process for each entry without one."""
        self.failures |= {d: CAUGHT for d in self._distinct if self._store.failed_audit(d)}
        if self.running:
            if self._settings.progress:
                self._announce_loading()
            need = worker_bytes(self._agents, _UNMEASURED_BYTES)
            with open_workers(self.plan, self._agents, need) as runner:
                self._admit(runner)
                self._fetch_lookups()
                if self._settings.progress and self.running:
                    self._announce_cost(runner)
                self._compute_gains(runner)
            self._require_gains_to_rank_by()
        if self.running:
            need = self._bytes_for_games(self._lookups)
            warn_if_short(self.plan, need)
            with open_workers(self.plan, self._agents, need) as runner:
                # After a failure the fixtures are drawn anew, as if that entry had never come.
                # Most plain ones stay the same, and are not played again.
                finished = False
                while self.running and not finished:
                    finished = self._play_games(runner) and self._audit(runner)

    @property
    def running(self) -> list[PackedAgent]:
        """The entries that have not failed. By name, so that their given order changes nothing."""
        agents = [entry.packed for entry in self.entries if entry.packed]
        return sorted((p for p in agents if p.digest not in self.failures), key=lambda p: p.name)

    @property
    def _distinct(self) -> dict[str, PackedAgent]:
        """The same by digest: entries with the same content are one player."""
        return {packed.digest: packed for packed in self.running}

    @property
    def _actors(self) -> dict[str, int]:
        """The concurrency of each, by its digest."""
        return {
            d: self.profiles[d].concurrency for d in self._distinct if self.profiles[d].is_actor
        }

    @property
    def _agents(self) -> list[PackedAgent]:
        """All that a worker may be asked to load."""
        return [*self.running, *self.panel, *self._pool_members, *self._lookups.values()]

    @property
    def schedule_inputs(self) -> ScheduleInputs:
        running, plan = self.running, self.plan
        return ScheduleInputs(
            names=[packed.name for packed in running],
            digests=[packed.digest for packed in (*running, *self.panel, *self._pool_members)],
            pools={name: len(POOLS[name]) for name in plan.settings.pools},
            games=self._settings.games,
            panel_games=plan.panel_games,
            head_to_head=plan.head_to_head,
        )

    def _schedules(self) -> list[Schedule]:
        return [Schedule(setup, self.seed, self.schedule_inputs) for setup in self.plan.setups]

    # The games

    def _play_games(self, runner: Runner[AgentLoader]) -> bool:
        """Play and store the missing fixtures. It gives whether that ended without a failure."""
        wanted, done, shown = self._schedules(), 0, self._settings.progress
        self._baselines.clear()
        try:
            if shown:
                self._time_actors(runner, wanted)
            total = sum(part.games for s in wanted for part in self._missing(s)) if shown else 0
            with progress_bar("Playing", total, "games", show=total > 0) as report:
                for schedule in wanted:
                    for games, _ in self._play(runner, schedule, self._in_tasks(schedule)):
                        report(done := done + games, "")
        except AgentFailedError as error:
            self._blame(error.digest, error.failure)
            return False
        return True

    def _missing(self, schedule: Schedule) -> Iterator[Fixtures]:
        return missing_fixtures(self._store, schedule, adjust=self._settings.adjust)

    def _in_tasks(self, schedule: Schedule) -> Iterator[Fixtures]:
        actors = self._actors
        members = [number for number, digest in enumerate(schedule.digests) if digest in actors]
        for fixtures in self._missing(schedule):
            if members and np.isin(fixtures.lineups, members).any():
                yield from fixtures.in_parts(max(_FIXTURES_WITH_ACTORS, 8 * max(actors.values())))
            else:
                yield fixtures

    def _play(
        self, runner: Runner[AgentLoader], schedule: Schedule, parts: Iterable[Fixtures]
    ) -> Iterator[tuple[int, dict[Key, Answers]]]:
        """Play and store each part, and give its number of games and its actors' answers."""
        tasks, sent = tee(self._fixtures_tasks(runner, schedule, parts))
        for task, (rows, turns, answers) in zip(tasks, runner.map(sent), strict=True):
            self._store.add_rows(task.fixtures.key, rows, task.setup.players, turns)
            yield task.fixtures.games, answers

    def _time_actors(self, runner: Runner[AgentLoader], schedules: Sequence[Schedule]) -> None:
        """Play a few of each actor's own fixtures first, and say the cost again at that speed."""
        untimed = {
            d: concurrency for d, concurrency in self._actors.items() if d not in self._timed
        }
        has_played = False
        for (digest, concurrency), schedule, more in product(
            untimed.items(), schedules, (1, 8, 64)
        ):
            if digest in self._timed:
                continue
            member, missing = schedule.digests.index(digest), self._missing(schedule)
            parts = (
                part for each in missing for part in each.first_with(member, more * concurrency)
            )
            for _, answers in self._play(runner, schedule, list(islice(parts, 1))):
                own, has_played = answers[digest], True
                speed = Speed(0, own.seconds / max(own.count, 1))
                self.profiles[digest] = replace(self.profiles[digest], speed=speed)
                if own.seconds > _SHOWS_A_SPEED:
                    self._timed.add(digest)
        self._timed |= untimed.keys()
        if has_played:
            self._announce_cost(runner)

    def _fixtures_tasks(
        self, runner: Runner[AgentLoader], schedule: Schedule, parts: Iterable[Fixtures]
    ) -> Iterator[FixturesTask]:
        setup, actors = schedule.options, self._actors
        code = {p.digest for p in self.running if p.is_code and p.digest not in actors}
        lookups = {d: p.digest for (d, size), p in self._lookups.items() if size == setup.players}
        members = [lookups.get(digest, digest) for digest in schedule.digests]
        audited: dict[Key, str] = {lookups.get(digest, digest): digest for digest in code}
        for number, fixtures in enumerate(parts):
            baseline = self._baselines.get(setup.players)
            if self._settings.adjust and baseline is None:  # only once there is a game to play
                baseline = adjusted.fit_to_field(runner, schedule, members, actors)
                self._baselines[setup.players] = baseline
            yield FixturesTask(fixtures, setup, self.seed, members, baseline, audited, number)

    def _blame(self, digest: str, failure: Failure) -> None:
        if digest not in self._distinct:
            raise UsageError(f"a panel agent failed: {failure.reason}") from None
        if failure.status == "timeout" and digest not in self._timed_out:
            self._timed_out.add(digest)
        else:
            self.failures[digest] = failure

    # The tasks that each concern one entry

    def _admit(self, runner: Runner[AgentLoader]) -> None:
        tasks = [ProfileTask(digest, self.plan.setups) for digest in self._distinct]
        self.profiles.update(self._attempt_each(runner, tasks, len(tasks), "Loading"))

    def _audit(self, runner: Runner[AgentLoader]) -> bool:
        """It gives whether every entry passed."""
        rules, sizes, failed = self.plan.rules, self.plan.sizes, len(self.failures)

        def audit(digest: str) -> AuditTask:
            turns = [self._store.unaudited(digest, size, turn_type(rules)) for size in sizes]
            return AuditTask(digest, rules, turns)

        due = [digest for digest in self._distinct if any(map(len, audit(digest).turns))]
        for digest, _ in self._attempt_each(runner, map(audit, due), len(due), "Auditing"):
            for size in sizes:
                self._store.pass_audit(digest, size)
        return len(self.failures) == failed

    def _missing_gains(self) -> list[GainTask]:
        """To rank by gain, an entry that looks back is asked too, and fails with the reason."""
        plan = self.plan
        return [
            GainTask(digest, setup, sampled, self.seed, packed.is_code and not sampled)
            for sampled, sizes in ((False, plan.exact_gains), (True, plan.sampled_gains))
            for setup in plan.setups
            if setup.players in sizes
            for digest, packed in self._distinct.items()
            if self._store.gain(digest, setup.players, sampled) is None
            and (self._settings.rank_by == "gain" or not self.profiles[digest].looks_back)
        ]

    def _compute_gains(self, runner: Runner[AgentLoader]) -> None:
        tasks, code = self._missing_gains(), {p.digest for p in self.running if p.is_code}
        for digest, found in self._attempt_each(runner, tasks, len(tasks), "Gains", "gains"):
            turns = {digest: found.turns} if digest in code else {}
            lookup = found.lookup if self._use_lookup(digest, found.players, found.lookup) else None
            self._store.add_gain(digest, found.players, found.sampled, found.gain, lookup, turns)

    def _require_gains_to_rank_by(self) -> None:
        sizes = self.plan.exact_gains, self.plan.sampled_gains
        gains = (self._store.mean_gain(digest, *sizes) for digest in self._distinct)
        if self._settings.rank_by == "gain" and any(gain and gain.cut_short for gain in gains):
            raise UsageError(
                "a gain needs games that are played to their end, and a limit of "
                f"{self.plan.max_rounds:,} rounds cuts some short: use --rank-by field, "
                "or a higher --max-rounds with --overwrite"
            )

    def _attempt_each(
        self,
        runner: Runner[AgentLoader],
        tasks: Iterable[_EntryTask[Result]],
        count: int,
        title: str,
        unit: str = "entries",
    ) -> Iterator[tuple[str, Result]]:
        """The digest and the result for each task that passes. The others' entries fail."""
        attempts = (partial(_attempt, task) for task in tasks if task.digest not in self.failures)
        with progress_bar(title, count, unit, show=self._settings.progress and count > 0) as report:
            for done, (digest, result) in enumerate(runner.map(attempts), 1):
                if isinstance(result, Failure):
                    self.failures.setdefault(digest, result)
                    if result == CAUGHT:  # another try might let it through, if it rolls dice
                        self._store.fail_audit(digest)
                else:
                    yield digest, result
                report(done, "")

    # Lookups, memory and cost

    def _fetch_lookups(self) -> None:
        for digest, setup in product(self._distinct, self.plan.setups):
            self._use_lookup(digest, setup.players, self._store.lookup(digest, setup))

    def _use_lookup(self, digest: str, players: int, lookup: Lookup | None) -> bool:
        """Let the lookup play for its entry, if there is room for it."""
        if lookup is None:
            return False
        live, key = pickle.dumps(lookup), f"{digest} at {players}"
        held = sum(len(packed.live or b"") for packed in self._lookups.values())
        if fits := held + len(live) <= _MOST_LOOKUP_BYTES:
            self._lookups[digest, players] = PackedAgent(key, key, False, live=live)
        return fits

    def _without_lookups(self, lookups: Collection[tuple[str, int]]) -> list[Profile]:
        """The entries that play for themselves at some table size."""
        sizes = self.plan.sizes
        return [
            self.profiles[d] for d in self._distinct if any((d, n) not in lookups for n in sizes)
        ]

    def _bytes_for_games(self, lookups: Collection[tuple[str, int]]) -> int:
        """Of one worker, with the entries that play for themselves and one that is audited."""
        audited = max(self.profiles[digest].peak_bytes for digest in self._distinct)
        playing = sum(profile.peak_bytes for profile in self._without_lookups(lookups))
        return worker_bytes(self._agents, audited + playing)

    def _announce_loading(self) -> None:
        """Code takes seconds to load, and the cost is known only after that."""
        if count := sum(packed.is_code for packed in self._distinct.values()):
            games = sum(part.games for s in self._schedules() for part in self._missing(s))
            remark(
                f"Loading {count:,} entr{'ies' if count > 1 else 'y'} of code, for {games:,} "
                "games. The first answers will tell how long that takes."
            )

    def _announce_cost(self, runner: Runner[AgentLoader]) -> None:
        gains, workers = self._missing_gains(), runner.width
        lookups = {*self._lookups, *((t.digest, t.setup.players) for t in gains if t.tabulate)}
        if self._settings.scheduler is None:
            workers = worker_count(self.plan, self._bytes_for_games(lookups))
        work = WorkLeft(self.profiles, lookups, adjust=self._settings.adjust)
        for task in gains:
            work.add_gain(task)
        for schedule in self._schedules():
            work.add_fixtures(schedule, self._missing(schedule))
        work.add_loads(self._without_lookups(lookups), workers)
        remark(work.in_words(workers, actors_timed=self._actors.keys() <= self._timed))


def _attempt(task: _EntryTask[Result], loader: AgentLoader) -> tuple[str, Result | Failure]:
    """A failure is given as the result, so that the other entries' tasks go on."""
    try:
        return task.digest, trying_again(task, loader)
    except AgentFailedError as error:
        return task.digest, error.failure
