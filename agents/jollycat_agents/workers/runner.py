"""One way to run tasks, wherever the workers are. A task is a function of the job's agents."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from typing import Any, Protocol, TypeVar

from jollycat_agents import extras
from jollycat_agents.policies.agent import Agent
from jollycat_agents.policies.interface import PolicyError
from jollycat_agents.policies.loading.specs import AgentLike
from jollycat_env import checks
from jollycat_env.errors import UsageError
from jollycat_env.options import Options

MAX_WORKERS = 256
Task = TypeVar("Task", bound=Callable[[Any], Any])


class _Workers(Protocol):
    width: int

    def submit(self, task: Callable[[Any], Any]) -> Any: ...


class Runner:
    def __init__(self, cast: Any, workers: _Workers | None) -> None:
        self._cast, self._workers = cast, workers
        self.width = workers.width if workers else 1  # how many tasks run at once

    def map(self, tasks: Iterable[Task]) -> Iterator[tuple[Task, Any]]:
        """Each task with its result, in order. Only a few are ever in flight, so memory is flat."""
        if self._workers is None:
            yield from ((task, task(self._cast)) for task in tasks)
            return
        pending: deque[tuple[Task, Any]] = deque()
        try:
            for task in tasks:
                pending.append((task, self._workers.submit(task)))
                if len(pending) > 4 * self._workers.width:
                    first, future = pending.popleft()
                    yield first, future.result()
            while pending:
                first, future = pending.popleft()
                yield first, future.result()
        finally:
            for _, future in pending:
                future.cancel()


def check_workers(workers: int, scheduler: str | None, *, exact: bool = False) -> None:
    checks.whole_number("workers", workers, 1, MAX_WORKERS)
    if exact and scheduler is not None:
        raise UsageError("--exact computes on this machine's cores, so it takes no --scheduler")
    if scheduler is not None:
        if not isinstance(scheduler, str) or not scheduler.strip():
            raise UsageError(f"scheduler must be an address, not {checks.brief(scheduler)}")
        extras.require("cluster", "--scheduler")


@contextmanager
def open_runner(cast: Any, workers: int, scheduler: str | None) -> Iterator[Runner]:
    """On a cluster if there is a `scheduler`; else in so many processes, or with 1 in this one."""
    if scheduler is not None:
        from jollycat_agents.workers.cluster import ClusterWorkers

        with closing(ClusterWorkers(cast, scheduler)) as cluster:
            yield Runner(cast, cluster)
    elif workers > 1:
        from jollycat_agents.workers.local import LocalWorkers

        with closing(LocalWorkers(cast, workers)) as local:
            yield Runner(cast, local)
    else:
        yield Runner(cast, None)


@contextmanager
def match_runner(
    specs: Sequence[AgentLike],
    agents: Sequence[Agent],
    options: Options,
    workers: int,
    scheduler: str | None,
) -> Iterator[tuple[Runner, list[Any]]]:
    """A runner for agents that the caller trusts, and the key of each. A failure ends the job."""
    if scheduler is None:
        with open_runner(agents, workers, None) as runner:
            yield runner, list(range(len(agents)))
        return
    from jollycat_agents.workers.limits import GENEROUS, AgentFailedError
    from jollycat_agents.workers.loader import AgentLoader
    from jollycat_agents.workers.packing import pack_agent

    packed_agents = [
        pack_agent(spec, agent.name) for spec, agent in zip(specs, agents, strict=True)
    ]
    cast = AgentLoader(packed_agents, options.rules, [options.players], GENEROUS)
    try:
        with open_runner(cast, workers, scheduler) as runner:
            yield runner, [packed.digest for packed in packed_agents]
    except AgentFailedError as error:
        name = next(packed.name for packed in packed_agents if packed.digest == error.digest)
        raise PolicyError(f"agent {name}: {error.failure.reason}") from None
