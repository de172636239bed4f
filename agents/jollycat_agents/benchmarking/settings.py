"""The settings of `benchmark`. See ../settings.py."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeAlias

from jollycat_agents.settings import PathLike, Shown, Switch, TableSettings

if TYPE_CHECKING:
    from collections.abc import Iterable

    from jollycat_agents.policies.loading.specs import AgentLike

    RunLike: TypeAlias = AgentLike | Mapping[int, AgentLike]
    Methods: TypeAlias = Mapping[str, RunLike | Iterable[RunLike]]
else:
    Methods = Mapping


@dataclass(frozen=True, kw_only=True)
class BenchmarkSettings(Shown, TableSettings):
    out: PathLike | None = None
    """For methods: the report's folder. A later run grades only what is missing there."""
    seed: int = 271_828
    """The seed of the deals."""
    workers: int | None = None
    """Worker processes: by default one for each core. The results do not depend on it."""
    scheduler: str | None = None
    """The address of a Dask scheduler to run on."""
    overwrite: Switch = False
    """Grade everything anew, and replace files in --out that are no benchmark's."""
