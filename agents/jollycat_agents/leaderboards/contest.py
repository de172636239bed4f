"""Play all that a board needs and does not have yet. An entry that fails drops out alone."""

import pickle
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product, tee
from typing import Any

import numpy as np

from jollycat_agents.leaderboards import adjusted
from jollycat_agents.leaderboards.adjusted import AdjustedTask
from jollycat_agents.leaderboards.admission import Profile, ProfileTask
from jollycat_agents.leaderboards.audit import CAUGHT, AuditTask, WitnessedTask, turn_type
from jollycat_agents.leaderboards.cost import LOOKUP, Cost
from jollycat_agents.leaderboards.entries import Entry
from jollycat_agents.leaderboards.gains import Gain, GainTask, mean_gain
from jollycat_agents.leaderboards.schedule import FixturesTask, Schedule, plain_row
from jollycat_agents.leaderboards.store import Store
from jollycat_agents.leaderboards.terms import Terms
from jollycat_agents.leaderboards.venue import Venue
from jollycat_agents.policies.built_in.lookup import Lookup
from jollycat_agents.policies.built_in.population import POOLS
from jollycat_agents.policies.loading.specs import heuristics
from jollycat_agents.progress import progress_bar, remark
from jollycat_agents.workers.limits import AgentFailedError, Failure, trying_again
from jollycat_agents.workers.packing import PackedAgent, pack_agent
from jollycat_agents.workers.runner import Runner
from jollycat_env.errors import UsageError

_MOST_LOOKUP_BYTES = 2**28  # past this, entries go on answering for themselves
_UNMEASURED_BYTES = 2**29  # what an entry's process is taken to hold before its admission


@dataclass(frozen=True)
class _Trial:
    """A task about one entry. It gives a failure as its result, so that the others go on."""

    task: Any

    def __call__(self, cast: Any) -> Any:
        try:
            return trying_again(self.task, cast)
        except AgentFailedError as error:
            return error.failure


class Contest:
    def __init__(
        self, entries: Sequence[Entry], terms: Terms, seed: int, store: Store, *, show: bool
    ) -> None:
        self.entries, self.terms, self.seed, self.store = entries, terms, seed, store
        self.panel = [pack_agent(spec, spec) for spec in heuristics(terms.setups[0].rules)]
        self._pool_members = [pack_agent(spec, spec) for p in terms.pools for spec in POOLS[p]]
        self.failures: dict[str, Failure] = {}  # by digest, as are the profiles
        self.profiles: dict[str, Profile] = {}
        self._lookups: dict[tuple[str, int], PackedAgent] = {}  # by digest and table size
        self._late: set[str] = set()  # those that have had their one timeout in the games
        self._show = show

    @property
    def running(self) -> list[PackedAgent]:
        """By name, so that the order in which entries were given changes nothing."""
        packed_agents = [entry.packed for entry in self.entries if entry.packed]
        return sorted(
            (p for p in packed_agents if p.digest not in self.failures), key=lambda p: p.name
        )

    def schedules(self) -> list[Schedule]:
        terms, running = self.terms, self.running
        names, pools = [p.name for p in running], {p: len(POOLS[p]) for p in terms.pools}
        digests = [p.digest for p in (*running, *self.panel, *self._pool_members)]
        games = terms.games, terms.panel_games, terms.head_to_head
        return [Schedule(setup, self.seed, games, names, digests, pools) for setup in terms.setups]

    def play(self, venue: Venue) -> None:
        """The first stage holds one entry at a time in each worker. The games have workers of
        their own, which are given the lookups, and keep a process for each entry without one."""
        self.failures |= {
            p.digest: CAUGHT for p in self.running if self.store.failed_audit(p.digest)
        }
        if self.running:
            with venue.open(self._packed_agents, _UNMEASURED_BYTES) as runner:
                self._admit(runner)
                self._fetch_lookups()
                if self._show and self.running:
                    self._announce_cost(venue, runner)
                self._compute_gains(runner)
            self._require_gains_to_rank_by()
        if self.running:
            held = self._process_bytes(self._lookups)
            venue.warn_if_short(self._packed_agents, held)
            with venue.open(self._packed_agents, held) as runner:
                self._until_done(runner)

    @property
    def _packed_agents(self) -> list[PackedAgent]:
        return [*self.running, *self.panel, *self._pool_members, *self._lookups.values()]

    def _needing_processes(self, tabulated: Collection[tuple[str, int]]) -> list[Profile]:
        sizes = self.terms.sizes
        digests = {p.digest for p in self.running for n in sizes if (p.digest, n) not in tabulated}
        return [self.profiles[digest] for digest in digests]

    def _process_bytes(self, tabulated: Collection[tuple[str, int]]) -> int:
        """In one worker: the entries that play for themselves, and one that is audited."""
        largest = max(self.profiles[packed.digest].peak_bytes for packed in self.running)
        return largest + sum(each.peak_bytes for each in self._needing_processes(tabulated))

    def _until_done(self, runner: Runner[Any]) -> None:
        """After a failure the fixtures are drawn anew without that entry, as if it had never been
        entered. Most plain ones stay the same, and are not played again."""
        while entered := self.running:
            try:
                self._play_fixtures(runner)
            except AgentFailedError as error:
                if all(packed.digest != error.digest for packed in entered):
                    raise UsageError(f"a panel agent failed: {error.failure.reason}") from None
                if error.failure.status != "timeout" or error.digest in self._late:
                    self.failures[error.digest] = error.failure
                else:
                    self._late.add(error.digest)
                continue
            self._audit(runner)
            if len(self.running) == len(entered):
                return

    def _try(
        self,
        runner: Runner[Any],
        tasks: Iterable[Any],
        count: int,
        title: str,
        unit: str = "entries",
    ) -> Iterator[tuple[Any, Any]]:
        """Run tasks that each concern one entry, and give the results of those that pass."""
        trials, sent = tee(_Trial(task) for task in tasks if task.digest not in self.failures)
        with progress_bar(title, count, unit, show=self._show and count > 0) as report:
            for done, (result, trial) in enumerate(zip(runner.map(sent), trials, strict=True), 1):
                if isinstance(result, Failure):
                    self.failures.setdefault(trial.task.digest, result)
                    if result == CAUGHT:  # another try might let it through, if it rolls dice
                        self.store.fail_audit(trial.task.digest)
                else:
                    yield trial.task, result
                report(done, "")

    def _admit(self, runner: Runner[Any]) -> None:
        tasks = [ProfileTask(d, self.terms.setups) for d in {p.digest: p for p in self.running}]
        for task, profile in self._try(runner, tasks, len(tasks), "Loading"):
            self.profiles[task.digest] = profile

    def _audit(self, runner: Runner[Any]) -> None:
        rules, sizes = self.terms.setups[0].rules, self.terms.sizes

        def audit(digest: str) -> AuditTask:
            turns = [self.store.unaudited(digest, size, turn_type(rules)) for size in sizes]
            return AuditTask(digest, rules, turns)

        due = [d for d in {p.digest: p for p in self.running} if any(map(len, audit(d).turns))]
        for task, _ in self._try(runner, map(audit, due), len(due), "Auditing"):
            for size in sizes:
                self.store.pass_audit(task.digest, size)

    def _missing_gains(self) -> list[GainTask]:
        """To rank by gain, an entry that looks back is asked too, and fails with the reason."""
        terms, packed_agents = self.terms, {packed.digest: packed for packed in self.running}
        return [
            GainTask(digest, setup, sampled, self.seed, packed.is_code and not sampled)
            for sampled, setups in ((False, terms.exact_gains), (True, terms.sampled_gains))
            for setup in setups
            for digest, packed in packed_agents.items()
            if self.store.gain(digest, setup.players, sampled) is None
            and (terms.rank_by == "gain" or not self.profiles[digest].looks_back)
        ]

    def _compute_gains(self, runner: Runner[Any]) -> None:
        tasks, code = self._missing_gains(), {p.digest for p in self.running if p.is_code}
        for task, (gain, lookup, turns) in self._try(runner, tasks, len(tasks), "Gains", "gains"):
            digest, players = task.digest, task.setup.players
            heard = {digest: turns} if digest in code else {}
            kept = lookup if self._hold(digest, players, lookup) else None
            self.store.add_gain(digest, players, task.sampled, gain, kept, heard)

    def gain(self, digest: str) -> Gain | None:
        """An admitted entry's mean gain over the table sizes, if it has one."""
        terms = self.terms
        found = [
            self.store.gain(digest, setup.players, setup in terms.sampled_gains)
            for setup in (*terms.exact_gains, *terms.sampled_gains)
        ]
        gains = [gain for gain in found if gain]
        return mean_gain(gains) if gains and not self.profiles[digest].looks_back else None

    def _require_gains_to_rank_by(self) -> None:
        gains = [self.gain(packed.digest) for packed in self.running]
        if self.terms.rank_by == "gain" and any(gain and gain.cut_short for gain in gains):
            raise UsageError(
                "a gain needs games that are played to their end, and a limit of "
                f"{self.terms.setups[0].max_rounds:,} rounds cuts some short: use --rank-by field, "
                "or a higher --max-rounds with --overwrite"
            )

    def _fetch_lookups(self) -> None:
        for digest, setup in product({p.digest: p for p in self.running}, self.terms.setups):
            self._hold(digest, setup.players, self.store.lookup(digest, setup))

    def _hold(self, digest: str, players: int, lookup: Lookup | None) -> bool:
        """Let the lookup play for its entry, if there is room for it."""
        if lookup is None:
            return False
        live, key = pickle.dumps(lookup), f"{digest} at {players}"
        held = sum(len(packed.live or b"") for packed in self._lookups.values())
        if fits := held + len(live) <= _MOST_LOOKUP_BYTES:
            self._lookups[digest, players] = PackedAgent(key, key, False, live=live)
        return fits

    def _cast_keys(self, schedule: Schedule) -> list[str]:
        """Who plays for each member: itself, or the lookup of its answers."""
        lookups = [self._lookups.get((d, schedule.options.players)) for d in schedule.digests]
        return [p.digest if p else d for p, d in zip(lookups, schedule.digests, strict=True)]

    def _missing(self, schedule: Schedule) -> Iterator[FixturesTask | AdjustedTask]:
        keys = self._cast_keys(schedule)
        for sheet in schedule.sheets():
            if self.terms.adjust:
                known = self.store.rows(adjusted.stored_key(schedule, sheet), adjusted.ROW)
                yield from adjusted.tasks(schedule, sheet, known["id"], keys)
            else:
                known = self.store.rows(sheet.key, plain_row(schedule.options.players))
                yield from schedule.tasks(sheet, known["id"], keys)

    def _announce_cost(self, venue: Venue, runner: Runner[Any]) -> None:
        gains, workers = self._missing_gains(), runner.width
        tabulated = {(task.digest, task.setup.players) for task in gains if task.tabulate}
        tabulated.update(self._lookups)
        if venue.scheduler is None:
            workers = venue.width(self._packed_agents, self._process_bytes(tabulated))
        remark(self._cost(gains, tabulated, workers).in_words(workers))

    def _cost(
        self, gains: list[GainTask], tabulated: Collection[tuple[str, int]], workers: int
    ) -> Cost:
        cost, adjust = Cost(), self.terms.adjust
        for task in gains:
            cost.add_gain(task, self.profiles[task.digest])
        for schedule in self.schedules():
            options, before = schedule.options, cost.games
            asked = {
                digest: profile.speed
                for digest, profile in self.profiles.items()
                if (digest, options.players) not in tabulated
            }
            speeds = np.array([asked.get(digest, LOOKUP) for digest in schedule.digests])
            for games in self._missing(schedule):
                batches = len(games.columns) if isinstance(games, AdjustedTask) else 1
                cost.add_games(options, games.lineups, speeds, batches, adjust)
            if adjust and cost.games > before:
                cost.add_pilot(options, adjusted.pilot_games(schedule), speeds)
        if cost.games:
            cost.add_loads(self._needing_processes(tabulated), workers)
            cost.add_loads(self.profiles.values(), 1)  # for the audit
        return cost

    def _play_fixtures(self, runner: Runner[Any]) -> None:
        schedules, done = self.schedules(), 0
        total = sum(t.lineups.size for s in schedules for t in self._missing(s) if self._show)
        with progress_bar("Playing", total, "games", show=total > 0) as report:
            for schedule in schedules:
                tasks, sent = tee(self._ready(runner, schedule))
                for (rows, turns), watched in zip(runner.map(sent), tasks, strict=True):
                    self.store.add_rows(watched.task.key, rows, watched.setup.players, turns)
                    report(done := done + watched.games, "")

    def _ready(self, runner: Runner[Any], schedule: Schedule) -> Iterator[WitnessedTask]:
        baseline, code = None, {packed.digest for packed in self.running if packed.is_code}
        members = zip(self._cast_keys(schedule), schedule.digests, strict=True)
        digests = {key: digest for key, digest in members if digest in code}
        for number, task in enumerate(self._missing(schedule)):
            if isinstance(task, AdjustedTask):
                baseline = baseline or adjusted.fit(runner, schedule, task.keys)
                task = replace(task, baseline=baseline)
            yield WitnessedTask(
                task, schedule.options, task.lineups.size, digests, (self.seed, number)
            )
