"""The flags that commands share."""

from dataclasses import dataclass
from typing import Annotated, Any, TypeVar

from cyclopts import Parameter

import jollycat_agents
from jollycat_agents.settings import Switch as Switch

_Settings = TypeVar("_Settings")
Flat = Annotated[_Settings, Parameter(name="*")]  # each field of these settings is a flag
Json = Annotated[Switch, Parameter(help="Print one JSON object instead of text.")]
Seed = Annotated[int, Parameter(help="The seed of the deals.")]
MaxRounds = Annotated[
    int | None, Parameter(help="Cut a game short after so many rounds. By default none is.")
]
Scheduler = Annotated[str | None, Parameter(help="The address of a Dask scheduler to run on.")]
Pool = Annotated[
    list[str] | None, Parameter(help="Agents from which each other seat is drawn for each game.")
]
Overwrite = Annotated[Switch, Parameter(help="Replace what is at the output path.")]


@dataclass(frozen=True, kw_only=True)
class _Game:
    rules: str = "builtin:jolly_cat"
    """A preset (jolly_cat, cuckoo, le_her) or a TOML file."""
    tokens: int | None = None
    """Each player's tokens at the start, if not those of the rules."""


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class Table(_Game):
    players: int | None = None
    """The table size: by default the one that a run was trained at, or else 4."""


DEFAULT_TABLE = Table()


def keywords(settings: object, pool: list[str] | None = None) -> dict[str, Any]:
    """A command's settings, for the function behind it."""
    fields = vars(settings) | {"progress": True}
    return fields if pool is None else fields | {"vs": vs_or_pool(fields["vs"], pool)}


def vs_or_pool(vs: Any, pool: list[str] | None) -> Any:
    """`--pool` in the form that the functions take."""
    if pool is None:
        return vs
    if vs is not None:
        raise jollycat_agents.UsageError("choose one of --vs, --seats and --pool")
    return jollycat_agents.Pool(pool)
