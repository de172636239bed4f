"""Play all that a board needs and does not have yet. An entry that fails drops out alone."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from jollycat_agents.leaderboards.admission import GainTask, Profile, ProfileTask
from jollycat_agents.leaderboards.entries import Entry
from jollycat_agents.leaderboards.schedule import FixturesTask, Schedule
from jollycat_agents.leaderboards.store import Store
from jollycat_agents.progress import progress_bar
from jollycat_agents.workers.limits import AgentFailedError, Failure
from jollycat_agents.workers.parcel import Parcel
from jollycat_agents.workers.runner import Runner
from jollycat_env.errors import UsageError
from jollycat_env.options import Options


@dataclass(frozen=True)
class Terms:
    setups: Sequence[Options]  # one for each table size
    gain_setups: Sequence[Options]  # those at which the exact gain is wanted
    seed: int
    games: int
    panel: Sequence[Parcel]
    needs_gain: bool = False  # to rank by it; an entry that can have none then fails


class Contest:
    def __init__(self, entries: Sequence[Entry], terms: Terms, store: Store) -> None:
        self.entries, self.terms, self.store = entries, terms, store
        self.failures: dict[str, Failure] = {}  # by digest, as are the profiles
        self.profiles: dict[str, Profile] = {}

    @property
    def running(self) -> list[Parcel]:
        """By name, so that the order in which entries were given changes nothing."""
        parcels = [entry.parcel for entry in self.entries if entry.parcel]
        return sorted((p for p in parcels if p.digest not in self.failures), key=lambda p: p.name)

    def schedules(self) -> list[Schedule]:
        terms, running = self.terms, self.running
        names, digests = [p.name for p in running], [p.digest for p in (*running, *terms.panel)]
        contents = list(map(self.stored_as, digests))
        return [
            Schedule(setup, terms.seed, terms.games, names, digests, contents)
            for setup in terms.setups
        ]

    def stored_as(self, digest: str) -> str:
        """What an admitted entry's games and gains are filed under: its content, and its play."""
        profile = self.profiles.get(digest)
        return f"{digest} as trained" if profile and profile.corrected else digest

    def play(self, runner: Runner, *, show: bool) -> None:
        """After a failure the fixtures are drawn anew without that entry, as if it had never been
        entered. Most of them stay the same, and are not played again."""
        while self.running:
            try:
                self._admit(runner, show)
                self._compute_gains(runner, show)
                self._play_fixtures(runner, show)
                return
            except AgentFailedError as error:
                if all(parcel.digest != error.digest for parcel in self.running):
                    raise UsageError(f"a panel agent failed: {error.failure.reason}") from None
                self.failures[error.digest] = error.failure

    def _digests(self) -> list[str]:
        return list(dict.fromkeys(parcel.digest for parcel in self.running))

    def _admit(self, runner: Runner, show: bool) -> None:
        tasks = [
            ProfileTask(d, self.terms.setups) for d in self._digests() if d not in self.profiles
        ]
        with progress_bar("Loading", len(tasks), "entries", show=show and bool(tasks)) as report:
            for done, (task, profile) in enumerate(runner.map(tasks), 1):
                self.profiles[task.digest] = profile
                report(done, "")

    def _compute_gains(self, runner: Runner, show: bool) -> None:
        tasks = [
            GainTask(digest, setup)
            for setup in self.terms.gain_setups
            for digest in self._digests()
            if self.store.gain(self.stored_as(digest), setup.players) is None
            and (self.terms.needs_gain or not self.profiles[digest].looks_back)
        ]
        with progress_bar("Exact gains", len(tasks), "gains", show=show and bool(tasks)) as report:
            for done, (task, gain) in enumerate(runner.map(tasks), 1):
                self.store.add_gain(self.stored_as(task.digest), task.setup.players, gain)
                report(done, "")

    def _play_fixtures(self, runner: Runner, show: bool) -> None:
        def missing() -> Iterator[FixturesTask]:
            for schedule in self.schedules():
                for sheet in schedule.sheets():
                    known, _ = self.store.fixtures(sheet.key, schedule.options.players)
                    yield from schedule.tasks(sheet, known)

        total, done = sum(task.lineups.size for task in missing()) if show else 0, 0
        with progress_bar("Playing", total, "games", show=total > 0) as report:
            for task, wins in runner.map(missing()):
                self.store.add_fixtures(task.key, task.ids, wins)
                report(done := done + wins.size, "")
