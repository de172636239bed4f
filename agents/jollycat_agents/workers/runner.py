"""One way to run tasks, wherever the workers are.

A task is a function of the job's players, usually a `functools.partial`. It names them by their
keys, so that it can travel without them.
"""

from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from typing import Any, Generic, Protocol, TypeAlias, TypeVar

from jollycat_agents import extras
from jollycat_agents.arena.hidden_state import is_ours
from jollycat_agents.policies.agent import Agent, Player
from jollycat_agents.policies.interface import PolicyError
from jollycat_agents.policies.loading.specs import AgentLike
from jollycat_agents.settings import WorkSettings
from jollycat_agents.threads import in_order, thread_count, threaded_map
from jollycat_env import checks
from jollycat_env.errors import UsageError
from jollycat_env.options import Options

MAX_WORKERS = 256
Key: TypeAlias = int | str


class Players(Protocol):
    """A job's players: a dictionary of agents, or an `AgentLoader` that loads each on demand."""

    def __getitem__(self, key: Key, /) -> Player: ...


Held = TypeVar("Held", bound=Players, covariant=True)
Given = TypeVar("Given", bound=Players)
Result = TypeVar("Result")


class _Future(Protocol):
    def result(self) -> Any: ...

    def cancel(self) -> object: ...


class _Workers(Protocol):
    width: int

    def submit(self, task: Callable[[Any], Any]) -> _Future: ...


class Runner(Generic[Held]):
    """Without workers, tasks run in this process: in threads, if they run no code of a user's."""

    def __init__(self, players: Held, workers: _Workers | None = None) -> None:
        self._players, self._workers = players, workers
        self.is_here = workers is None
        self.has_threads = self.is_here and _are_ours(players)
        # How many tasks run at once.
        self.width = workers.width if workers else thread_count() if self.has_threads else 1

    def map(
        self, tasks: Iterable[Callable[[Held], Result]], *, are_small: bool = False
    ) -> Generator[Result, None, None]:
        """The results, in order. Only a few tasks are ever in flight, so memory is flat.

        Tasks that `are_small` spend their time in Python, where threads only slow each other.
        """
        if self._workers is None:
            run = threaded_map if self.has_threads and not are_small else map
            yield from run(lambda task: task(self._players), tasks)
        else:
            yield from in_order(map(self._workers.submit, tasks), 4 * self.width)


def _are_ours(players: Players) -> bool:
    return isinstance(players, dict) and bool(players) and all(map(is_ours, players.values()))


def runner_of(*players: Player) -> Runner[Players]:
    """In this process, with the keys 0, 1 and so on."""
    return Runner(dict[Key, Player](enumerate(players)))


def check_workers(workers: int | None, scheduler: str | None) -> None:
    if workers is not None:
        checks.whole_number("workers", workers, 1, MAX_WORKERS)
    if scheduler is not None:
        if not isinstance(scheduler, str) or not scheduler.strip():
            raise UsageError(f"scheduler must be an address, not {checks.brief(scheduler)}")
        extras.require("cluster", "--scheduler")


@contextmanager
def open_runner(players: Given, workers: int, scheduler: str | None) -> Iterator[Runner[Given]]:
    """On a cluster if there is a `scheduler`; else in so many processes, or with 1 in this one."""
    if scheduler is not None:
        from jollycat_agents.workers.cluster import ClusterWorkers

        with closing(ClusterWorkers(players, scheduler)) as cluster:
            yield Runner(players, cluster)
    elif workers > 1:
        from jollycat_agents.workers.local import LocalWorkers

        with closing(LocalWorkers(players, workers)) as local:
            yield Runner(players, local)
    else:
        yield Runner(players)


@contextmanager
def trusting_runner(
    specs: Mapping[Key, AgentLike],
    agents: Mapping[Key, Agent],
    options: Options,
    work: WorkSettings,
) -> Iterator[Runner[Players]]:
    """For the caller's own agents, which have no limits. A failure of one ends the job."""
    if work.scheduler is None:
        with open_runner(agents, work.workers or 1, None) as runner:
            yield runner
        return
    from jollycat_agents.workers.limits import GENEROUS, AgentFailedError
    from jollycat_agents.workers.loader import AgentLoader
    from jollycat_agents.workers.packing import pack_agent

    packed = {key: pack_agent(specs[key], agent.name) for key, agent in agents.items()}
    loader = AgentLoader(packed, options.rules, [options.players], GENEROUS, trust=True)
    try:
        with open_runner(loader, 1, work.scheduler) as remote:
            yield remote
    except AgentFailedError as error:
        name = next(each.name for each in packed.values() if each.digest == error.digest)
        raise PolicyError(f"agent {name}: {error.failure.reason}") from None
