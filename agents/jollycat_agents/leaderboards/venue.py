"""Where a board's games are played: in this process, on workers of its own, or on a cluster."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass

import psutil

from jollycat_agents.leaderboards.terms import Terms
from jollycat_agents.threads import cores
from jollycat_agents.workers.cast import Cast
from jollycat_agents.workers.parcel import Parcel
from jollycat_agents.workers.runner import Runner, check_workers, open_runner

_MOST_DEFAULT_WORKERS = 8
_BYTES_A_PROCESS = 100 * 2**20


@dataclass(frozen=True)
class Venue:
    terms: Terms
    workers: int | None
    scheduler: str | None

    def __post_init__(self) -> None:
        check_workers(1 if self.workers is None else self.workers, self.scheduler)

    @contextmanager
    def open(self, parcels: Sequence[Parcel]) -> Iterator[Runner]:
        terms = self.terms
        workers = _default_workers(parcels) if self.workers is None else self.workers
        with (
            closing(Cast(parcels, terms.setups[0].rules, terms.sizes, terms.limits)) as cast,
            open_runner(cast, workers, self.scheduler) as runner,
        ):
            yield runner


def _default_workers(parcels: Sequence[Parcel]) -> int:
    """One for each core, if memory allows: each keeps a process for every entry that is code."""
    processes = 1 + sum(parcel.is_code for parcel in parcels)
    affordable = psutil.virtual_memory().available // (processes * _BYTES_A_PROCESS)
    return max(min(cores(), _MOST_DEFAULT_WORKERS, affordable), 1)
