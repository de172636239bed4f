"""How many workers a board can afford, and the runner that has them."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager

from jollycat_agents.cores import cores, free_memory
from jollycat_agents.leaderboards.plan import BoardPlan, limits_of
from jollycat_agents.workers.loader import AgentLoader
from jollycat_agents.workers.packing import PackedAgent
from jollycat_agents.workers.runner import Key, Runner, open_runner

_MOST_DEFAULT_WORKERS = 8
_BYTES_A_WORKER = 300 * 2**20  # without the entries


def worker_bytes(agents: Sequence[PackedAgent], process_bytes: int) -> int:
    """The memory of a worker whose entries' processes hold `process_bytes` together.

    It holds each agent twice: as it came, and unpacked.
    """
    contents = (part for packed in agents for part in (packed.live or b"", *packed.files.values()))
    return _BYTES_A_WORKER + 2 * sum(map(len, contents)) + process_bytes


def worker_count(plan: BoardPlan, bytes_each: int) -> int:
    """The workers on this machine: by default one for each core, as far as memory allows."""
    if plan.settings.workers is not None:
        return plan.settings.workers
    affordable = free_memory() // bytes_each
    return max(min(cores(), _MOST_DEFAULT_WORKERS, affordable), 1)


def warn_if_short(plan: BoardPlan, bytes_each: int) -> None:
    workers, free = worker_count(plan, bytes_each), free_memory()
    if plan.settings.scheduler is None and (need := workers * bytes_each) > free:
        advice = "use fewer --workers" if workers > 1 else "close other programs"
        warnings.warn(
            f"the games may need {need / 2**30:.1f} GB of memory, and {free / 2**30:.1f} GB "
            f"are free: {advice}, or play on a larger machine",
            stacklevel=4,
        )


@contextmanager
def open_workers(
    plan: BoardPlan, agents: Sequence[PackedAgent], bytes_each: int
) -> Iterator[Runner[AgentLoader]]:
    by_digest: dict[Key, PackedAgent] = {packed.digest: packed for packed in agents}
    limits, trust = limits_of(plan.settings), plan.settings.trust
    with (
        closing(AgentLoader(by_digest, plan.rules, plan.sizes, limits, trust=trust)) as loader,
        open_runner(loader, worker_count(plan, bytes_each), plan.settings.scheduler) as runner,
    ):
        yield runner
