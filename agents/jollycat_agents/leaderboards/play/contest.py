"""Play all that a board needs and does not have yet. An entry that fails drops out alone."""

import warnings
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, islice, product, tee
from typing import Any, TypeVar

from jollycat_agents.grading.stand_in import stand_in
from jollycat_agents.leaderboards.intake.entries import Entry
from jollycat_agents.leaderboards.plan import BoardPlan, ScheduleInputs
from jollycat_agents.leaderboards.play.admission import Admitted, Profile, ProfileTask, Speed
from jollycat_agents.leaderboards.play.baselines import PilotTask
from jollycat_agents.leaderboards.play.cost import WorkLeft
from jollycat_agents.leaderboards.play.gains import GainTask
from jollycat_agents.leaderboards.play.games import AloneTask, MeetingTask, Results
from jollycat_agents.leaderboards.play.identities import (
    ReplayTask,
    answers_have_changed,
    identity_of,
)
from jollycat_agents.leaderboards.play.lookups import Lookups
from jollycat_agents.leaderboards.play.missing import Missing
from jollycat_agents.leaderboards.play.opponents import fixed_opponents
from jollycat_agents.leaderboards.play.schedule import Schedule
from jollycat_agents.leaderboards.play.trust import announce_lacks, needs_sandbox
from jollycat_agents.leaderboards.play.worker_budget import (
    open_workers,
    warn_if_short,
    worker_bytes,
    worker_count,
)
from jollycat_agents.leaderboards.store import Store
from jollycat_agents.policies.built_in.spec import BuiltIn
from jollycat_agents.policies.loading.specs import heuristics
from jollycat_agents.progress import progress_bar, remark
from jollycat_agents.workers.limits import AgentFailedError, Failure, trying_again
from jollycat_agents.workers.loader import AgentLoader
from jollycat_agents.workers.packing import PackedAgent, pack_agent
from jollycat_agents.workers.runner import Runner
from jollycat_env.errors import UsageError
from jollycat_env.options import Options

_UNMEASURED_BYTES = 2**29  # what an entry's process is taken to hold before its admission
_SHOWS_A_SPEED = 0.2  # seconds of an actor's answers
Result = TypeVar("Result")
# Each of these concerns one entry, whose digest it has.
Task = TypeVar("Task", ProfileTask, ReplayTask, GainTask, PilotTask, AloneTask)


class Contest:
    """One run of a board. Games and gains go to the store, and what was learned of each entry
    to `failures` and `profiles`, by its digest."""

    def __init__(self, entries: Sequence[Entry], plan: BoardPlan, seed: int, store: Store) -> None:
        self.entries, self.plan, self.seed, self._store = entries, plan, seed, store
        self._settings, self._shown = plan.settings, plan.settings.progress
        self.failures: dict[str, Failure] = {}
        self.profiles: dict[str, Profile] = {}
        self.sandbox_lacks: tuple[str, ...] = ()
        self._lookups = Lookups()
        self._tried_again: set[str] = set()  # those that have had their second chance in meetings
        self._has_timed_actors = False

    def play(self) -> None:
        """Admission and gains hold one entry at a time in each worker. The games have workers of
        their own, which are given the lookups."""
        if self.running:
            need = worker_bytes(self._agents, _UNMEASURED_BYTES)
            with open_workers(self.plan, self._agents, need) as runner:
                self._admit(runner)
                self._notice_changes(runner)
                for digest, setup in product(self._distinct, self.plan.setups):
                    stored = self._store.lookup(self._identity(digest), setup)
                    self._lookups.add(digest, setup.players, stored)
                self._announce_cost(runner)
                self._compute_gains(runner)
            self._require_gains_to_rank_by()
        if self.running:
            need = self._bytes_for_games(self._lookups.held)
            warn_if_short(self.plan, need)
            with open_workers(self.plan, self._agents, need) as runner:
                self._play_pilots(runner)
                self._time_actors(runner)
                self._play_games(runner)

    @property
    def running(self) -> list[PackedAgent]:
        """The entries that have not failed. By name, so that their given order changes nothing."""
        agents = [entry.packed for entry in self.entries if entry.packed]
        return sorted((p for p in agents if p.digest not in self.failures), key=lambda p: p.name)

    @property
    def schedule_inputs(self) -> ScheduleInputs:
        running, plan = self.running, self.plan
        return ScheduleInputs(
            names=[packed.name for packed in running],
            identities=[identity_of(p, self._store, trust=self._settings.trust) for p in running],
            pools=list(plan.settings.pools),
            panel=list(heuristics(plan.rules)),
            games=self._settings.games,
            panel_games=plan.panel_games,
            head_to_head=plan.head_to_head,
            pilot_games=plan.pilot_games,
        )

    @property
    def _distinct(self) -> dict[str, PackedAgent]:
        """The running entries by digest: those with the same content are one player."""
        return {packed.digest: packed for packed in self.running}

    @property
    def _agents(self) -> list[PackedAgent]:
        """All that a worker may be asked to load."""
        ours = (*fixed_opponents(self.plan.rules), *map(_stand_in, self.plan.setups))
        return [*self.running, *ours, *self._lookups.agents]

    def _identity(self, digest: str) -> str:
        return identity_of(self._distinct[digest], self._store, trust=self._settings.trust)

    def _missing(self) -> Iterator[Missing]:
        """At each table size, among the entries that are running by then."""
        for setup in self.plan.setups if self.running else ():
            digests = dict(enumerate(packed.digest for packed in self.running))
            admitted = {
                k: Admitted(d, self._lookups.player_for(d, setup.players), self.profiles[d].answers)
                for k, d in digests.items()
            }
            actors = {k for k, digest in digests.items() if self.profiles[digest].is_actor}
            schedule = Schedule(setup, self.seed, self.schedule_inputs)
            yield Missing(schedule, self._store, admitted, actors)

    # Admission and gains

    def _admit(self, runner: Runner[AgentLoader]) -> None:
        if needs_sandbox(self.entries, self._settings):
            self.sandbox_lacks = announce_lacks(runner)
        if self._shown and (count := sum(packed.is_code for packed in self._distinct.values())):
            remark(
                f"Loading {count:,} entr{'ies' if count > 1 else 'y'} of code. "
                "The first answers will tell how long the games take."
            )
        tasks = [ProfileTask(digest, self.plan.setups) for digest in self._distinct]
        for task, profile in self._each_shown(runner, tasks, "Loading"):
            self.profiles[task.digest] = profile

    def _notice_changes(self, runner: Runner[AgentLoader]) -> None:
        changed = {
            digest
            for digest in self._distinct
            if answers_have_changed(
                self._store, self._identity(digest), self.profiles[digest].answers
            )
        }
        replays = (m.replay_task(k) for m in self._missing() for k in m.distinct if k in m.actors)
        for task, has_changed in self._each(runner, list(filter(None, replays))):
            changed |= {task.digest} if has_changed else set()
        for digest, packed in self._distinct.items():
            if digest in changed:
                self._store.add_change(digest)
                warnings.warn(
                    f"{packed.name} plays differently now, though its files are the same: "
                    "its games are played again",
                    stacklevel=4,
                )
            for setup, answers in self.profiles[digest].answers.items():
                self._store.keep_answers(self._identity(digest), setup.players, answers)

    def _missing_gains(self) -> list[GainTask]:
        """To rank by gain, an entry that looks back is asked too, and fails with the reason."""
        plan, identities = self.plan, {digest: self._identity(digest) for digest in self._distinct}
        return [
            GainTask(
                Admitted(digest, digest, self.profiles[digest].answers),
                setup,
                sampled,
                self.seed,
                tabulate=packed.is_code and not sampled,
            )
            for sampled, sizes in ((False, plan.exact_gains), (True, plan.sampled_gains))
            for setup in plan.setups
            if setup.players in sizes
            for digest, packed in self._distinct.items()
            if self._store.gain(identities[digest], setup.players, sampled) is None
            and (self._settings.rank_by == "gain" or not self.profiles[digest].looks_back)
        ]

    def _compute_gains(self, runner: Runner[AgentLoader]) -> None:
        for task, (gain, lookup) in self._each_shown(runner, self._missing_gains(), "Gains"):
            identity, players = self._identity(task.digest), task.setup.players
            kept = lookup if self._lookups.add(task.digest, players, lookup) else None
            self._store.add_gain(identity, players, task.sampled, gain, kept)

    def _require_gains_to_rank_by(self) -> None:
        sizes = self.plan.exact_gains, self.plan.sampled_gains
        gains = (self._store.mean_gain(each, *sizes) for each in self.schedule_inputs.identities)
        if self._settings.rank_by == "gain" and any(gain and gain.cut_short for gain in gains):
            raise UsageError(
                "a gain needs games that are played to their end, and a limit of "
                f"{self.plan.max_rounds:,} rounds cuts some short: use --rank-by population, "
                "or a higher --max-rounds with --overwrite"
            )

    # The games

    def _play_pilots(self, runner: Runner[AgentLoader]) -> None:
        """An actor's calls may be dear, so a stand-in plays its pilot."""
        tasks = []
        for missing in self._missing():
            setup = missing.schedule.options
            for entry in missing.pilots():
                player = missing.admitted[entry]
                if entry in missing.actors:
                    player = replace(player, key=_stand_in(setup).digest)
                key = missing.schedule.pilot_key(entry)
                tasks.append(PilotTask(player, setup, self.seed, self.plan.pilot_games, key))
        for task, baseline in self._each_shown(runner, tasks, "Pilots"):
            self._store.add_baseline(task.key, baseline)

    def _time_actors(self, runner: Runner[AgentLoader]) -> None:
        """Play a few of each actor's own games first, and say the cost again at that speed."""
        untimed = {d for d in self._distinct if self._shown and self.profiles[d].is_actor}
        has_played = False
        for turns, missing in product((2, 32), islice(self._missing(), 1)):
            tasks = [
                task
                for entry in missing.distinct
                if (digest := missing.admitted[entry].digest) in untimed
                for games in [turns * self.profiles[digest].concurrency * self.plan.sizes[0]]
                for task in islice(missing.alone_tasks(entry, games), 1)
            ]
            for task, results in self._each(runner, tasks):
                self._keep(task, results)
                (answers, seconds), has_played = results.actors_pace, True
                speed = Speed(0, seconds / max(answers, 1))
                self.profiles[task.digest] = replace(self.profiles[task.digest], speed=speed)
                untimed -= {task.digest} if seconds > _SHOWS_A_SPEED else set()
        self._has_timed_actors = True
        if has_played:
            self._announce_cost(runner)

    def _play_games(self, runner: Runner[AgentLoader]) -> None:
        total = sum(len(b) for m in self._missing() for b in m.blocks()) if self._shown else 0
        with progress_bar("Playing", total, "games", show=total > 0) as report:
            alone = (t for m in self._missing() for k in m.distinct for t in m.alone_tasks(k))
            played: Iterable[tuple[AloneTask | MeetingTask, Results]]
            played, done = chain(self._each(runner, alone), self._meet(runner)), 0
            for task, results in played:
                self._keep(task, results)
                report(done := min(done + sum(map(len, task.blocks)), total), "")

    def _meet(self, runner: Runner[AgentLoader]) -> Iterator[tuple[MeetingTask, Results]]:
        """After a failure the tables are drawn anew, as if that entry had never come."""
        while True:
            wanted = (t for m in self._missing() for k in m.admitted for t in m.meeting_tasks(k))
            tasks, sent = tee(wanted)
            try:
                yield from zip(tasks, runner.map(sent), strict=True)
                return
            except AgentFailedError as error:
                if error.failure.may_be_the_machine and error.digest not in self._tried_again:
                    self._tried_again.add(error.digest)
                else:
                    self._blame(error)

    def _keep(self, task: AloneTask | MeetingTask, results: Results) -> None:
        self._store.add_rows(zip((block.key for block in task.blocks), results.rows, strict=True))

    # Tasks that each concern one entry

    def _each(
        self, runner: Runner[AgentLoader], tasks: Iterable[Task]
    ) -> Iterator[tuple[Task, Any]]:
        """Each task that passes, with its result. The others' entries fail."""
        tasks, sent = tee(task for task in tasks if task.digest not in self.failures)
        results = runner.map(partial(_attempt, task) for task in sent)
        for task, result in zip(tasks, results, strict=True):
            if isinstance(result, AgentFailedError):
                self._blame(result)
            elif task.digest not in self.failures:
                yield task, result

    def _each_shown(
        self, runner: Runner[AgentLoader], tasks: list[Task], title: str
    ) -> Iterator[tuple[Task, Any]]:
        with progress_bar(title, len(tasks), "entries", show=self._shown and bool(tasks)) as report:
            for task, result in self._each(runner, tasks):
                yield task, result
                report(next(k for k, each in enumerate(tasks, 1) if each is task), "")

    def _blame(self, error: AgentFailedError) -> None:
        if all(error.digest != entry.packed.digest for entry in self.entries if entry.packed):
            raise UsageError(f"a built-in opponent failed: {error.failure.reason}") from None
        self.failures.setdefault(error.digest, error.failure)

    # Memory and cost

    def _without_lookups(self, lookups: Collection[tuple[str, int]]) -> list[Profile]:
        """The entries that play for themselves at some table size."""
        sizes = self.plan.sizes
        return [
            self.profiles[d] for d in self._distinct if any((d, n) not in lookups for n in sizes)
        ]

    def _bytes_for_games(self, lookups: Collection[tuple[str, int]]) -> int:
        """Of one worker. For meetings, it keeps a process for each entry that plays for itself."""
        playing = sum(profile.peak_bytes for profile in self._without_lookups(lookups))
        return worker_bytes(self._agents, playing)

    def _announce_cost(self, runner: Runner[AgentLoader]) -> None:
        if not (self._shown and self.running):
            return
        gains, workers = self._missing_gains(), runner.width
        lookups = {*self._lookups.held, *((t.digest, t.setup.players) for t in gains if t.tabulate)}
        if self._settings.scheduler is None:
            workers = worker_count(self.plan, self._bytes_for_games(lookups))
        work = WorkLeft(self.profiles, lookups)
        for task in gains:
            work.add_gain(task)
        for missing in self._missing():
            work.add_games(missing)
        work.add_loads(self._without_lookups(lookups), workers)
        remark(work.in_words(workers, actors_timed=self._has_timed_actors))


def _stand_in(setup: Options) -> PackedAgent:
    spec = BuiltIn(stand_in(setup).name)
    return pack_agent(spec, spec)


def _attempt(
    task: Callable[[AgentLoader], Result], loader: AgentLoader
) -> Result | AgentFailedError:
    """A failure is given as the result, so that the other entries' tasks go on."""
    try:
        return trying_again(task, loader)
    except AgentFailedError as error:
        return error.with_traceback(None)
