"""Where a board's games are played: in this process, on workers of its own, or on a cluster."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from typing import Any

import psutil

from jollycat_agents.cores import cores
from jollycat_agents.leaderboards.terms import Terms
from jollycat_agents.workers.loader import AgentLoader
from jollycat_agents.workers.packing import PackedAgent
from jollycat_agents.workers.runner import Runner, check_workers, open_runner

_MOST_DEFAULT_WORKERS = 8
_BYTES_A_WORKER = 300 * 2**20  # without the entries


@dataclass(frozen=True)
class Venue:
    terms: Terms
    workers: int | None
    scheduler: str | None

    def __post_init__(self) -> None:
        check_workers(1 if self.workers is None else self.workers, self.scheduler)

    def width(self, packed_agents: Sequence[PackedAgent], process_bytes: int) -> int:
        """The workers here: by default one for each core, as far as memory allows.

        `process_bytes` is what the entries' processes hold together, in each worker.
        """
        if self.workers is not None:
            return self.workers
        affordable = psutil.virtual_memory().available // _need(packed_agents, process_bytes)
        return max(min(cores(), _MOST_DEFAULT_WORKERS, affordable), 1)

    def warn_if_short(self, packed_agents: Sequence[PackedAgent], process_bytes: int) -> None:
        workers, free = self.width(packed_agents, process_bytes), psutil.virtual_memory().available
        if (
            self.scheduler is None
            and (need := workers * _need(packed_agents, process_bytes)) > free
        ):
            advice = "use fewer --workers" if workers > 1 else "close other programs"
            warnings.warn(
                f"the games may need {need / 2**30:.1f} GB of memory, and {free / 2**30:.1f} GB "
                f"are free: {advice}, or play on a larger machine",
                stacklevel=4,
            )

    @contextmanager
    def open(
        self, packed_agents: Sequence[PackedAgent], process_bytes: int
    ) -> Iterator[Runner[Any]]:
        terms = self.terms
        with (
            closing(
                AgentLoader(
                    {each.digest: each for each in packed_agents},
                    terms.setups[0].rules,
                    terms.sizes,
                    terms.limits,
                )
            ) as cast,
            open_runner(cast, self.width(packed_agents, process_bytes), self.scheduler) as runner,
        ):
            yield runner


def _need(packed_agents: Sequence[PackedAgent], process_bytes: int) -> int:
    """Of one worker. It holds each agent twice: as it came, and unpacked."""
    contents = (
        part for packed in packed_agents for part in (packed.live or b"", *packed.files.values())
    )
    return _BYTES_A_WORKER + 2 * sum(map(len, contents)) + process_bytes
