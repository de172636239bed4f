"""Play all that a board needs and does not have yet. An entry that fails drops out alone."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from jollycat_agents.leaderboards import adjusted
from jollycat_agents.leaderboards.adjusted import AdjustedTask
from jollycat_agents.leaderboards.admission import Profile, ProfileTask
from jollycat_agents.leaderboards.cost import LOOKUP, Cost
from jollycat_agents.leaderboards.entries import Entry
from jollycat_agents.leaderboards.gains import GainTask
from jollycat_agents.leaderboards.schedule import FixturesTask, Schedule, plain_row
from jollycat_agents.leaderboards.store import Store
from jollycat_agents.leaderboards.terms import Terms
from jollycat_agents.leaderboards.venue import Venue
from jollycat_agents.policies.loading.specs import heuristics
from jollycat_agents.progress import progress_bar, remark
from jollycat_agents.workers.limits import AgentFailedError, Failure
from jollycat_agents.workers.parcel import Parcel, parcel_of
from jollycat_agents.workers.runner import Runner
from jollycat_env.errors import UsageError

_MOST_LOOKUP_BYTES = 2**28  # past this, entries go on answering for themselves


class Contest:
    def __init__(
        self, entries: Sequence[Entry], terms: Terms, seed: int, store: Store, *, show: bool
    ) -> None:
        self.entries, self.terms, self.seed, self.store = entries, terms, seed, store
        self.panel = [parcel_of(spec, spec) for spec in heuristics(terms.setups[0].rules)]
        self.failures: dict[str, Failure] = {}  # by digest, as are the profiles
        self.profiles: dict[str, Profile] = {}
        self._lookups: dict[tuple[str, int], Parcel] = {}  # by digest and table size
        self._show, self._cost_said = show, False

    @property
    def running(self) -> list[Parcel]:
        """By name, so that the order in which entries were given changes nothing."""
        parcels = [entry.parcel for entry in self.entries if entry.parcel]
        return sorted((p for p in parcels if p.digest not in self.failures), key=lambda p: p.name)

    def schedules(self) -> list[Schedule]:
        terms, running = self.terms, self.running
        names, digests = [p.name for p in running], [p.digest for p in (*running, *self.panel)]
        contents = list(map(self.stored_as, digests))
        games = terms.games, terms.panel_games, terms.head_to_head
        return [
            Schedule(setup, self.seed, games, names, digests, contents) for setup in terms.setups
        ]

    def stored_as(self, digest: str) -> str:
        """What an admitted entry's games and gains are filed under: its content, and its play."""
        profile = self.profiles.get(digest)
        return f"{digest} as trained" if profile and profile.corrected else digest

    def play(self, venue: Venue) -> None:
        """The second stage has workers of its own, which are given the entries' lookups."""
        for stage in (self._prepare, self._play_fixtures):
            if self.running:
                with venue.open([*self.running, *self.panel, *self._lookups.values()]) as runner:
                    self._until_done(stage, runner)

    def _until_done(self, stage: Callable[[Runner], None], runner: Runner) -> None:
        """After a failure the fixtures are drawn anew without that entry, as if it had never been
        entered. Most plain ones stay the same, and are not played again."""
        while self.running:
            try:
                return stage(runner)
            except AgentFailedError as error:
                if all(parcel.digest != error.digest for parcel in self.running):
                    raise UsageError(f"a panel agent failed: {error.failure.reason}") from None
                self.failures[error.digest] = error.failure

    def _prepare(self, runner: Runner) -> None:
        self._admit(runner)
        if self._show and not self._cost_said:
            remark(self._cost().in_words(runner.width))
            self._cost_said = True
        self._compute_gains(runner)

    def _admit(self, runner: Runner) -> None:
        digests = dict.fromkeys(parcel.digest for parcel in self.running)
        tasks = [ProfileTask(d, self.terms.setups) for d in digests if d not in self.profiles]
        show = self._show and bool(tasks)
        with progress_bar("Loading", len(tasks), "entries", show=show) as report:
            for done, (task, profile) in enumerate(runner.map(tasks), 1):
                self.profiles[task.digest] = profile
                report(done, "")

    def _missing_gains(self) -> list[GainTask]:
        """To rank by gain, an entry that looks back is asked too, and fails with the reason."""
        terms, parcels = self.terms, {parcel.digest: parcel for parcel in self.running}
        return [
            GainTask(digest, setup, sampled, self.seed, parcel.is_code and not sampled)
            for sampled, setups in ((False, terms.exact_gains), (True, terms.sampled_gains))
            for setup in setups
            for digest, parcel in parcels.items()
            if self.store.gain(self.stored_as(digest), setup.players, sampled) is None
            and (terms.rank_by == "gain" or not self.profiles[digest].looks_back)
        ]

    def _compute_gains(self, runner: Runner) -> None:
        tasks = self._missing_gains()
        with progress_bar("Gains", len(tasks), "gains", show=self._show and bool(tasks)) as report:
            for done, (task, (gain, lookup)) in enumerate(runner.map(tasks), 1):
                digest, players = task.digest, task.setup.players
                self.store.add_gain(self.stored_as(digest), players, gain)
                held = sum(len(parcel.live or b"") for parcel in self._lookups.values())
                if lookup and held + len(lookup) <= _MOST_LOOKUP_BYTES:
                    key = f"{digest} at {players}"
                    self._lookups[digest, players] = Parcel(key, key, False, live=lookup)
                report(done, "")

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

    def _cost(self) -> Cost:
        cost, gains, adjust = Cost(), self._missing_gains(), self.terms.adjust
        for task in gains:
            cost.add_gain(task, self.profiles[task.digest].speed)
        for schedule in self.schedules():
            options, before = schedule.options, cost.games
            tabulated = {task.digest for task in gains if task.tabulate and task.setup == options}
            asked = {d: p.speed for d, p in self.profiles.items() if d not in tabulated}
            speeds = np.array([asked.get(digest, LOOKUP) for digest in schedule.digests])
            for games in self._missing(schedule):
                batches = len(games.columns) if isinstance(games, AdjustedTask) else 1
                cost.add_games(options, games.lineups, speeds, batches, adjust)
            if adjust and cost.games > before:
                cost.add_pilot(options, adjusted.pilot_games(schedule), speeds)
        return cost

    def _play_fixtures(self, runner: Runner) -> None:
        schedules, done = self.schedules(), 0
        total = sum(t.lineups.size for s in schedules for t in self._missing(s) if self._show)
        with progress_bar("Playing", total, "games", show=total > 0) as report:
            for schedule in schedules:
                for task, rows in runner.map(self._ready(runner, schedule)):
                    self.store.add_rows(task.key, rows)
                    report(done := done + task.lineups.size, "")

    def _ready(self, runner: Runner, schedule: Schedule) -> Iterator[FixturesTask | AdjustedTask]:
        baseline = None
        for task in self._missing(schedule):
            if isinstance(task, AdjustedTask):
                baseline = baseline or adjusted.fit(runner, schedule, task.keys)
                task = replace(task, baseline=baseline)
            yield task
