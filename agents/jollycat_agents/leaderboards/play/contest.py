"""Play all that a board needs and does not have yet."""

import warnings
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import astuple, replace
from itertools import chain, islice, product, tee

from jollycat_agents.leaderboards.intake.entries import Entry
from jollycat_agents.leaderboards.plan import BoardPlan, limits_of
from jollycat_agents.leaderboards.play.admission import Admitted, Profile, ProfileTask, Speed
from jollycat_agents.leaderboards.play.baselines import PilotTask
from jollycat_agents.leaderboards.play.cost import WorkLeft
from jollycat_agents.leaderboards.play.field import Field, packed_stand_in
from jollycat_agents.leaderboards.play.gains import GainTask
from jollycat_agents.leaderboards.play.games import AloneTask, MeetingTask, Results
from jollycat_agents.leaderboards.play.identities import answers_have_changed, limits_have_dropped
from jollycat_agents.leaderboards.play.trust import announce_lacks, needs_sandbox
from jollycat_agents.leaderboards.play.worker_budget import (
    open_workers,
    warn_if_short,
    worker_bytes,
    worker_count,
)
from jollycat_agents.leaderboards.store import Store
from jollycat_agents.progress import progress_bar, remark
from jollycat_agents.workers.limits import AgentFailedError
from jollycat_agents.workers.loader import AgentLoader
from jollycat_agents.workers.runner import Runner
from jollycat_env.errors import UsageError

_UNMEASURED_BYTES = 2**29  # what an entry's process is taken to hold before its admission
_SHOWS_A_SPEED = 0.2  # seconds of an actor's answers


class Contest:
    """One run of a board. Games and gains go to the store, and the rest to `field`."""

    def __init__(self, entries: Sequence[Entry], plan: BoardPlan, seed: int, store: Store) -> None:
        self.field = Field(entries, plan, seed, store)
        self.plan, self.seed, self._store = plan, seed, store
        self._settings, self._shown = plan.settings, plan.settings.progress
        self.sandbox_lacks: tuple[str, ...] = ()
        self._tried_again: set[str] = set()  # those that have had their second chance in meetings
        self._has_timed_actors = False

    def play(self) -> None:
        """Admission and gains hold one entry at a time in each worker. The games have workers of
        their own, which are given the lookups."""
        if self.field.running:
            need = worker_bytes(self.field.agents, _UNMEASURED_BYTES)
            with open_workers(self.plan, self.field.agents, need) as runner:
                self._admit(runner)
                self._notice_changes(runner)
                for digest, setup in product(self.field.distinct, self.plan.setups):
                    stored = self._store.lookup(self.field.identity(digest), setup)
                    self.field.lookups.add(digest, setup.players, stored)
                self._announce_cost(runner)
                self._compute_gains(runner)
            self._require_gains_to_rank_by()
        if self.field.running:
            need = self._bytes_for_games(self.field.lookups.held)
            warn_if_short(self.plan, need)
            with open_workers(self.plan, self.field.agents, need) as runner:
                self._play_pilots(runner)
                self._time_actors(runner)
                self._play_games(runner)

    # Admission and gains

    def _admit(self, runner: Runner[AgentLoader]) -> None:
        if needs_sandbox(self.field.entries, self._settings):
            self.sandbox_lacks = announce_lacks(runner)
        count = sum(packed.is_code for packed in self.field.distinct.values())
        if self._shown and count:
            remark(
                f"Loading {count:,} entr{'ies' if count > 1 else 'y'} of code. "
                "The first answers will tell how long the games take."
            )
        tasks = [ProfileTask(digest, self.plan.setups) for digest in self.field.distinct]
        for task, profile in self.field.attempt_with_progress(runner, tasks, "Loading"):
            self.field.profiles[task.digest] = profile

    def _notice_changes(self, runner: Runner[AgentLoader]) -> None:
        changed = {
            digest
            for digest in self.field.distinct
            if answers_have_changed(
                self._store, self.field.identity(digest), self.field.profiles[digest].answers
            )
        }
        replays = (
            m.replay_task(k) for m in self.field.missing() for k in m.distinct if k in m.actors
        )
        for task, has_changed in self.field.attempt(runner, list(filter(None, replays))):
            changed |= {task.digest} if has_changed else set()
        limits = limits_of(self._settings)
        for digest, packed in self.field.distinct.items():
            is_held_tighter = limits_have_dropped(self._store, self.field.identity(digest), limits)
            if digest in changed or (packed.is_code and is_held_tighter):
                self._store.add_change(digest)
            self._store.keep_limits(self.field.identity(digest), astuple(limits))
            if digest in changed:
                warnings.warn(
                    f"{packed.name} plays differently now, though its files are the same: "
                    "its games are played again",
                    stacklevel=4,
                )
            for setup, answers in self.field.profiles[digest].answers.items():
                self._store.keep_answers(self.field.identity(digest), setup.players, answers)

    def _missing_gains(self) -> list[GainTask]:
        """To rank by gain, an entry that looks back is asked too, and fails with the reason."""
        plan = self.plan
        return [
            GainTask(
                Admitted(digest, digest, self.field.profiles[digest].answers),
                setup,
                sampled,
                self.seed,
                tabulate=packed.is_code and not sampled,
            )
            for sampled, sizes in ((False, plan.exact_gains), (True, plan.sampled_gains))
            for setup in plan.setups
            if setup.players in sizes
            for digest, packed in self.field.distinct.items()
            if self._store.gain(self.field.identity(digest), setup.players, sampled) is None
            and (self._settings.rank_by == "gain" or not self.field.profiles[digest].looks_back)
        ]

    def _compute_gains(self, runner: Runner[AgentLoader]) -> None:
        for task, (gain, lookup) in self.field.attempt_with_progress(
            runner, self._missing_gains(), "Gains"
        ):
            identity, players = self.field.identity(task.digest), task.setup.players
            kept = lookup if self.field.lookups.add(task.digest, players, lookup) else None
            self._store.add_gain(identity, players, task.sampled, gain, kept)

    def _require_gains_to_rank_by(self) -> None:
        sizes = self.plan.exact_gains, self.plan.sampled_gains
        gains = (
            self._store.mean_gain(each, *sizes) for each in self.field.schedule_inputs.identities
        )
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
        for missing in self.field.missing():
            setup = missing.schedule.options
            for entry in missing.pilots():
                player = missing.admitted[entry]
                if entry in missing.actors:
                    player = replace(player, key=packed_stand_in(setup).digest)
                key = missing.schedule.pilot_key(entry)
                tasks.append(PilotTask(player, setup, self.seed, self.plan.pilot_games, key))
        for task, baseline in self.field.attempt_with_progress(runner, tasks, "Pilots"):
            self._store.add_baseline(task.key, baseline)

    def _time_actors(self, runner: Runner[AgentLoader]) -> None:
        """Play a few of each actor's own games first, and say the cost again at that speed."""
        untimed = {
            d for d in self.field.distinct if self._shown and self.field.profiles[d].is_actor
        }
        has_played = False
        for turns, missing in product((2, 32), islice(self.field.missing(), 1)):
            tasks = [
                task
                for entry in missing.distinct
                if (digest := missing.admitted[entry].digest) in untimed
                for games in [turns * self.field.profiles[digest].concurrency * self.plan.sizes[0]]
                for task in islice(missing.alone_tasks(entry, games), 1)
            ]
            for task, results in self.field.attempt(runner, tasks):
                self._keep(task, results)
                (answers, seconds), has_played = results.actors_pace, True
                speed = Speed(0, seconds / max(answers, 1))
                self.field.profiles[task.digest] = replace(
                    self.field.profiles[task.digest], speed=speed
                )
                untimed -= {task.digest} if seconds > _SHOWS_A_SPEED else set()
        self._has_timed_actors = True
        if has_played:
            self._announce_cost(runner)

    def _play_games(self, runner: Runner[AgentLoader]) -> None:
        total = sum(len(b) for m in self.field.missing() for b in m.blocks()) if self._shown else 0
        with progress_bar("Playing", total, "games", show=total > 0) as report:
            alone = (t for m in self.field.missing() for k in m.distinct for t in m.alone_tasks(k))
            played: Iterable[tuple[AloneTask | MeetingTask, Results]]
            played, done = chain(self.field.attempt(runner, alone), self._meet(runner)), 0
            for task, results in played:
                self._keep(task, results)
                report(done := min(done + sum(map(len, task.blocks)), total), "")

    def _meet(self, runner: Runner[AgentLoader]) -> Iterator[tuple[MeetingTask, Results]]:
        """After a failure the tables are drawn anew, as if that entry had never come."""
        while True:
            wanted = (
                t for m in self.field.missing() for k in m.admitted for t in m.meeting_tasks(k)
            )
            tasks, sent = tee(wanted)
            try:
                yield from zip(tasks, runner.map(sent), strict=True)
                return
            except AgentFailedError as error:
                if error.failure.may_be_the_machine and error.digest not in self._tried_again:
                    self._tried_again.add(error.digest)
                else:
                    self.field.blame(error)

    def _keep(self, task: AloneTask | MeetingTask, results: Results) -> None:
        self._store.add_rows(zip((block.key for block in task.blocks), results.rows, strict=True))

    # Memory and cost

    def _without_lookups(self, lookups: Collection[tuple[str, int]]) -> list[Profile]:
        """The entries that play for themselves at some table size."""
        sizes = self.plan.sizes
        return [
            self.field.profiles[d]
            for d in self.field.distinct
            if any((d, n) not in lookups for n in sizes)
        ]

    def _bytes_for_games(self, lookups: Collection[tuple[str, int]]) -> int:
        """Of one worker. For meetings, it keeps a process for each entry that plays for itself."""
        playing = sum(profile.peak_bytes for profile in self._without_lookups(lookups))
        return worker_bytes(self.field.agents, playing)

    def _announce_cost(self, runner: Runner[AgentLoader]) -> None:
        if not (self._shown and self.field.running):
            return
        gains, workers = self._missing_gains(), runner.width
        lookups = {
            *self.field.lookups.held,
            *((t.digest, t.setup.players) for t in gains if t.tabulate),
        }
        if self._settings.scheduler is None:
            workers = worker_count(self.plan, self._bytes_for_games(lookups))
        work = WorkLeft(self.field.profiles, lookups)
        for task in gains:
            work.add_gain(task)
        for missing in self.field.missing():
            work.add_games(missing)
        work.add_loads(self._without_lookups(lookups), workers)
        remark(work.in_words(workers, actors_timed=self._has_timed_actors))
