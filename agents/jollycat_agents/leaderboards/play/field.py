"""A board's entries during one run: who is still in, and what is known of each."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import tee
from typing import Any, TypeVar

from jollycat_agents.grading.stand_in import stand_in
from jollycat_agents.leaderboards.intake.entries import Entry
from jollycat_agents.leaderboards.plan import BoardPlan, ScheduleInputs
from jollycat_agents.leaderboards.play.admission import Admitted, Profile, ProfileTask
from jollycat_agents.leaderboards.play.baselines import PilotTask
from jollycat_agents.leaderboards.play.gains import GainTask
from jollycat_agents.leaderboards.play.games import AloneTask
from jollycat_agents.leaderboards.play.identities import ReplayTask, identity_of
from jollycat_agents.leaderboards.play.lookups import Lookups
from jollycat_agents.leaderboards.play.missing import Missing
from jollycat_agents.leaderboards.play.opponents import fixed_opponents
from jollycat_agents.leaderboards.play.schedule import Schedule
from jollycat_agents.leaderboards.store import Store
from jollycat_agents.policies.built_in.spec import BuiltIn
from jollycat_agents.policies.loading.specs import heuristics
from jollycat_agents.progress import progress_bar
from jollycat_agents.workers.limits import AgentFailedError, Failure, trying_again
from jollycat_agents.workers.loader import AgentLoader
from jollycat_agents.workers.packing import PackedAgent, pack_agent
from jollycat_agents.workers.runner import Runner
from jollycat_env.errors import UsageError
from jollycat_env.options import Options

Result = TypeVar("Result")
# Each of these concerns one entry, whose digest it has.
Task = TypeVar("Task", ProfileTask, ReplayTask, GainTask, PilotTask, AloneTask)


class Field:
    """`failures` and `profiles` are by digest. An entry that fails drops out alone."""

    def __init__(self, entries: Sequence[Entry], plan: BoardPlan, seed: int, store: Store) -> None:
        self.entries, self.plan, self.seed, self._store = entries, plan, seed, store
        self._settings = plan.settings
        self.failures: dict[str, Failure] = {}
        self.profiles: dict[str, Profile] = {}
        self.lookups = Lookups()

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
    def distinct(self) -> dict[str, PackedAgent]:
        """The running entries by digest: those with the same content are one player."""
        return {packed.digest: packed for packed in self.running}

    @property
    def agents(self) -> list[PackedAgent]:
        """All that a worker may be asked to load."""
        ours = (*fixed_opponents(self.plan.rules), *map(packed_stand_in, self.plan.setups))
        return [*self.running, *ours, *self.lookups.agents]

    def identity(self, digest: str) -> str:
        return identity_of(self.distinct[digest], self._store, trust=self._settings.trust)

    def missing(self) -> Iterator[Missing]:
        """At each table size, among the entries that are running by then."""
        for setup in self.plan.setups if self.running else ():
            digests = dict(enumerate(packed.digest for packed in self.running))
            admitted = {
                k: Admitted(d, self.lookups.player_for(d, setup.players), self.profiles[d].answers)
                for k, d in digests.items()
            }
            actors = {k for k, digest in digests.items() if self.profiles[digest].is_actor}
            schedule = Schedule(setup, self.seed, self.schedule_inputs)
            yield Missing(schedule, self._store, admitted, actors)

    def attempt(
        self, runner: Runner[AgentLoader], tasks: Iterable[Task]
    ) -> Iterator[tuple[Task, Any]]:
        """Each task that passes, with its result. The others' entries fail."""
        tasks, sent = tee(task for task in tasks if task.digest not in self.failures)
        results = runner.map(partial(_attempt, task) for task in sent)
        for task, result in zip(tasks, results, strict=True):
            if isinstance(result, AgentFailedError):
                self.blame(result)
            elif task.digest not in self.failures:
                yield task, result

    def attempt_with_progress(
        self, runner: Runner[AgentLoader], tasks: list[Task], title: str
    ) -> Iterator[tuple[Task, Any]]:
        show = self._settings.progress and bool(tasks)
        with progress_bar(title, len(tasks), "entries", show=show) as report:
            for task, result in self.attempt(runner, tasks):
                yield task, result
                report(next(k for k, each in enumerate(tasks, 1) if each is task), "")

    def blame(self, error: AgentFailedError) -> None:
        if all(error.digest != entry.packed.digest for entry in self.entries if entry.packed):
            raise UsageError(f"a built-in opponent failed: {error.failure.reason}") from None
        self.failures.setdefault(error.digest, error.failure)


def packed_stand_in(setup: Options) -> PackedAgent:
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
